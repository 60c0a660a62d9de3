"""Writing a file so that no reader sees half of it."""

import os
from pathlib import Path


def write_atomically(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """If it fails, as on a full disk, the file is as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if mode is not None:
            draft.touch(mode=0o600)
            draft.chmod(mode)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
