"""Stores announcements that are still to be spoken, one row for each device."""

import sqlite3
from collections.abc import Sequence

from common.household.board import Announcement


def add(db: sqlite3.Connection, devices: Sequence[str], text: str, expires: float) -> None:
    query = "INSERT INTO announcements (device, text, expires) VALUES (?, ?, ?)"
    db.executemany(query, [(device, text, expires) for device in devices])


def read(db: sqlite3.Connection) -> list[Announcement]:
    rows = db.execute("SELECT id, device, text, expires FROM announcements ORDER BY id")
    return [Announcement(id=id, device=to, text=text, expires=end) for id, to, text, end in rows]


def delete(db: sqlite3.Connection, announcement: Announcement) -> None:
    db.execute("DELETE FROM announcements WHERE id = ?", (announcement.id,))
