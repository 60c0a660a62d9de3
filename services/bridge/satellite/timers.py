"""Mirrors the household's timers on a satellite, as Wyoming timer events."""

import math

from wyoming.event import Eventable
from wyoming.timer import TimerCancelled, TimerFinished, TimerStarted, TimerUpdated

from common.household.board import ScheduledItem
from common.protocol import Sync


class TimerTracker:
    """Compares each `Sync` frame with the last, to find the events to send."""

    def __init__(self) -> None:
        self.is_ringing = False  # for an alarm or a reminder too
        self._known: dict[int, ScheduledItem] = {}

    def changes(self, sync: Sync) -> list[Eventable]:
        if sync.timers is None:
            return []
        scheduled = [*sync.timers, *(sync.alarms or []), *(sync.reminders or [])]
        self.is_ringing = any(one.ringing for one in scheduled)
        before, self._known = self._known, {one.id: one for one in sync.timers if one.here}
        gone = [one for one in before.values() if one.id not in self._known and not one.ringing]
        events: list[Eventable] = [TimerCancelled(str(one.id)) for one in gone]
        for one in self._known.values():
            events += _changes(before.get(one.id), one, sync.now)
        return events


def _changes(before: ScheduledItem | None, timer: ScheduledItem, now: float) -> list[Eventable]:
    name, events = str(timer.id), list[Eventable]()
    left = math.ceil(max((timer.left or 0) if timer.due is None else timer.due - now, 0))
    is_new = before is None or (before.ringing and not timer.ringing)  # as when it is snoozed
    if is_new:
        events.append(TimerStarted(name, left, timer.name or None))
    has_moved = before is not None and (before.due, before.left) != (timer.due, timer.left)
    if timer.due is None if is_new else has_moved:
        events.append(TimerUpdated(name, timer.due is not None, left))
    if timer.ringing and not (before and before.ringing):
        events.append(TimerFinished(name))
    return events
