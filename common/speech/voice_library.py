"""Stores the voices that a family has added. Each is a JSON file, and a folder that it names."""

import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from common.runtime.errors import UserError
from common.storage.files import write_atomically
from common.storage.home import Home

DEFAULT = "default"
MAX_PITCH = 24

# Inside a voice's folder.
CLIP = Path("clone/reference.wav")
CHECKPOINT = Path("checkpoint")
RVC_MODEL = Path("rvc/model.pth")
RVC_INDEX = Path("rvc/model.index")

_NAME = re.compile(r"[^\W_][\w' -]{0,39}")
_KOKORO_NAME = re.compile(r"[a-z][fm]_[a-z]+")


class RvcSettings(BaseModel):
    """How a voice's RVC model is applied."""

    model_config = ConfigDict(frozen=True)

    pitch: Annotated[int, Field(ge=-MAX_PITCH, le=MAX_PITCH)] = 0  # semitones
    index_rate: Annotated[float, Field(ge=0, le=1)] = 0.66


class FamilyVoice(BaseModel):
    """A voice that the assistant can speak in. One of Kokoro's own has only a `base`."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    name: str = DEFAULT
    stamp: Annotated[str, Field(pattern=r"^[0-9a-f]*$")] = ""  # its folder; new at each change
    words: str = ""  # what its clip says, if it has one
    description: str = ""  # what its clip was designed from
    rvc: RvcSettings | None = None
    base: str = ""  # the Kokoro voice that RVC starts from, and that stands in for it
    agreed_at: str = ""  # when the owner confirmed that the speaker agreed

    @property
    def custom_backends(self) -> list[str]:
        return [link for link, part in (("omni", self.words), ("rvc", self.rvc)) if part]


def normalise_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).replace("’", "'").split()).lower()
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{typed!r} cannot be a voice's name. Use up to 40 letters, digits, spaces and hyphens."
        )
    return name


def is_built_in(name: str) -> bool:
    return name == DEFAULT or bool(_KOKORO_NAME.fullmatch(name))


class VoiceLibrary:
    """Reads, saves and removes the family's voices in the data folder."""

    def __init__(self, home: Home) -> None:
        self._root = home.data / "voices"

    @property
    def lock(self) -> FileLock:
        """Held while a voice is changed."""
        return FileLock(self._root / ".lock")

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._root.glob("*.json"))

    def folder(self, voice: FamilyVoice) -> Path:
        return self._root / voice.stamp

    def get(self, typed: str) -> FamilyVoice:
        name = normalise_name(typed or DEFAULT)
        if is_built_in(name):
            return FamilyVoice(name=name, base="" if name == DEFAULT else name)
        file = self._file(name)
        try:
            return FamilyVoice.model_validate_json(file.read_bytes())
        except FileNotFoundError:
            raise UserError(
                f"There is no voice called {name}. `inglenook voice list` shows those that there "
                "are, and `inglenook voice use` chooses one."
            ) from None
        except OSError as error:
            raise UserError(f"Could not read {file} ({error.strerror}). Check its owner.") from None
        except ValidationError:
            raise UserError(
                f"{file} is damaged, or is from a newer Inglenook. "
                "Restore it, or remove that voice and add it again."
            ) from None

    @contextmanager
    def drafting(self, earlier: FamilyVoice) -> Iterator[FamilyVoice]:
        """A copy of `earlier` with a folder of its own, which is deleted unless it is saved."""
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = earlier.model_copy(update={"stamp": secrets.token_hex(8)})
        with self.lock:
            if self._file(earlier.name).exists() and self.get(earlier.name) != earlier:
                raise UserError(f"{earlier.name} has just been changed. Run the command again.")
            try:
                if earlier.stamp and self.folder(earlier).is_dir():
                    shutil.copytree(self.folder(earlier), self.folder(draft))
                self.folder(draft).mkdir(exist_ok=True)
                yield draft
            finally:
                self._delete_unused_folders()

    def save(self, draft: FamilyVoice) -> None:
        write_atomically(self._file(draft.name), draft.model_dump_json(indent=1))

    def remove(self, name: str) -> None:
        with self.lock:
            self._file(name).unlink()
            self._delete_unused_folders()

    def replace_all(self, voices: Sequence[FamilyVoice]) -> None:
        """Keeps only `voices`, on a host. Their folders must be there already."""
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.lock:
            for voice in voices:
                self.save(voice)
            for name in set(self.names()) - {voice.name for voice in voices}:
                self._file(name).unlink()
            self._delete_unused_folders()

    def _delete_unused_folders(self) -> None:
        # Searched as text, so that the folder of a file that cannot be parsed is kept.
        listed = b"".join(file.read_bytes() for file in self._root.glob("*.json"))
        for folder in self._root.glob("[0-9a-f]" * 16):
            if folder.name.encode() not in listed:
                shutil.rmtree(folder)

    def _file(self, name: str) -> Path:
        return self._root / f"{name}.json"
