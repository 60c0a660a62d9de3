"""The messages with which the household's scheduled items, lists and memories are read."""

from common.household.board import Announcement, ItemList, Memory, ScheduledItem
from common.messages import Message, Reply, Request


class BoardChanged(Message):
    """An event from the brain at each change of the board, and every second in case of loss."""

    revision: str


class ReadBoard(Request):
    """The gateway's request to the brain for the `Board`."""


class Board(Reply):
    """The brain's reply with the scheduled items, lists and announcements."""

    revision: str
    deadlines: list[ScheduledItem]
    lists: list[ItemList]
    announcements: list[Announcement]


class MarkAnnounced(Request):
    """The gateway's report to the brain of what was said aloud. The reply is the `Board`."""

    keys: list[str]  # of scheduled items and announcements


class ReadLists(Request):
    """A request to the brain for whole lists, from the gateway or the command line."""

    name: str = ""  # by default, all


class Lists(Reply):
    """The brain's reply to `ReadLists`."""

    lists: list[ItemList]


class ReadMemories(Request):
    """The gateway's request to the brain for the memories that match a search."""

    search: str = ""


class Memories(Reply):
    """The brain's reply to `ReadMemories`."""

    total: int  # that match
    memories: list[Memory]  # the newest of them
