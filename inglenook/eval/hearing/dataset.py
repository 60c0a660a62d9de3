"""Reads a folder of recordings, each with its transcript and its speaker."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from common.runtime.errors import UserError
from inglenook.eval.audio import read_clip
from inglenook.eval.rows import Columns, read_rows, read_text
from inglenook.eval.words import spoken_words

MAX_CLIPS = 2_000

_AUDIO_SUFFIX = re.compile(r"\.(wav|mp3|m4a|flac|ogg|opus|webm|aac|aiff?)", re.IGNORECASE)
_UNNAMED = "unnamed"
_COLUMNS = Columns(
    {
        "file": ("audio", "wav", "recording", "path", "filename", "file_name"),
        "text": ("words", "transcript", "say", "said", "sentence"),
        "speaker": ("who", "name", "person", "child"),
    },
    needed=("file",),
)


@dataclass(frozen=True)
class LabelledClip:
    """One recording, with its speaker and its true transcript."""

    name: str
    speaker: str
    text: str
    pcm: bytes = field(repr=False)


def read_folder(folder: Path, warn: Callable[[str], None]) -> list[LabelledClip]:
    """Reads every file now, so that a bad one is found before any model is loaded."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. `inglenook eval record FOLDER` makes one.")
    manifests = [
        file
        for file in sorted(folder.iterdir())
        if file.stem.lower() == "manifest" and file.suffix.lower() in (".jsonl", ".csv", ".tsv")
    ]
    if len(manifests) > 1:
        raise UserError(f"{folder} has both {manifests[0].name} and {manifests[1].name}. Keep one.")
    clips = list(_from_manifest(manifests[0]) if manifests else _from_text_files(folder, warn))
    if not clips:
        raise UserError(f"{folder} has no recordings. `inglenook eval record FOLDER` makes some.")
    spellings: dict[str, str] = {}
    speakers = [spellings.setdefault(_folded(one.speaker), one.speaker) for one in clips]
    return [replace(one, speaker=speaker) for one, speaker in zip(clips, speakers, strict=True)]


def _from_manifest(manifest: Path) -> Iterator[LabelledClip]:
    rows = read_rows(manifest, _COLUMNS, warn=lambda _: None)  # a corpus has columns of its own
    _check_count(manifest, len(rows))
    for row in rows:
        name, text = (str(row.cells.get(key, "")) for key in ("file", "text"))
        if not (name and spoken_words(text)):
            raise row.error("give both the file and its text.")
        with row.locate_errors():
            pcm = read_clip(manifest.parent / name.replace("\\", "/"))
        speaker = " ".join(str(row.cells.get("speaker", _UNNAMED)).split())
        yield LabelledClip(name, speaker, text, pcm)


def _from_text_files(folder: Path, warn: Callable[[str], None]) -> Iterator[LabelledClip]:
    """SPEAKER/NAME.wav has its words in SPEAKER/NAME.txt."""
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
    ]
    by_name = {_folded(str(file)): file for file in files}
    sounds = [file for file in files if _AUDIO_SUFFIX.fullmatch(file.suffix) and file.is_file()]
    _check_count(folder, len(sounds))
    unused = {file for file in files if file.suffix.lower() == ".txt" and file.parent != folder}
    for file in sounds:
        wanted = file.with_suffix(".txt")
        # Windows and macOS hide an ending, so that people add a second.
        names = (_folded(str(name)) for name in (wanted, f"{wanted}.txt", f"{file}.txt"))
        words = next((by_name[name] for name in names if name in by_name), None)
        if not (words and spoken_words(text := " ".join(read_text(words).split()))):
            raise UserError(f"{file} has no words. Write what is said in it in {wanted}.")
        unused.discard(words)
        *parents, _ = (name := file.relative_to(folder)).parts
        yield LabelledClip(str(name), parents[0] if parents else _UNNAMED, text, read_clip(file))
    for file in sorted(unused):
        warn(f"{file} has no recording beside it, so it is left out.")


def _check_count(place: Path, count: int) -> None:
    if count > MAX_CLIPS:
        raise UserError(f"{place} has {count:,} recordings, and the limit is {MAX_CLIPS:,}.")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
