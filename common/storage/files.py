"""Writes a file so that no reader sees half of it."""

import os
from pathlib import Path


def write_atomically(
    path: Path, content: str | bytes, mode: int | None = None, *, durable: bool = False
) -> None:
    """If it fails, as on a full disk, the file is as it was. `durable` outlasts a power cut."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if mode is not None:
            draft.touch(mode=0o600)
            draft.chmod(mode)
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
