"""Runs replies on a language model server, and picks the least busy server."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass

import httpx

from common.bus.requester import RequestFailed
from common.config.persona import Persona
from common.config.settings import LlmSection
from common.hosts.load_balancer import LoadBalancer, Replica
from common.hosts.pool import Host, HostPool
from common.messages import Priority
from common.messages.brain import Answer, Exchange
from common.models.catalogue import catalogue
from services.brain.guards.reasoning import ReasoningFilter, ReasoningRecord
from services.brain.llm import prompt
from services.brain.llm.chat import ChatClient
from services.brain.llm.errors import LlmFailed, LlmInterrupted, LlmUnavailable
from services.brain.llm.prompt_sender import ContextPool, PromptSender
from services.brain.llm.reply_writer import ReplyWriter
from services.brain.llm.slots import Slot, SlotCache
from services.brain.llm.tunnel import BusTransport

_NOT_READY = "Sorry, I can't think about that one just now. Please ask me again in a little while."
_LOST = "Sorry, I lost my train of thought. Please ask me again."
_PROGRESS_S = 2.0


@dataclass(eq=False)
class LlmBackend:
    """One language model server, with its warm-up, priming and error handling."""

    chat: ChatClient
    max_sentences: Callable[[], int | None]
    will_return: Callable[[], bool] = lambda: True  # whether to wait for a server that is down
    is_on_a_cpu: Callable[[], bool] = lambda: False
    slots: SlotCache | None = None  # for the bundled server on this machine
    reasoning_record: ReasoningRecord | None = None  # for a server at `llm.url`

    def __post_init__(self) -> None:
        self._pool = ContextPool()
        self._answering = 0
        self._priming: dict[str, asyncio.Task[None]] = {}  # by session

    async def warm_up(self, persona: Persona, *, is_local: bool) -> None:
        """Loads the model and caches the system prompt. It is cheap if both are done.

        A remote server other than Ollama is sent no prompt, since it may charge.
        """
        system, info = await self._system(persona), await self.chat.server_info()
        if self.slots:
            await self.slots.warm(system)
        await self.chat.keep_loaded()
        known = self.reasoning_record
        if known and not known.knows(info.model) and (is_local or info.server == "ollama"):
            reasoning, is_cut_off = ReasoningFilter(may_be_open=True), False
            async for delta in self.chat.stream([system, prompt.question("Say hello.", "")]):
                reasoning.feed(delta.text)
                is_cut_off = is_cut_off or delta.out_of_tokens
            known.record(info.model, is_plain=not (is_cut_off or reasoning.was_open))

    async def prime(self, session: str, persona: Persona, history: Sequence[Exchange]) -> None:
        """Has the server cache the next prompt's history, unless it is answering someone."""
        if self._answering or session in self._priming:
            return
        self._priming[session] = task = asyncio.create_task(self._prime(session, persona, history))
        try:
            await asyncio.wait([task])
        finally:
            self._priming.pop(session).cancel()

    async def answer(self, reply: ReplyWriter) -> Answer:
        """Writes the reply. Raises `RequestFailed` if the caller should try again."""
        session, history = reply.request.session, reply.request.history
        try:
            async with (
                self._answering_turn(session, reply.show_progress),
                self._sender(session, reply.persona, history) as sender,
            ):
                await reply.write(sender, self.max_sentences())
        except LlmInterrupted as error:
            raise RequestFailed("unavailable", str(error), lost="llm") from None
        except LlmFailed as error:
            away = isinstance(error, LlmUnavailable)
            if away and self.will_return():
                raise RequestFailed("unavailable", str(error)) from None
            reply.say(_NOT_READY if away else _LOST)
            return reply.answer().model_copy(update={"problem": str(error)})
        return reply.answer()

    async def _prime(self, session: str, persona: Persona, history: Sequence[Exchange]) -> None:
        with suppress(LlmFailed):  # the question will meet the same fault, and report it
            async with self._sender(session, persona, history) as sender:
                async for _ in sender.stream([prompt.ANY_QUESTION], max_tokens=1):
                    pass

    @asynccontextmanager
    async def _answering_turn(
        self, session: str, on_progress: Callable[[], None]
    ) -> AsyncIterator[None]:
        """Cancels other sessions' priming, and reports progress while the server works."""

        async def show_progress() -> None:
            while True:
                moment = time.monotonic()
                await asyncio.sleep(_PROGRESS_S)
                if self.chat.has_worked_since(moment):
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
    async def _sender(
        self, session: str, persona: Persona, history: Sequence[Exchange]
    ) -> AsyncIterator[PromptSender]:
        system = await self._system(persona)
        async with self.slots.take(session, system) if self.slots else nullcontext(Slot()) as slot:
            info, record = await self.chat.server_info(), self.reasoning_record
            history = slot.affordable_history(history)
            yield PromptSender(self.chat, info, self._pool, record, slot, system, history)

    async def _system(self, persona: Persona) -> prompt.ChatMessage:
        # Emotion tags delay the first word, and a model too small for tools garbles them.
        is_able = not self.is_on_a_cpu() and (await self.chat.server_info()).has_tool_template
        return prompt.system(persona, with_emotions=is_able)


def sentence_limit(model: str | None) -> int | None:
    return next((entry.max_sentences for entry in catalogue()["llm"] if entry.name == model), None)


class LlmPool:
    """Shares questions among this machine's language model and the hosts'."""

    def __init__(self, local: LlmBackend, host_pool: HostPool, section: LlmSection) -> None:
        self.local = local
        self._host_pool = host_pool
        self._is_bundled_here = not section.url
        self._section = LlmSection(tools=section.tools)  # a host's server is always the bundled one
        self._hosted: dict[Host, tuple[str, LlmBackend]] = {}
        self._load = LoadBalancer()
        self._failed: set[Replica] = set()

    @property
    def has_host(self) -> bool:
        return bool(self._host_pool.serving("llm"))

    @property
    def next_is_bundled(self) -> bool:
        """Whether `least_busy` would now choose a server of our own, and not `llm.url`."""
        return self._is_bundled_here or self._next_place() is not None

    @contextmanager
    def least_busy(self, priority: Priority) -> Iterator[LlmBackend]:
        place = self._next_place()
        try:
            with self._load.working(place, priority):
                yield self._backend_of(place) if place else self.local
        except RequestFailed:
            self._failed = {place}
            raise
        self._failed = set()

    def _next_place(self) -> Replica:
        """Returns the least busy server, skipping one that failed the last request."""
        places = self._load.rank([*self._host_pool.serving("llm"), None])
        return next((one for one in places if one not in self._failed), places[0])

    def _backend_of(self, host: Host) -> LlmBackend:
        model = host.state.models.get("llm", "") if host.state else ""
        hosts = self._host_pool.hosts
        self._hosted = {one: kept for one, kept in self._hosted.items() if one in hosts}
        if host not in self._hosted or self._hosted[host][0] != model:
            transport = BusTransport(host.requester)
            http = httpx.AsyncClient(base_url="http://localhost/v1", transport=transport)
            chat = ChatClient(http, self._section)
            self._hosted[host] = model, LlmBackend(chat, lambda: sentence_limit(model))
        return self._hosted[host][1]
