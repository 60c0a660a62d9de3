"""Writing a file so that no reader sees half of it."""

import os
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    """If it fails, as on a full disk, the file is as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
