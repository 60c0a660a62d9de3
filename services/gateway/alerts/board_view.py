"""The brain's board as it was last read, and what each device is to show, ring and say."""

from collections.abc import Callable, Iterator

from common.household.board import ScheduledItem
from common.lang.en.durations import duration_words
from common.messages.board import Board
from common.messages.brain import Room
from services.gateway.auth.devices import Devices
from services.gateway.turn.events import BoardUpdated, Notification

AWAY_AFTER_S = 2.0  # a reload, or the gateway's restart, takes less
UNHEARD_AFTER_S = 30.0  # as when a browser blocks its sound
LATE_AFTER_S = 5.0


class BoardView:
    def __init__(self, devices: Devices, connected: Callable[[], set[str]]) -> None:
        self.board: Board | None = None
        self._devices = devices
        self._connected = connected
        self._first_look: float | None = None
        self._seen_at: dict[str, float] = {}
        self._offered_at: dict[str, float] = {}  # to its own device, by key, until it is told
        self._views: dict[str, tuple[object, BoardUpdated]] = {}

    def look_around(self, now: float) -> None:
        self._first_look = self._first_look or now
        seen = self._seen_at | dict.fromkeys(self._connected(), now)
        self._seen_at = {one: at for one, at in seen.items() if abs(now - at) < AWAY_AFTER_S}
        self._views = {one: view for one, view in self._views.items() if one in self._seen_at}
        self._offered_at = {
            one.key: self._offered_at.get(one.key, now)
            for one in self._untold_deadlines(now)
            if one.device in self._seen_at
        }

    def rooms(self) -> list[Room]:
        connected = self._connected()
        return [
            Room(device=str(one.id), name=one.name, connected=str(one.id) in connected)
            for one in self._devices.all()
        ]

    def view(self, device: str, now: float) -> BoardUpdated | None:
        """The same object for as long as nothing in it has changed."""
        if not (board := self.board):
            return None
        marks = [(self._is_for(one, device, now), _rings(one, now)) for one in board.deadlines]
        basis, view = self._views.get(device, (None, None))
        if view is None or basis != (board.revision, marks):
            deadlines = [
                one.model_copy(update={"here": here, "ringing": here and rings})
                for one, (here, rings) in zip(board.deadlines, marks, strict=True)
            ]
            view = BoardUpdated(deadlines, board.lists)
            self._views[device] = (board.revision, marks), view
        return view

    def ringing(self, device: str, now: float) -> list[int]:
        view = self.view(device, now)
        return [one.id for one in view.deadlines if one.ringing] if view else []

    def notifications(self, device: str, now: float) -> Iterator[Notification]:
        """What is still to be said there, the most pressing first."""
        for one in self._untold_deadlines(now):
            if self._is_for(one, device, now):
                yield Notification(one.key, one.kind, one.say + _lateness(now - (one.due or now)))
        for waiting in self.board.announcements if self.board else ():
            if waiting.device == device and now < waiting.expires:
                yield Notification(waiting.key, "announcement", waiting.text)

    def untold(self, now: float) -> list[str]:
        waiting = self.board.announcements if self.board else []
        return [*(one.key for one in self._untold_deadlines(now)), *(one.key for one in waiting)]

    def _untold_deadlines(self, now: float) -> list[ScheduledItem]:
        deadlines = self.board.deadlines if self.board else []
        return [one for one in deadlines if _is_due(one, now) and not one.told]

    def _is_for(self, deadline: ScheduledItem, device: str, now: float) -> bool:
        has_just_started = self._first_look is None or 0 <= now - self._first_look < AWAY_AFTER_S
        is_away = deadline.device not in self._seen_at and not has_just_started
        is_unheard = now - self._offered_at.get(deadline.key, now) >= UNHEARD_AFTER_S
        return deadline.device == device or is_away or is_unheard


def _is_due(deadline: ScheduledItem, now: float) -> bool:
    return deadline.due is not None and deadline.due <= now


def _rings(deadline: ScheduledItem, now: float) -> bool:
    """A reminder rings only until it has been said."""
    return _is_due(deadline, now) and not (deadline.kind == "reminder" and deadline.told)


def _lateness(seconds: float) -> str:
    if seconds < LATE_AFTER_S:
        return ""
    return f" It was due {duration_words(seconds, most_parts=2 if seconds > 3_600 else 1)} ago."
