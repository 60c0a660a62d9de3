"""Serves the stored board to the gateway, and publishes an event when it changes."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from common.config.live import LiveConfig
from common.household.board import ItemList, ScheduledItem
from common.messages.board import Board, BoardChanged, Lists, Memories
from common.storage.database import CannotStore
from services.brain.language.list_requests import list_name
from services.brain.ledger import Ledger
from services.brain.scheduling.wording import due_sentence, when_words
from services.brain.store import announcements, items, memories, scheduled
from services.brain.store.schema import open_store

# Alarms and reminders are dismissed this long after they ring. Timers never are.
AUTO_DISMISS_S = 30 * 60
MAX_BOARD_ITEMS = 300  # past this, a page fetches the list that it shows
MAX_MEMORIES_SENT = 200

_PUBLISH_S = 1.0
_CLEAN_UP_S = 30.0


class BoardPublisher:
    """Reads the board, publishes its revision, and removes expired items."""

    def __init__(
        self, ledger: Ledger, live_config: LiveConfig, clock: Callable[[], float] = time.time
    ) -> None:
        self._ledger = ledger
        self._live_config = live_config
        self._clock = clock
        self._db = open_store(live_config.home)  # separate, so it sees only committed data
        self._db.execute("PRAGMA busy_timeout = 50")  # a checkpoint would wait for any reader
        self._process_token = secrets.token_hex(4)

    @property
    def revision(self) -> str:
        (commits,) = self._db.execute("PRAGMA data_version").fetchone()
        return f"{self._process_token}:{commits}:{self._zone}"

    def board(self) -> Board:
        zone = self._zone
        return Board(
            revision=self.revision,
            deadlines=[_as_board_item(entry, zone) for entry in scheduled.read(self._db)],
            lists=self._lists_within_limit(),
            announcements=announcements.read(self._db),
        )

    def lists(self, name: str) -> Lists:
        names = [list_name(name)] if name else items.counts(self._db)
        return Lists(lists=[items.whole_list(self._db, one) for one in names])

    def memories(self, search: str) -> Memories:
        db = self._db
        if words := memories.index_words(search):
            found = memories.search(db, words, MAX_MEMORIES_SENT)
            return Memories(total=memories.count_matches(db, words), memories=found)
        return Memories(total=memories.count(db), memories=memories.newest(db, MAX_MEMORIES_SENT))

    async def mark_announced(self, keys: list[str]) -> Board:
        zone = self._zone
        async with self._ledger.writing() as db:
            for entry in scheduled.read(db):
                if entry.told is None and _as_board_item(entry, zone).key in keys:
                    scheduled.save(db, replace(entry, told=self._clock()))
            for announcement in announcements.read(db):
                if announcement.key in keys:
                    announcements.delete(db, announcement)
        return self.board()

    async def clean_up(self) -> None:
        with suppress(CannotStore):  # `inglenook status` reports a full disk
            async with self._ledger.writing() as db:
                self._remove_expired(db, self._clock(), self._zone)
        with suppress(sqlite3.OperationalError):
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log may hold erased facts

    async def publish_changes(self, publish: Callable[[BoardChanged], None]) -> None:
        committed, cleaned_at = self._ledger.committed, time.monotonic()
        while True:
            committed.clear()
            publish(BoardChanged(revision=self.revision))
            with suppress(TimeoutError):
                async with asyncio.timeout(_PUBLISH_S):
                    await committed.wait()
            if time.monotonic() - cleaned_at >= _CLEAN_UP_S:
                cleaned_at = time.monotonic()
                await self.clean_up()

    @property
    def _zone(self) -> str:
        return self._live_config.config().home.zone

    def _remove_expired(self, db: sqlite3.Connection, now: float, zone: str) -> None:
        for announcement in announcements.read(db):
            if announcement.expires <= now:
                announcements.delete(db, announcement)
        for entry in scheduled.read(db):
            if entry.kind == "timer" or not entry.is_due(now, zone):
                continue
            if (latest := entry.caught_up(now, zone)) != entry:
                scheduled.save(db, latest)
            elif entry.told is not None and now - entry.told >= AUTO_DISMISS_S:
                scheduled.dismiss(db, entry, now, zone)

    def _lists_within_limit(self) -> list[ItemList]:
        lists, room = [], MAX_BOARD_ITEMS
        for name, total in items.counts(self._db).items():
            if total <= room:
                lists.append(items.whole_list(self._db, name))
                room -= total
            else:
                lists.append(ItemList(name=name, total=total, items=[]))
        return lists


def _as_board_item(entry: scheduled.ScheduledRow, zone: str) -> ScheduledItem:
    return ScheduledItem(
        id=entry.id or 0,
        kind=entry.kind,
        device=entry.device,
        name=entry.name,
        due=entry.due(zone),
        seconds=entry.seconds,
        left=None if entry.paused_at is None else entry.left(entry.paused_at),
        when=when_words(entry) if entry.wall else "",
        say=due_sentence(entry),
        told=entry.told is not None,
    )
