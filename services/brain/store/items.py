"""Stores list items. A list exists while it has items; removed ones are kept for undo."""

import sqlite3
from collections.abc import Sequence
from typing import Literal, NamedTuple

from common.household.board import Item, ItemList
from services.brain.language.stems import stems

State = Literal["open", "ticked", "removed"]

UNDO_DEPTH = 20
FIRST_LISTS = ("shopping", "to-do")

_KEPT = "state IN ('open', 'ticked')"


class ListRow(NamedTuple):
    """A stored list item."""

    id: int
    list: str
    text: str
    state: State


def counts(db: sqlite3.Connection) -> dict[str, int]:
    """Returns each list's size, with shopping and to-do first."""
    query = "SELECT list, count(*) FROM items WHERE state = ? GROUP BY list"
    found = dict(db.execute(query, ("open",)))
    for name, count in db.execute(query, ("ticked",)):
        found[name] = found.get(name, 0) + count
    return {name: found[name] for name in (*FIRST_LISTS, *sorted(found)) if name in found}


def on_list(db: sqlite3.Connection, name: str, state: State, most: int = -1) -> list[ListRow]:
    query = "SELECT id, list, text, state FROM items WHERE state = ? AND list = ? ORDER BY id"
    return [ListRow(*row) for row in db.execute(f"{query} LIMIT ?", (state, name, most))]


def count_open(db: sqlite3.Connection, name: str) -> int:
    query = "SELECT count(*) FROM items WHERE state = 'open' AND list = ?"
    return int(db.execute(query, (name,)).fetchone()[0])


def whole_list(db: sqlite3.Connection, name: str) -> ItemList:
    rows = sorted([*on_list(db, name, "open"), *on_list(db, name, "ticked")])
    items = [Item(id=row.id, text=row.text, ticked=row.state == "ticked") for row in rows]
    return ItemList(name=name, total=len(items), items=items)


def by_id(db: sqlite3.Connection, item: int) -> list[ListRow]:
    return _select(db, "id = ?", item)


def same_as(db: sqlite3.Connection, name: str, text: str) -> list[ListRow]:
    return _select(db, "list = ? AND stems = ?", name, _key(text))


def containing(db: sqlite3.Connection, name: str, text: str) -> list[ListRow]:
    """Returns up to ten items that have every word of `text`."""
    words = [f" {word} " for word in stems(text)]
    has_all = " AND ".join(["instr(stems, ?)"] * len(words)) or "0"
    inner = f"SELECT id FROM items WHERE list = ? AND {has_all}"  # which reads only the index
    return _select(db, f"id IN ({inner})", name, *words)


class ListChange:
    """One request's edits to the lists, recorded so that one "undo" reverts them."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._number = last_change(db) + 1

    def add(self, name: str, text: str) -> None:
        query = "INSERT INTO items (list, text, stems, state) VALUES (?, ?, ?, 'open')"
        self._note([(self._db.execute(query, (name, text, _key(text))).lastrowid, "removed")])

    def set_state(self, rows: Sequence[ListRow], state: State) -> None:
        if changed := [row for row in rows if row.state != state]:
            query = "UPDATE items SET state = ? WHERE id = ?"
            self._db.executemany(query, [(state, row.id) for row in changed])
            self._note([(row.id, row.state) for row in changed])

    def _note(self, earlier: Sequence[tuple[int | None, State]]) -> None:
        query = "INSERT OR IGNORE INTO item_changes VALUES (?, ?, ?)"
        self._db.executemany(query, [(self._number, *one) for one in earlier])
        _drop_changes(self._db, "change <= ?", self._number - UNDO_DEPTH)


def undo(db: sqlite3.Connection) -> list[tuple[ListRow, State]]:
    """Reverts the last change. Returns each item as it now is, with its state before the undo."""
    query = """
        SELECT id, list, text, was, state FROM item_changes JOIN items ON item = id
        WHERE change = ? ORDER BY id
    """
    change = last_change(db)
    undone = [(ListRow(*row), left) for *row, left in db.execute(query, (change,))]
    db.executemany("UPDATE items SET state = ? WHERE id = ?", [(r.state, r.id) for r, _ in undone])
    _drop_changes(db, "change = ?", change)
    return undone


def _select(db: sqlite3.Connection, condition: str, *values: object) -> list[ListRow]:
    # The + keeps SQLite from choosing the index of states, which would have it read every item.
    query = f"SELECT id, list, text, state FROM items WHERE {condition} AND +{_KEPT} LIMIT 10"
    return [ListRow(*row) for row in db.execute(query, values)]


def _key(text: str) -> str:
    return f" {' '.join(stems(text)) or text} "


def last_change(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(change), 0) FROM item_changes").fetchone()[0])


def _drop_changes(db: sqlite3.Connection, condition: str, number: int) -> None:
    """Deletes undo history, and the removed items that can no longer be restored."""
    dropped = db.execute(f"DELETE FROM item_changes WHERE {condition} RETURNING item", (number,))
    query = """
        DELETE FROM items WHERE id = ? AND state = 'removed'
        AND NOT EXISTS (SELECT 1 FROM item_changes WHERE item = id)
    """
    db.executemany(query, dropped.fetchall())
