"""Finds the stored facts that contain every key word of a question."""

import re
import sqlite3

from common.household.board import Memory
from services.brain.language.grammar import ASKING, words
from services.brain.store import memories

MAX_SAID = 3
_MAX_READ = 30
_MAX_WORDS = 12

_EMPTY = (ASKING - words("answer brief hear name report show state think")) | words("""
    again anything at called date day did everything from he her hid hidden hide his in its keep
    kept leave left many much my number of on our put said saved she so stored their they time told
    when where who whose with
""")
VERB = re.compile(
    r"(?i)\b(?:is|are|was|were|ha[sd]|have|will|can|does|go|goes|finishes"
    r"|(?:like|love|hate|live|need|start|take|wear|eat|want|come|prefer|work|end|open|close)s?)\b"
)


def key_words(question: str) -> list[str]:
    found = [word for word in memories.index_words(question) if word not in _EMPTY]
    return list(dict.fromkeys(found))


def matching(db: sqlite3.Connection, question: str) -> list[Memory]:
    """Returns the matching facts, newest first."""
    keys = key_words(question)
    if not 0 < len(keys) <= _MAX_WORDS:
        return []
    # "What is the cat's name?" is also answered by "the cat is called Tom".
    nameless = [key for key in keys if key != "name"]
    found = memories.search(db, keys, _MAX_READ)
    if found or not nameless or nameless == keys:
        return found
    return memories.search(db, [*nameless, "called"], _MAX_READ)


def answering(db: sqlite3.Connection, question: str) -> list[Memory]:
    """Returns the matching facts, keeping only the newest about each subject."""
    latest: dict[str, Memory] = {}
    for memory in matching(db, question):
        latest.setdefault(subject_of(memory), memory)
    return list(latest.values())


def subject_of(memory: Memory) -> str:
    """Returns the fact's key words up to its verb."""
    return " ".join(key_words(VERB.split(memory.text.lower(), maxsplit=1)[0]))
