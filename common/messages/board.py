"""Reading the household's timers, lists and memories from the brain."""

from common.household.board import Announcement, ItemList, Memory, ScheduledItem
from common.messages import Message, Reply, Request


class BoardChanged(Message):
    """Published at each change of the board, and every second in case one is lost."""

    revision: str


class ReadBoard(Request):
    pass


class Board(Reply):
    revision: str
    deadlines: list[ScheduledItem]
    lists: list[ItemList]
    announcements: list[Announcement]


class MarkAnnounced(Request):
    """Its reply is the `Board` afterwards."""

    keys: list[str]  # of deadlines and announcements that have been said aloud


class ReadLists(Request):
    name: str = ""  # by default, all


class Lists(Reply):
    lists: list[ItemList]


class ReadMemories(Request):
    search: str = ""


class Memories(Reply):
    total: int  # that match
    memories: list[Memory]  # the newest of them
