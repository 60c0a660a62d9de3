"""Searches the household's music folder by path, as in Artist/Album/03 Title.mp3."""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from common.household.music import MUSIC_TYPES
from services.brain.language.stems import stems

MAX_TRACKS = 50_000


def find_tracks(folder: Path, query: str, shuffle: str) -> list[str]:
    """Returns the paths that have every word of `query`. `shuffle` seeds a random order."""
    wanted = set(stems(query))
    # Stemming is slow, so it is kept for the few that could match.
    hint = max(filter(str.isalpha, stems(query)), key=len, default="").removesuffix("y")[:3]
    tracks = [
        path
        for path in islice(_walk(folder), MAX_TRACKS)
        if not wanted or ((hint in path.lower() or not path.isascii()) and wanted <= _words(path))
    ]
    if shuffle:
        return sorted(tracks, key=lambda path: hashlib.sha256(f"{shuffle}{path}".encode()).digest())
    return sorted(tracks, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(6), path.casefold()))


def title_of(track: str) -> str:
    path = PurePosixPath(track)
    name = re.sub(r"^\d{1,3}(?:-\d\d)?[ ._-]+(?=\w)", "", path.stem).replace("_", " ")
    return f"{name}, from {path.parts[0]}" if len(path.parts) > 1 else name


def _words(path: str) -> set[str]:
    return set(stems(re.sub(r"[/_]", " , ", path.rpartition(".")[0])))


def _walk(folder: Path) -> Iterator[str]:
    for root, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        inside = Path(root).relative_to(folder)
        for name in files:
            is_music = f".{name.rpartition('.')[2].lower()}" in MUSIC_TYPES
            # A name that is not UTF-8 could not be sent on.
            if is_music and name[0] != "." and (path := (inside / name).as_posix()).isprintable():
                yield path
