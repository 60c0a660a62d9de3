"""Sending a question to the cheapest thing that can answer it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo

from common.household import Household
from common.messages import Answer, AnswerText, Checking, Chunk, Prime, Think
from services.brain import converse
from services.brain.chat import LlmFailed
from services.brain.converse import Converser
from services.brain.executor import Executor, Means
from services.brain.ledger import Ledger
from services.brain.router import route
from services.brain.skill import Skill
from services.brain.tools import Toolbox
from services.brain.web import Web


class Brain:
    def __init__(
        self,
        skills: Sequence[Skill],
        converser: Converser,
        ledger: Ledger,
        household: Household,
        clock: Callable[[tzinfo], datetime] = datetime.now,
    ) -> None:
        self._means = Means(skills, ledger, Web(), clock)
        self._converser = converser
        self._household = household
        self._priming: dict[str, asyncio.Event] = {}  # by session

    async def warm_up(self) -> None:
        toolbox = Toolbox(self._means.skills, self._household.config())
        await self._converser.warm_up(self._household.persona(), toolbox)

    async def prime(self, request: Prime) -> None:
        """Only the bundled server, since another may charge for it or keep no cache."""
        if self._household.at_start.llm.url or request.session in self._priming:
            return
        toolbox = Toolbox(self._means.skills, self._household.config())
        self._priming[request.session] = asyncio.Event()
        try:
            with suppress(LlmFailed):  # the question will meet the same fault, and report it
                await self._converser.prime(self._household.persona(), toolbox, request.history)
        finally:
            self._priming.pop(request.session).set()

    async def think(
        self,
        request: Think,
        emit: Callable[[Chunk], None],
        released: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0),
    ) -> Answer:
        skills, config = self._means.skills, self._household.config()
        persona = self._household.persona()
        executor = Executor(self._means, config, request, lambda: emit(Checking()), released)
        answer = self._means.ledger.recall(request.context.device, request.key)
        if not answer and (call := route(skills, request.text, executor.dialogue, persona.name)):
            answer = await executor.run([call], call.skill.name)
        if answer:
            emit(AnswerText(route=answer.route, text=answer.text))
            return answer
        if not request.commit:
            return Answer(route=converse.ROUTE, text="")
        if not self._household.at_start.llm.is_on_this_machine:
            await released()
        if priming := self._priming.get(request.session):
            await priming.wait()  # or another of the server's slots would read it all again
        return await self._converser.answer(
            request, persona, Toolbox(skills, config), executor, emit
        )
