"""Timers, alarms and reminders. Nothing has to fire: one is ringing if it is due and still here."""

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
    id: int | None
    kind: ScheduledKind
    device: str
    name: str
    instant: float | None = None  # Unix time. A timer has it, and so does what is snoozed
    seconds: int = 0  # a timer's length, as it was set
    paused_at: float | None = None
    wall: str = ""  # the next time on the wall clock, as in 2027-03-01T06:45:00
    zone: str = ""  # of that clock, for a household that has not set its own
    rule: str = ""  # an iCalendar RRULE that starts from `wall`
    rule_words: str = ""
    told: float | None = None  # when it was said to be due

    def clock(self, home_zone: str) -> tzinfo:
        return zone_in_use(home_zone or self.zone, None)

    def due(self, home_zone: str) -> float | None:
        """A time that the clocks skip comes an hour later, and one that they repeat comes first."""
        if self.paused_at is not None:
            return None
        if self.instant is not None:
            return self.instant
        return datetime.fromisoformat(self.wall).replace(tzinfo=self.clock(home_zone)).timestamp()

    def is_due(self, now: float, home_zone: str) -> bool:
        return (due := self.due(home_zone)) is not None and due <= now

    def left(self, now: float) -> float:
        """Of a timer."""
        return max((self.instant or 0) - (self.paused_at or now), 0)

    def following(self, now: float, home_zone: str) -> "ScheduledRow | None":
        """Its first time after this one and after `now`, if it repeats."""
        return next((one for one in self._later() if not one.is_due(now, home_zone)), None)

    def caught_up(self, now: float, home_zone: str) -> "ScheduledRow":
        """Of several times that have passed, only the last is still worth ringing for."""
        return [self, *takewhile(lambda one: one.is_due(now, home_zone), self._later())][-1]

    def _later(self) -> Iterator["ScheduledRow"]:
        if self.rule:
            start = datetime.fromisoformat(self.wall)
            for wall in rrulestr(self.rule, dtstart=start).xafter(start):
                yield replace(self, wall=wall.isoformat(), instant=None, told=None)


def read(db: sqlite3.Connection, kind: ScheduledKind | None = None) -> list[ScheduledRow]:
    """The oldest first."""
    query = f"SELECT {_COLUMNS} FROM deadlines WHERE kind = coalesce(?, kind) ORDER BY id"
    return [ScheduledRow(*row) for row in db.execute(query, (kind,))]


def save(db: sqlite3.Connection, entry: ScheduledRow) -> ScheduledRow:
    values = astuple(entry)
    query = f"INSERT OR REPLACE INTO deadlines ({_COLUMNS}) VALUES ({','.join('?' * len(values))})"
    return replace(entry, id=db.execute(query, values).lastrowid)


def delete(db: sqlite3.Connection, entry: ScheduledRow) -> None:
    db.execute("DELETE FROM deadlines WHERE id = ?", (entry.id,))


def dismiss(db: sqlite3.Connection, entry: ScheduledRow, now: float, home_zone: str) -> None:
    """Ends this ring. One that repeats goes on to its next."""
    if following := entry.following(now, home_zone):
        save(db, following)
    else:
        delete(db, entry)
