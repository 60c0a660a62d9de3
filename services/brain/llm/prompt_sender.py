"""Sends a turn to a server, after the system prompt and as much history as fits."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass

from common.messages.brain import Exchange
from services.brain.guards.reasoning import ReasoningFilter, ReasoningRecord
from services.brain.llm import prompt
from services.brain.llm.chat import MAX_TOKENS, ChatClient, Delta, ServerInfo
from services.brain.llm.errors import PromptTooLong
from services.brain.llm.prompt import ChatMessage
from services.brain.llm.slots import Slot


class ContextPool:
    """Makes answers wait for room in llama.cpp's shared context, since an overflow fails all."""

    def __init__(self) -> None:
        self._taken = 0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def room_for(self, tokens: int, context: int) -> AsyncIterator[None]:
        while self._taken and self._taken + tokens > context:
            self._freed.clear()
            await self._freed.wait()
        self._taken += tokens
        try:
            yield
        finally:
            self._taken -= tokens
            self._freed.set()


@dataclass
class PromptSender:
    """Sends one turn's prompts to one slot, and drops history if the server finds them long."""

    chat: ChatClient
    info: ServerInfo
    pool: ContextPool
    reasoning_record: ReasoningRecord | None  # None if bundled: it strips reasoning itself
    slot: Slot
    system: ChatMessage
    history: Sequence[Exchange]

    @property
    def room(self) -> int:
        """The tokens that are left for the history and the turn."""
        return self.info.context - MAX_TOKENS - prompt.count_tokens([self.system])

    def reasoning_filter(self) -> ReasoningFilter:
        """Returns a filter that knows whether an answer may begin inside reasoning."""
        record = self.reasoning_record
        is_plain = record is None or record.answers_directly(self.info.model)
        return ReasoningFilter(may_be_open=not is_plain)

    def note_answer(self, reasoning: ReasoningFilter) -> None:
        """Records whether a complete answer began with reasoning."""
        if self.reasoning_record and reasoning.has_seen_text:
            self.reasoning_record.record(self.info.model, is_plain=not reasoning.was_open)

    async def stream(
        self,
        turn: Sequence[ChatMessage],
        max_tokens: int,
        *,
        question: str = "",
        tools: Sequence[ChatMessage] = (),
        fields: Mapping[str, object] | None = None,
    ) -> AsyncGenerator[Delta]:
        """Streams a completion. `question` is the turn's question as later history will have it."""
        chat, info = self.chat, self.info
        fields = {**self.slot.fields, **({"tools": tools} if tools else {}), **(fields or {})}
        while True:
            history = prompt.fit_history(self.history, turn, self.room - prompt.count_tokens(tools))
            earlier = (one for pair in history for one in prompt.exchange_messages(pair))
            messages = [self.system, *earlier, *turn]
            is_shared = info.is_llama and not chat.is_bundled
            room = self.pool.room_for(prompt.count_tokens(messages) + max_tokens, info.context)
            self.slot.note_read([*(one.question for one in history), question])
            try:
                async with (
                    room if is_shared else nullcontext(),
                    aclosing(chat.stream(messages, max_tokens, fields)) as deltas,
                ):
                    async for delta in deltas:
                        yield delta
                return
            except PromptTooLong:
                if not history:
                    raise
                self.history = history[(len(history) + 1) // 2 :]
