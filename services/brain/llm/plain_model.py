"""Whether a model opens its answers with reasoning that no tag announces."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from common.storage.files import write_atomically


class _Seen(BaseModel):
    model: str | None = None
    is_plain: bool = False


class PlainModel:
    """What the latest model has shown. Its file outlasts the brain.

    Until it has answered plainly, an answer is held back to its end, or to a closing tag.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._seen = _Seen()
        with suppress(OSError, ValueError):
            self._seen = _Seen.model_validate_json(file.read_bytes())

    def has_met(self, model: str) -> bool:
        return self._seen.model == model

    def matches(self, model: str) -> bool:
        return self.has_met(model) and self._seen.is_plain

    def note(self, model: str, *, is_plain: bool) -> None:
        if (seen := _Seen(model=model, is_plain=is_plain)) != self._seen:
            self._seen = seen
            with suppress(OSError):
                write_atomically(self._file, seen.model_dump_json())
