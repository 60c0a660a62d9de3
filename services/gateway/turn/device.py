"""What a device has besides its turns."""

from typing import Any

from common.household.activity import ScreenActivity
from common.household.board import ScheduledItem, ScheduledKind
from common.messages.brain import Context, Delivery, Effect, Exchange
from common.protocol import Sync
from services.gateway.turn.events import BoardUpdated


class DeviceState:
    """A device's timers and lists, its music and recipe steps, and its pace and volume."""

    def __init__(self) -> None:
        self.ongoing = ScreenActivity()
        self.delivery = Delivery()
        self.board: BoardUpdated | None = None
        self.interrupted = False  # whether the latest question cut a reply short

    @property
    def is_ringing(self) -> bool:
        return self.board is not None and any(one.ringing for one in self.board.deadlines)

    @property
    def has_music(self) -> bool:
        return self.ongoing.media is not None and self.ongoing.media.state == "playing"

    def apply(self, effect: Effect) -> None:
        if effect.kind == "media":
            self.ongoing = self.ongoing.model_copy(update={"media": effect.media})
        elif effect.kind in ("steps", "forget"):
            self.ongoing = self.ongoing.model_copy(update={"steps": effect.steps})
        elif effect.kind == "deliver":
            self.delivery = effect.delivery

    def context(self, dialogue: dict[str, Any]) -> Context:
        return Context(
            delivery=self.delivery,
            dialogue=dialogue,
            interrupted=self.interrupted,
            ongoing=self.ongoing,
        )

    def sync(self, settings: dict[str, Any], history: list[Exchange]) -> Sync:
        media = self.ongoing.media
        return Sync(
            settings=settings,
            history=history,
            timers=self._of_kind("timer"),
            alarms=self._of_kind("alarm"),
            reminders=self._of_kind("reminder"),
            lists=self.board.lists if self.board else None,
            media=media.for_the_page() if media and media.state != "stopped" else None,
            steps=self.ongoing.steps,
        )

    def _of_kind(self, kind: ScheduledKind) -> list[ScheduledItem] | None:
        return [one for one in self.board.deadlines if one.kind == kind] if self.board else None
