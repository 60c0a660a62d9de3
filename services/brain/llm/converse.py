"""One language model server, from its warm-up to each answer."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress

from common.bus.requester import RequestFailed
from common.config.persona import Persona
from common.messages.brain import Answer, Exchange
from services.brain.guards.reasoning import ReasoningFilter
from services.brain.llm import prompt
from services.brain.llm.chat import Chat
from services.brain.llm.failures import LlmAway, LlmFailed, LlmLost
from services.brain.llm.plain_model import PlainModel
from services.brain.llm.prompter import Prompter, Server
from services.brain.llm.reply import Reply
from services.brain.llm.slots import Slot, Slots

_NOT_READY = "Sorry, I can't think about that one just now. Please ask me again in a little while."
_LOST = "Sorry, I lost my train of thought. Please ask me again."
_PROGRESS_S = 2.0


class Converser:
    def __init__(
        self,
        chat: Chat,
        max_sentences: Callable[[], int | None],
        *,
        is_due_back: Callable[[], bool] = lambda: True,
        is_on_a_cpu: Callable[[], bool] = lambda: False,
        slots: Slots | None = None,
        plain_model: PlainModel | None = None,
    ) -> None:
        """`is_due_back` tells whether a server that is away is worth waiting for.

        The bundled server on this machine has `slots`, and one at `llm.url` has `plain_model`.
        """
        self._chat = chat
        self._server = Server(chat, plain_model)
        self._max_sentences = max_sentences
        self._is_due_back = is_due_back
        self._is_on_a_cpu = is_on_a_cpu
        self._slots = slots
        self._answering = 0
        self._priming: dict[str, asyncio.Task[None]] = {}  # by session

    async def warm_up(self, persona: Persona, *, is_near: bool) -> None:
        """Has the model loaded and the system prompt read. It costs little if they are.

        A server that is neither near nor Ollama is left alone, since it may charge.
        """
        system, traits = await self._system(persona), await self._chat.traits()
        if self._slots:
            await self._slots.warm(system)
        await self._chat.keep_loaded()
        known = self._server.plain_model
        if known and not known.has_met(traits.model) and (is_near or traits.server == "ollama"):
            reasoning, is_cut_off = ReasoningFilter(may_be_open=True), False
            async for delta in self._chat.stream([system, prompt.question("Say hello.", "")]):
                reasoning.feed(delta.text)
                is_cut_off = is_cut_off or delta.out_of_tokens
            known.note(traits.model, is_plain=not (is_cut_off or reasoning.was_open))

    async def prime(self, session: str, persona: Persona, history: Sequence[Exchange]) -> None:
        """Has the server read all of the next prompt but its question, if no one waits for it."""
        if self._answering or session in self._priming:
            return
        self._priming[session] = task = asyncio.create_task(self._prime(session, persona, history))
        try:
            await asyncio.wait([task])
        finally:
            self._priming.pop(session).cancel()

    async def answer(self, reply: Reply) -> Answer:
        """If the server is away or dies, the caller asks again, for what follows `request.said`."""
        session, history = reply.request.session, reply.request.history
        try:
            async with (
                self._at_work(session, reply.show_progress),
                self._prompter(session, reply.persona, history) as prompter,
            ):
                await reply.write(prompter, self._max_sentences())
        except LlmLost as error:
            raise RequestFailed("unavailable", str(error), lost="llm") from None
        except LlmFailed as error:
            away = isinstance(error, LlmAway)
            if away and self._is_due_back():
                raise RequestFailed("unavailable", str(error)) from None
            reply.say(_NOT_READY if away else _LOST)
            return reply.answer().model_copy(update={"problem": str(error)})
        return reply.answer()

    async def _prime(self, session: str, persona: Persona, history: Sequence[Exchange]) -> None:
        with suppress(LlmFailed):  # the question will meet the same fault, and report it
            async with self._prompter(session, persona, history) as prompter:
                async for _ in prompter.stream([prompt.ANY_QUESTION], max_tokens=1):
                    pass

    @asynccontextmanager
    async def _at_work(self, session: str, on_progress: Callable[[], None]) -> AsyncIterator[None]:
        """Stops other sessions' reading ahead, and shows that the server is making progress."""

        async def show_progress() -> None:
            while True:
                moment = time.monotonic()
                await asyncio.sleep(_PROGRESS_S)
                if self._chat.has_worked_since(moment):
                    on_progress()

        for other, priming in self._priming.items():
            if other != session:
                priming.cancel()
        self._answering += 1
        showing = asyncio.create_task(show_progress())
        try:
            if own := self._priming.get(session):
                await asyncio.wait([own])  # or another slot might read it all again
            yield
        finally:
            self._answering -= 1
            showing.cancel()

    @asynccontextmanager
    async def _prompter(
        self, session: str, persona: Persona, history: Sequence[Exchange]
    ) -> AsyncIterator[Prompter]:
        system = await self._system(persona)
        async with (
            self._slots.take(session, system) if self._slots else nullcontext(Slot()) as slot
        ):
            yield Prompter(self._server, await self._chat.traits(), slot, system, history)

    async def _system(self, persona: Persona) -> prompt.ChatMessage:
        # A tag's tokens come before the first word, and a model too small for tools garbles it.
        is_able = not self._is_on_a_cpu() and (await self._chat.traits()).has_tool_template
        return prompt.system(persona, with_emotions=is_able)
