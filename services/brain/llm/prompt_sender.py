"""Sends a turn to a server, after the system prompt and as much history as fits."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class ServerState:
    """The state that all the turns on one server share."""

    chat: ChatClient
    reasoning_record: ReasoningRecord | None  # None if bundled: it strips reasoning itself
    pool: ContextPool = field(default_factory=ContextPool)

    def may_reason(self, info: ServerInfo) -> bool:
        """Whether an answer may begin inside reasoning."""
        return self.reasoning_record is not None and not self.reasoning_record.answers_directly(
            info.model
        )

    def note_answer(self, info: ServerInfo, reasoning: ReasoningFilter) -> None:
        """Records whether a complete answer began with reasoning."""
        if self.reasoning_record and reasoning.has_seen_text:
            self.reasoning_record.record(info.model, is_plain=not reasoning.was_open)


class PromptSender:
    """Sends one turn's prompts to one slot, and drops history if the server finds them long."""

    def __init__(
        self,
        server: ServerState,
        info: ServerInfo,
        slot: Slot,
        system: ChatMessage,
        history: Sequence[Exchange],
    ) -> None:
        self.server, self.info, self.slot = server, info, slot
        self.room = (
            info.context - MAX_TOKENS - prompt.count_tokens([system])
        )  # for history and turn
        self._system = system
        self._history = slot.affordable_history(history)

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
        chat, info = self.server.chat, self.info
        fields = {**self.slot.fields, **({"tools": tools} if tools else {}), **(fields or {})}
        while True:
            history = prompt.fit_history(
                self._history, turn, self.room - prompt.count_tokens(tools)
            )
            messages = [
                self._system,
                *(one for pair in history for one in prompt.exchange_messages(pair)),
                *turn,
            ]
            is_shared = info.is_llama and not chat.is_bundled
            room = self.server.pool.room_for(
                prompt.count_tokens(messages) + max_tokens, info.context
            )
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
                self._history = history[(len(history) + 1) // 2 :]
