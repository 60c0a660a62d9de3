"""Locates the web files, and hashes them so that an open page can tell when to reload."""

import hashlib
from functools import cache
from pathlib import Path

WEB = Path(__file__).parent / "web"


@cache
def build_hash() -> str:
    files = sorted(file for file in WEB.rglob("*") if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
