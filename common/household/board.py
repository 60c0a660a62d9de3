"""The board's records: the household's scheduled items, lists, announcements and memories."""

from typing import Literal

from pydantic import BaseModel

ScheduledKind = Literal["timer", "alarm", "reminder"]


class ScheduledItem(BaseModel):
    """A timer, an alarm or a reminder. It rings from `due` until it is stopped."""

    id: int
    kind: ScheduledKind
    device: str  # the one that set it
    name: str
    due: float | None  # Unix time; None while a timer is paused
    seconds: int = 0  # a timer's length, as it was set
    left: float | None = None  # while a timer is paused
    when: str = ""  # an alarm's or a reminder's time, in words
    say: str = ""  # when it comes due
    told: bool = False  # whether `say` has been said
    # These two depend on the device that it is sent to.
    here: bool = False
    ringing: bool = False

    @property
    def key(self) -> str:
        """Identifies this one ring. A snoozed or repeated ring has another key."""
        return f"{self.kind}:{self.id}:{self.due}"


class Item(BaseModel):
    """One entry of a list."""

    id: int
    text: str
    ticked: bool


class ItemList(BaseModel):
    """A named list, such as the shopping list."""

    name: str
    total: int
    items: list[Item]  # on the board, none if there are very many


class Announcement(BaseModel):
    """A message waiting to be said on one device."""

    id: int
    device: str
    text: str
    expires: float

    @property
    def key(self) -> str:
        return f"announcement:{self.id}"


class Memory(BaseModel):
    """A fact that the family has asked the assistant to remember."""

    id: int
    text: str
    created: float
