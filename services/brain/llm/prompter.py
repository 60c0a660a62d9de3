"""Putting a turn to a server, after the system prompt and as much history as there is room for."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field

from common.messages.brain import Exchange
from services.brain.guards.reasoning import ReasoningFilter
from services.brain.llm import prompt
from services.brain.llm.chat import MAX_TOKENS, Chat, Delta, Traits
from services.brain.llm.context_pool import ContextPool
from services.brain.llm.failures import PromptTooLong
from services.brain.llm.plain_model import PlainModel
from services.brain.llm.prompt import ChatMessage
from services.brain.llm.slots import Slot


@dataclass(frozen=True)
class Server:
    """What all the turns on one server share."""

    chat: Chat
    plain_model: PlainModel | None  # None for a bundled one, which keeps reasoning apart itself
    pool: ContextPool = field(default_factory=ContextPool)

    def may_reason(self, traits: Traits) -> bool:
        """Whether an answer may begin inside reasoning."""
        return self.plain_model is not None and not self.plain_model.matches(traits.model)

    def note_answer(self, traits: Traits, reasoning: ReasoningFilter) -> None:
        """Learns from one that was not cut off."""
        if self.plain_model and reasoning.has_seen_text:
            self.plain_model.note(traits.model, is_plain=not reasoning.was_open)


class Prompter:
    """For one turn, which has its slot throughout."""

    def __init__(
        self,
        server: Server,
        traits: Traits,
        slot: Slot,
        system: ChatMessage,
        history: Sequence[Exchange],
    ) -> None:
        self.server, self.traits, self.slot = server, traits, slot
        self.room = traits.context - MAX_TOKENS - prompt.tokens([system])  # for history and turn
        self._system = system
        self._history = slot.readable(history)

    async def stream(
        self,
        turn: Sequence[ChatMessage],
        max_tokens: int,
        *,
        question: str = "",
        tools: Sequence[ChatMessage] = (),
        fields: Mapping[str, object] | None = None,
    ) -> AsyncGenerator[Delta]:
        """`question` is the turn's own, as later history will have it."""
        chat, traits = self.server.chat, self.traits
        fields = {**self.slot.fields, **({"tools": tools} if tools else {}), **(fields or {})}
        while True:
            history = prompt.fitted(self._history, turn, self.room - prompt.tokens(tools))
            messages = [
                self._system,
                *(one for pair in history for one in prompt.said(pair)),
                *turn,
            ]
            is_shared = traits.is_llama and not chat.is_bundled
            room = self.server.pool.room_for(prompt.tokens(messages) + max_tokens, traits.context)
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
