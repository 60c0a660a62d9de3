"""Stores the facts that people ask to have remembered, with a full-text index."""

import re
import sqlite3
from collections.abc import Sequence

from common.household.board import Memory
from common.messages.brain import Answer
from services.brain.language.normalise import normal_words

_BLANK = Answer(route="memory", text="Okay.").model_dump_json()


def index_words(text: str) -> list[str]:
    """Returns normalised words, so that "wifi" finds "Wi-Fi" and "12" finds "twelve"."""
    joined = re.sub(r"(?i)\b(wi|e)[- ](fi|mail)\b", r"\1\2", text)
    return re.findall(r"[^\W_]+", normal_words(joined))


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM memories").fetchone()[0])


def add(db: sqlite3.Connection, text: str, now: float) -> int:
    """Stores a fact and returns its id. A repeated fact replaces its earlier copy."""
    words = " ".join(index_words(text))
    db.execute("DELETE FROM memories WHERE words = ? AND text = ?", (words, text))
    query = "INSERT INTO memories (text, words, created) VALUES (?, ?, ?)"
    return db.execute(query, (text, words, now)).lastrowid or 0


def by_id(db: sqlite3.Connection, memory: int) -> list[Memory]:
    return _select(db, "WHERE id = ?", memory)


def newest(db: sqlite3.Connection, most: int) -> list[Memory]:
    return _select(db, "ORDER BY id DESC LIMIT ?", most)


def search(db: sqlite3.Connection, words: Sequence[str], most: int) -> list[Memory]:
    """Returns the newest facts that have all of `words`, in any inflection."""
    found = "SELECT rowid FROM memory_index WHERE memory_index MATCH ? ORDER BY rowid DESC LIMIT ?"
    return _select(db, f"WHERE id IN ({found}) ORDER BY id DESC", _all_of(words), most)


def count_matches(db: sqlite3.Connection, words: Sequence[str]) -> int:
    query = "SELECT count(*) FROM memory_index WHERE memory_index MATCH ?"
    return int(db.execute(query, (_all_of(words),)).fetchone()[0])


def erase(db: sqlite3.Connection, memory: int | None) -> None:
    """Deletes one fact, or all, and scrubs their words from the index and the ledger."""
    db.execute("DELETE FROM memories WHERE id = coalesce(?, id)", (memory,))
    db.execute("INSERT INTO memory_index (memory_index) VALUES ('optimize')")
    # Only an answer with a note for the memory skill can have quoted a fact.
    db.execute("UPDATE ledger SET answer = ? WHERE instr(answer, ?)", (_BLANK, '"memory":{'))


def _all_of(words: Sequence[str]) -> str:
    return " ".join(f'"{word}"' for word in words) or '""'  # quoted, so that none is an operator


def _select(db: sqlite3.Connection, clause: str, *values: object) -> list[Memory]:
    rows = db.execute(f"SELECT id, text, created FROM memories {clause}", values)
    return [Memory(id=number, text=text, created=created) for number, text, created in rows]
