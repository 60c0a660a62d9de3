"""Stores the answer of each turn that changes something, so that a retry does nothing twice."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from common.messages.brain import Answer
from common.storage.database import CannotStore, transaction
from common.storage.home import Home
from services.brain.store.schema import open_store

KEEP_S = 7 * 24 * 60 * 60

Act = Callable[[], Awaitable[Answer]]


class Ledger:
    """Commits an action's writes and its answer in one transaction, at most once for a key."""

    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self.db: sqlite3.Connection = open_store(home)
        self.committed = asyncio.Event()  # set at each commit; `BoardPublisher` clears it
        self._clock = clock
        self._lock = asyncio.Lock()  # a connection has one transaction
        self._in_flight: dict[tuple[str, str], asyncio.Task[Answer]] = {}

    async def replay(self, device: str, key: str) -> Answer | None:
        """Returns the key's stored answer, after waiting for any external call in flight."""
        if running := self._in_flight.get((device, key)):
            await asyncio.wait([running])
        return self.stored_answer(device, key)

    async def run_external_once(self, device: str, key: str, prepare: Act, call_out: Act) -> Answer:
        """Runs a call to another program at most once, outside any transaction.

        The answer of `prepare` is stored first, in case the brain dies, and is then replaced by
        that of `call_out`. `call_out` blocks no other turn, and finishes even if this is cancelled.
        """
        is_first = False

        async def record() -> Answer:
            nonlocal is_first
            is_first = True
            return await prepare()

        async def run_and_record() -> Answer:
            provisional = await self.run_once(device, key, record)
            if not is_first:
                return provisional
            answer = await call_out()
            if answer.text:  # findings are not stored, so a lookup keeps the first answer
                with suppress(CannotStore):
                    async with self.writing() as db:
                        change = "UPDATE ledger SET answer = ? WHERE device = ? AND key = ?"
                        db.execute(change, (answer.model_dump_json(), device, key))
            return answer

        if earlier := await self.replay(device, key):
            return earlier
        entry_key = device, key or secrets.token_hex(8)
        self._in_flight[entry_key] = task = asyncio.create_task(run_and_record())
        task.add_done_callback(lambda _: self._in_flight.pop(entry_key, None))
        return await asyncio.shield(task)

    def stored_answer(self, device: str, key: str) -> Answer | None:
        query = "SELECT answer FROM ledger WHERE device = ? AND key = ?"
        row = self.db.execute(query, (device, key)).fetchone()
        return Answer.model_validate_json(row[0]) if row else None

    async def run_once(self, device: str, key: str, act: Act) -> Answer:
        """Stores what `act` writes to `db`, and its answer, together or not at all.

        A request with no key is never sent again, so its answer is not kept.
        """
        async with self.writing():
            if earlier := self.stored_answer(device, key):
                return earlier
            answer, now = await act(), self._clock()
            self.db.execute("DELETE FROM ledger WHERE created < ?", (now - KEEP_S,))
            if key:
                entry = (device, key, answer.model_dump_json(), now)
                self.db.execute("INSERT INTO ledger VALUES (?, ?, ?, ?)", entry)
            return answer

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[sqlite3.Connection]:
        async with self._lock:
            with transaction(self.db):
                yield self.db
            self.committed.set()

    async def dry_run(self, act: Act) -> Answer:
        """Runs `act`, and rolls back whatever it writes."""
        async with self._lock:
            try:
                self.db.execute("BEGIN")
                return await act()
            finally:
                self.db.rollback()
