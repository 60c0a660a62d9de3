"""The pages' files, and a mark by which an open page knows that they have changed."""

import hashlib
from functools import cache
from pathlib import Path

WEB = Path(__file__).parent / "web"


@cache
def build_mark() -> str:
    files = sorted(file for file in WEB.rglob("*") if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
