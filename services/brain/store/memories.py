"""Facts that someone asked to have remembered, and their full-text index."""

import re
import sqlite3
from collections.abc import Sequence

from common.household.board import Memory
from common.messages.brain import Answer
from services.brain.language.normalise import normal_words

_BLANK = Answer(route="memory", text="Okay.").model_dump_json()


def index_words(text: str) -> list[str]:
    """So that "Wi-Fi" is found by "wifi", and "twelve" by "12"."""
    joined = re.sub(r"(?i)\b(wi|e)[- ](fi|mail)\b", r"\1\2", text)
    return re.findall(r"[^\W_]+", normal_words(joined))


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM memories").fetchone()[0])


def add(db: sqlite3.Connection, text: str, now: float) -> int:
    """One that is told again becomes the newest."""
    words = " ".join(index_words(text))
    db.execute("DELETE FROM memories WHERE words = ? AND text = ?", (words, text))
    query = "INSERT INTO memories (text, words, created) VALUES (?, ?, ?)"
    return db.execute(query, (text, words, now)).lastrowid or 0


def by_id(db: sqlite3.Connection, memory: int) -> list[Memory]:
    return _select(db, "WHERE id = ?", memory)


def newest(db: sqlite3.Connection, most: int) -> list[Memory]:
    return _select(db, "ORDER BY id DESC LIMIT ?", most)


def search(db: sqlite3.Connection, words: Sequence[str], most: int) -> list[Memory]:
    """The newest that have all of `words`, each in any of its forms."""
    found = "SELECT rowid FROM memory_index WHERE memory_index MATCH ? ORDER BY rowid DESC LIMIT ?"
    return _select(db, f"WHERE id IN ({found}) ORDER BY id DESC", _all_of(words), most)


def count_matches(db: sqlite3.Connection, words: Sequence[str]) -> int:
    query = "SELECT count(*) FROM memory_index WHERE memory_index MATCH ?"
    return int(db.execute(query, (_all_of(words),)).fetchone()[0])


def erase(db: sqlite3.Connection, memory: int | None) -> None:
    """One, or all. Their words also leave the index, and the ledger's stored answers."""
    db.execute("DELETE FROM memories WHERE id = coalesce(?, id)", (memory,))
    db.execute("INSERT INTO memory_index (memory_index) VALUES ('optimize')")
    # Only an answer that has left this skill a note can have quoted one.
    db.execute("UPDATE ledger SET answer = ? WHERE instr(answer, ?)", (_BLANK, '"memory":{'))


def _all_of(words: Sequence[str]) -> str:
    return " ".join(f'"{word}"' for word in words) or '""'  # quoted, so that none is an operator


def _select(db: sqlite3.Connection, clause: str, *values: object) -> list[Memory]:
    rows = db.execute(f"SELECT id, text, created FROM memories {clause}", values)
    return [Memory(id=number, text=text, created=created) for number, text, created in rows]
