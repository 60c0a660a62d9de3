"""Works out what each device should show, ring and say, from a copy of the brain's board."""

from collections.abc import Callable, Iterator

from common.household.board import ScheduledItem
from common.lang.en.durations import duration_words
from common.messages.board import Board
from common.messages.brain import Room
from services.gateway.auth.devices import Devices
from services.gateway.turn.events import BoardUpdated, Notification

AWAY_AFTER_S = 2.0  # longer than a page reload or a gateway restart
UNHEARD_AFTER_S = 30.0  # as when a browser blocks its sound
LATE_AFTER_S = 5.0


class BoardView:
    """The latest board, and which devices are present to receive its alerts."""

    def __init__(self, devices: Devices, connected: Callable[[], set[str]]) -> None:
        self.board: Board | None = None
        self._devices = devices
        self._connected = connected
        self._started_at: float | None = None
        self._seen_at: dict[str, float] = {}
        self._offered_at: dict[str, float] = {}  # by item key, until the item is delivered
        self._views: dict[str, tuple[object, BoardUpdated]] = {}

    def update_presence(self, now: float) -> None:
        """Records which devices are connected, and when each due item was first offered."""
        self._started_at = self._started_at or now
        seen = self._seen_at | dict.fromkeys(self._connected(), now)
        self._seen_at = {one: at for one, at in seen.items() if abs(now - at) < AWAY_AFTER_S}
        self._views = {one: view for one, view in self._views.items() if one in self._seen_at}
        self._offered_at = {
            one.key: self._offered_at.get(one.key, now)
            for one in self._undelivered_items(now)
            if one.device in self._seen_at
        }

    def rooms(self) -> list[Room]:
        connected = self._connected()
        return [
            Room(device=str(one.id), name=one.name, connected=str(one.id) in connected)
            for one in self._devices.all()
        ]

    def view(self, device: str, now: float) -> BoardUpdated | None:
        """Returns the board as `device` sees it: the same object until something changes."""
        if not (board := self.board):
            return None
        marks = [(self._is_for(one, device, now), _rings(one, now)) for one in board.deadlines]
        cache_key, view = self._views.get(device, (None, None))
        if view is None or cache_key != (board.revision, marks):
            items = [
                one.model_copy(update={"here": here, "ringing": here and rings})
                for one, (here, rings) in zip(board.deadlines, marks, strict=True)
            ]
            view = BoardUpdated(items, board.lists)
            self._views[device] = (board.revision, marks), view
        return view

    def ringing(self, device: str, now: float) -> list[int]:
        view = self.view(device, now)
        return [one.id for one in view.deadlines if one.ringing] if view else []

    def notifications(self, device: str, now: float) -> Iterator[Notification]:
        """Yields what `device` has yet to say, the most urgent first."""
        for one in self._undelivered_items(now):
            if self._is_for(one, device, now):
                yield Notification(one.key, one.kind, one.say + _lateness(now - (one.due or now)))
        for waiting in self.board.announcements if self.board else ():
            if waiting.device == device and now < waiting.expires:
                yield Notification(waiting.key, "announcement", waiting.text)

    def undelivered(self, now: float) -> list[str]:
        waiting = self.board.announcements if self.board else []
        return [*(one.key for one in self._undelivered_items(now)), *(one.key for one in waiting)]

    def _undelivered_items(self, now: float) -> list[ScheduledItem]:
        items = self.board.deadlines if self.board else []
        return [one for one in items if _is_due(one, now) and not one.told]

    def _is_for(self, item: ScheduledItem, device: str, now: float) -> bool:
        """An item alerts on its own device, or everywhere if that one is away or stays silent."""
        has_just_started = self._started_at is None or 0 <= now - self._started_at < AWAY_AFTER_S
        is_away = item.device not in self._seen_at and not has_just_started
        is_unheard = now - self._offered_at.get(item.key, now) >= UNHEARD_AFTER_S
        return item.device == device or is_away or is_unheard


def _is_due(item: ScheduledItem, now: float) -> bool:
    return item.due is not None and item.due <= now


def _rings(item: ScheduledItem, now: float) -> bool:
    """Whether the item is ringing. A reminder rings only until it has been spoken."""
    return _is_due(item, now) and not (item.kind == "reminder" and item.told)


def _lateness(seconds: float) -> str:
    if seconds < LATE_AFTER_S:
        return ""
    return f" It was due {duration_words(seconds, most_parts=2 if seconds > 3_600 else 1)} ago."
