"""Stores timers, alarms and reminders, in the `deadlines` table.

Nothing fires when one comes due: an item is ringing if it is due and still stored.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from datetime import datetime, tzinfo
from itertools import takewhile

from dateutil.rrule import rrulestr

from common.household.board import ScheduledKind
from common.household.local_time import zone_in_use

_COLUMNS = "id, kind, device, name, instant, seconds, paused_at, wall, zone, rule, rule_words, told"


@dataclass(frozen=True)
class ScheduledRow:
    """A stored timer, alarm or reminder."""

    id: int | None
    kind: ScheduledKind
    device: str
    name: str
    instant: float | None = None  # Unix due time of a timer, or of a snoozed item
    seconds: int = 0  # a timer's length, as it was set
    paused_at: float | None = None
    wall: str = ""  # the next time on the wall clock, as in 2027-03-01T06:45:00
    zone: str = ""  # the zone of `wall`, used if `home.zone` is not set
    rule: str = ""  # an iCalendar RRULE that starts from `wall`
    rule_words: str = ""
    told: float | None = None  # when it was announced as due

    def clock(self, home_zone: str) -> tzinfo:
        return zone_in_use(home_zone or self.zone, None)

    def due(self, home_zone: str) -> float | None:
        """Returns the Unix time. A time that DST skips is an hour late; a repeat is the first."""
        if self.paused_at is not None:
            return None
        if self.instant is not None:
            return self.instant
        return datetime.fromisoformat(self.wall).replace(tzinfo=self.clock(home_zone)).timestamp()

    def is_due(self, now: float, home_zone: str) -> bool:
        return (due := self.due(home_zone)) is not None and due <= now

    def left(self, now: float) -> float:
        """Returns the seconds left on a timer."""
        return max((self.instant or 0) - (self.paused_at or now), 0)

    def following(self, now: float, home_zone: str) -> "ScheduledRow | None":
        """Returns the next occurrence after `now`, if it repeats."""
        return next((one for one in self._later() if not one.is_due(now, home_zone)), None)

    def caught_up(self, now: float, home_zone: str) -> "ScheduledRow":
        """Returns the latest occurrence that is due, so that missed ones ring only once."""
        return [self, *takewhile(lambda one: one.is_due(now, home_zone), self._later())][-1]

    def _later(self) -> Iterator["ScheduledRow"]:
        if self.rule:
            start = datetime.fromisoformat(self.wall)
            for wall in rrulestr(self.rule, dtstart=start).xafter(start):
                yield replace(self, wall=wall.isoformat(), instant=None, told=None)


def read(db: sqlite3.Connection, kind: ScheduledKind | None = None) -> list[ScheduledRow]:
    """Returns the items, oldest first."""
    query = f"SELECT {_COLUMNS} FROM deadlines WHERE kind = coalesce(?, kind) ORDER BY id"
    return [ScheduledRow(*row) for row in db.execute(query, (kind,))]


def save(db: sqlite3.Connection, entry: ScheduledRow) -> ScheduledRow:
    values = astuple(entry)
    query = f"INSERT OR REPLACE INTO deadlines ({_COLUMNS}) VALUES ({','.join('?' * len(values))})"
    return replace(entry, id=db.execute(query, values).lastrowid)


def delete(db: sqlite3.Connection, entry: ScheduledRow) -> None:
    db.execute("DELETE FROM deadlines WHERE id = ?", (entry.id,))


def dismiss(db: sqlite3.Connection, entry: ScheduledRow, now: float, home_zone: str) -> None:
    """Stops an item ringing: moves it to its next occurrence, or else deletes it."""
    if following := entry.following(now, home_zone):
        save(db, following)
    else:
        delete(db, entry)
