"""The language model's answer to an open question."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing

from common.messages import Answer, Exchange
from services.brain.chat import MAX_TOKENS, Chat, LlmAway, LlmFailed, PromptTooLong
from services.brain.guards import ReasoningFilter, SentenceLimit
from services.brain.prompt import build_prompt

ROUTE = "llm"

_NOT_READY = "Sorry, I can't think about that one just now. Please ask me again in a little while."
_LOST = "Sorry, I lost my train of thought. Please ask me again."
_EMPTY = (
    "The language model gave no answer, or only reasoning. Use a model that can answer directly."
)

_WARM_UP_RETRY_S = 1.0


class Converser:
    def __init__(self, chat: Chat, max_sentences: Callable[[], int | None]) -> None:
        self._chat = chat
        self._max_sentences = max_sentences

    async def warm_up(self) -> None:
        """Puts the persona in the server's prompt cache, once there is a server."""
        while True:
            try:
                async for _ in self._chat.stream(build_prompt([], "Hello"), max_tokens=1):
                    pass
                return
            except LlmFailed:
                await asyncio.sleep(_WARM_UP_RETRY_S)

    async def answer(
        self, question: str, history: Sequence[Exchange], on_text: Callable[[str], None]
    ) -> Answer:
        said = ""

        def say(text: str) -> None:
            nonlocal said
            if text := text if said else text.lstrip():
                said += text
                on_text(text)

        try:
            cut_short = await self._write(question, history, say)
            if not any(map(str.isalnum, said)):
                raise LlmFailed(_EMPTY)
        except LlmFailed as error:
            apology = _NOT_READY if isinstance(error, LlmAway) and not said else _LOST
            say(f"\n{apology}")
            return Answer(route=ROUTE, text=said, problem=str(error))
        return Answer(route=ROUTE, text=said.rstrip(), cut_short=cut_short)

    async def _write(
        self, question: str, history: Sequence[Exchange], say: Callable[[str], None]
    ) -> bool:
        """Returns whether the model ran out of tokens."""
        reasoning, limit = ReasoningFilter(), SentenceLimit(self._max_sentences() or MAX_TOKENS)
        out_of_tokens = False
        try:
            async with aclosing(self._chat.stream(build_prompt(history, question))) as deltas:
                async for delta in deltas:
                    say(limit.feed(reasoning.feed(delta.text)))
                    if limit.reached:
                        return False
                    out_of_tokens = out_of_tokens or delta.out_of_tokens
        except PromptTooLong:
            if not history:
                raise
            return await self._write(question, history[(len(history) + 1) // 2 :], say)
        say(limit.flush())
        return out_of_tokens
