"""The language model's answer to an open question."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing

from common.bus.requester import RequestFailed
from common.messages import Answer, Exchange
from common.speech.pieces import cut, ends_sentence
from services.brain.chat import MAX_TOKENS, Chat, LlmAway, LlmFailed, LlmLost, PromptTooLong
from services.brain.guards import ReasoningFilter, SentenceLimit
from services.brain.prompt import build_prompt, resumption

ROUTE = "llm"

_NOT_READY = "Sorry, I can't think about that one just now. Please ask me again in a little while."
_LOST = "Sorry, I lost my train of thought. Please ask me again."
_EMPTY = (
    "The language model gave no answer, or only reasoning. Use a model that can answer directly."
)

_WARM_UP_RETRY_S = 1.0
_CHARACTERS_PER_TOKEN = 4
_FEWEST_TOKENS = 40  # enough to finish a sentence


class Converser:
    def __init__(
        self,
        chat: Chat,
        max_sentences: Callable[[], int | None],
        is_due_back: Callable[[], bool] = lambda: True,
    ) -> None:
        """`is_due_back` tells whether a server that is away is worth waiting for."""
        self._chat = chat
        self._max_sentences = max_sentences
        self._is_due_back = is_due_back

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
        self,
        question: str,
        history: Sequence[Exchange],
        on_text: Callable[[str], None],
        said: str = "",
    ) -> Answer:
        """What follows `said`. If the server is away or dies, the caller is to ask again."""
        written = ""

        def say(text: str) -> None:
            nonlocal written
            if text := text if written else text.lstrip():
                written += text
                on_text(text)

        try:
            cut_short = await self._write(question, history, said, say)
            if not any(map(str.isalnum, said + written)):
                raise LlmFailed(_EMPTY)
        except LlmLost as error:
            raise RequestFailed("unavailable", str(error), lost="llm") from None
        except LlmFailed as error:
            away = isinstance(error, LlmAway)
            if away and self._is_due_back():
                raise RequestFailed("unavailable", str(error)) from None
            say(f"\n{_NOT_READY if away else _LOST}")
            return Answer(route=ROUTE, text=written, problem=str(error))
        return Answer(route=ROUTE, text=written.rstrip(), cut_short=cut_short)

    async def _write(
        self, question: str, history: Sequence[Exchange], said: str, say: Callable[[str], None]
    ) -> bool:
        """Returns whether the model ran out of tokens."""
        prompt, sentences = build_prompt(history, question), self._max_sentences() or MAX_TOKENS
        if said:
            prompt += resumption(said, prefill=await self._chat.can_prefill())
            sentences -= sum(map(ends_sentence, cut(said, first_at_clause=False)))
        if sentences <= 0:
            return False
        tokens = max(MAX_TOKENS - len(said) // _CHARACTERS_PER_TOKEN, _FEWEST_TOKENS)
        reasoning, limit, out_of_tokens = ReasoningFilter(), SentenceLimit(sentences), False
        try:
            async with aclosing(self._chat.stream(prompt, tokens)) as deltas:
                async for delta in deltas:
                    say(limit.feed(reasoning.feed(delta.text)))
                    if limit.reached:
                        return False
                    out_of_tokens = out_of_tokens or delta.out_of_tokens
        except PromptTooLong:
            if not history:
                raise
            return await self._write(question, history[(len(history) + 1) // 2 :], said, say)
        say(limit.flush())
        return out_of_tokens
