"""Tracks what each slot of the bundled server has cached, so that little is read twice.

Two cores read a few dozen tokens a second. So a conversation keeps to one slot, the system prompt
is read once and then restored from a file, and history that the slot lacks is kept short.
"""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from pydantic import BaseModel, PrivateAttr

from common.messages.brain import Exchange
from common.runtime.process_record import ProcessRecord
from common.storage.files import write_atomically
from common.storage.home import Home
from services.brain.llm import prompt
from services.brain.llm.chat import ChatClient
from services.brain.llm.errors import LlmUnavailable
from services.brain.llm.prompt import ChatMessage

_HISTORY_S = 3.0  # the time allowed for reading uncached history, beyond the latest turn


class Slot(BaseModel):
    """One of the server's prompt caches. With no number, the server chooses."""

    number: int | None = None
    session: str = ""
    used_at: float = 0.0
    prefix: str = ""  # the digest of the server's process and the system prompt
    questions: list[str] = []  # the digests of the cached questions
    tokens_a_second: float | None = None  # the speed of reading a prompt
    _lock: asyncio.Lock = PrivateAttr(default_factory=asyncio.Lock)

    @property
    def fields(self) -> dict[str, object]:
        """The request fields that select this slot."""
        return {} if self.number is None else {"id_slot": self.number}

    def affordable_history(self, history: Sequence[Exchange]) -> Sequence[Exchange]:
        """Returns the latest part of `history` that is cached or can be read in time."""
        if self.tokens_a_second is None:
            return history
        is_read = [_digest(one.question) in self.questions for one in history]
        oldest = is_read.index(True) if any(is_read) else 0
        start, budget = len(history), _HISTORY_S * self.tokens_a_second
        while start > oldest:
            if not is_read[start - 1]:
                budget -= prompt.count_tokens(prompt.exchange_messages(history[start - 1]))
            if budget < 0 and start < len(history):
                break
            start -= 1
        return history[start:]

    def note_read(self, questions: Sequence[str]) -> None:
        self.questions = list(map(_digest, questions))


class _Table(BaseModel):
    slots: list[Slot] = []
    tokens_a_second: float | None = None


class SlotCache:
    """Assigns slots to sessions. Its table is a file, since the server's cache outlives a brain."""

    def __init__(self, home: Home, chat: ChatClient) -> None:
        self._home = home
        self._chat = chat
        self._file = home.runtime / "llm.slots"
        self._table = _Table()
        self._reading_prefix = asyncio.Lock()
        with suppress(OSError, ValueError):
            self._table = _Table.model_validate_json(self._file.read_bytes())

    async def warm(self, system: ChatMessage) -> None:
        """Puts the system prompt in every slot."""
        prefix = self._prefix(system)
        if not self._table.slots or any(slot.prefix != prefix for slot in self._table.slots):
            for slot in await self._slots():
                async with slot._lock:
                    await self._give_prefix(slot, system)

    @asynccontextmanager
    async def take(self, session: str, system: ChatMessage) -> AsyncIterator[Slot]:
        """Locks the session's own slot, or else the one that has been idle for longest."""
        slots = await self._slots()
        own = [one for one in slots if session and one.session == session]
        slot = min(own or slots, key=lambda one: (one._lock.locked(), one.used_at))
        slot.used_at = time.monotonic()
        async with slot._lock:
            if slot.session != session:
                slot.session, slot.questions = session, []
            await self._give_prefix(slot, system)
            slot.tokens_a_second = self._table.tokens_a_second
            try:
                yield slot
            finally:
                self._save()

    async def _slots(self) -> list[Slot]:
        if not await self._chat.is_ready():  # until then, it would not say how many it has
            raise LlmUnavailable("The language model is not ready. See `inglenook status`.")
        count = (await self._chat.server_info()).slots
        if len(self._table.slots) != count:
            self._table.slots = [Slot(number=number) for number in range(count)]
        return self._table.slots

    async def _give_prefix(self, slot: Slot, system: ChatMessage) -> None:
        if slot.prefix == (prefix := self._prefix(system)):
            return
        file = _digest(ProcessRecord.read(self._home, "llm").model, system)
        async with self._reading_prefix:
            is_saved = (self._home.llm_prefixes / file).exists()
            if not (is_saved and await self._chat.copy_slot(slot.number or 0, "restore", file)):
                await self._read_prefix(slot, system)
                for stale in self._home.llm_prefixes.glob("*"):
                    stale.unlink(missing_ok=True)
                await self._chat.copy_slot(slot.number or 0, "save", file)
        slot.prefix, slot.questions = prefix, []
        self._save()

    async def _read_prefix(self, slot: Slot, system: ChatMessage) -> None:
        async for delta in self._chat.stream([system, prompt.ANY_QUESTION], 1, slot.fields):
            if (timings := delta.timings) and timings.prompt_ms:
                speed = 1000 * timings.prompt_n / timings.prompt_ms
                self._table.tokens_a_second = max(speed, self._table.tokens_a_second or 0)

    def _prefix(self, system: ChatMessage) -> str:
        return _digest(ProcessRecord.read(self._home, "llm").starts, system)

    def _save(self) -> None:
        with suppress(OSError):  # then the next brain starts each slot afresh
            write_atomically(self._file, self._table.model_dump_json())


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
