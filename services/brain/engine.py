"""Sending a question to the cheapest thing that can answer it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, tzinfo

from pydantic import ValidationError

from common.bus.requester import RequestFailed
from common.config.live import LiveConfig
from common.messages import Chunk
from common.messages.brain import Answer, AnswerText, Checking, Perform, Prime, Think
from services.brain.executor import Executor, Means
from services.brain.language.normalise import normalise
from services.brain.ledger import Ledger
from services.brain.llm.models import Models
from services.brain.llm.offer import explain_arguments
from services.brain.llm.reply import ROUTE, Reply
from services.brain.llm.tools import Toolbox
from services.brain.router import route, route_each
from services.brain.skill import Call, Skill
from services.brain.understanding.intents import Intents
from services.brain.web import Web


class Brain:
    def __init__(
        self,
        skills: Sequence[Skill],
        models: Models,
        ledger: Ledger,
        household: LiveConfig,
        clock: Callable[[tzinfo], datetime] = datetime.now,
        web: Web | None = None,
        intents: Callable[[], Awaitable[Intents | None]] = lambda: asyncio.sleep(0),
    ) -> None:
        """`intents` may still be loading, and gives None if the sentence encoder is missing."""
        self._means = Means(skills, ledger, web or Web(), clock, household.home)
        self._models = models
        self._household = household
        self._intents = intents

    async def warm_up(self) -> None:
        """Raises `LlmFailed` if this machine's model cannot be reached."""
        await self._intents()
        is_near = self._household.at_start.llm.is_on_this_machine
        await self._models.local.warm_up(self._household.persona(), is_near=is_near)

    async def prime(self, request: Prime) -> None:
        """Only the bundled server, since another may charge for it or keep no cache."""
        if self._models.next_is_bundled:
            with self._models.least_busy(request.priority) as converser:
                await converser.prime(request.session, self._household.persona(), request.history)

    def owner_of(self, request: Think) -> Call | None:
        """Only routes it. Of several orders, this is the first."""
        calls = self._route(request, self._executor(request), self._household.persona().name)
        return calls[0] if calls else None

    def _route(self, request: Think, executor: Executor, name: str) -> list[Call]:
        skills, dialogue = self._means.skills, executor.dialogue
        if dialogue.proposal:
            now = executor.now.timestamp()
            if calls := dialogue.proposal.answered(normalise(request.text, name), now, skills):
                executor.dialogue = dialogue.after("", None)
                return calls
        return route_each(
            request.text, lambda text: route(skills, text, dialogue, name, executor.situation)
        )

    def _executor(
        self,
        request: Think,
        on_wait: Callable[[], None] = lambda: None,
        released: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0),
    ) -> Executor:
        return Executor(self._means, self._household.config(), request, on_wait, released)

    async def perform(self, request: Perform) -> Answer:
        call = self._named_call(request)
        turn = Think(text="", context=request.context, key=request.key, commit=True)
        return await self._executor(turn).run([call], call.skill.name)

    def _named_call(self, request: Perform) -> Call:
        allowed = {
            f"{skill.name}.{action.verb}": (skill, action)
            for skill in self._means.skills
            for action in (*skill.touches, *(skill.owners if request.by_owner else ()))
        }
        if request.action not in allowed:
            raise RequestFailed("bad_request", f"The actions are: {', '.join(allowed)}.")
        skill, action = allowed[request.action]
        try:
            return Call(skill, action.model_validate(request.args))
        except ValidationError as error:
            raise RequestFailed("bad_request", explain_arguments(error)) from None

    async def think(
        self,
        request: Think,
        emit: Callable[[Chunk], None],
        released: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0),
    ) -> Answer:
        executor = self._executor(request, lambda: emit(Checking()), released)
        persona = self._household.persona()
        answer = await self._means.ledger.replay(request.context.device, request.key)
        if not answer and (calls := self._route(request, executor, persona.name)):
            owner = calls[0].skill.name
            if request.held and not all(call.action.repeatable for call in calls):
                # It says nothing until the question is over, which its route helps to decide.
                emit(AnswerText(route=owner, text=""))
            answer = await executor.run(calls, owner)
        if answer and not executor.has_findings:
            emit(AnswerText(route=answer.route, text=answer.text))
            return answer
        if not request.commit:
            return Answer(route=ROUTE, text="")
        if not self._household.at_start.llm.is_on_this_machine:
            await released()
        toolbox = Toolbox(self._means.skills, executor.config, await self._intents())
        reply = Reply(request, persona, toolbox, executor, emit)
        if answer:
            reply.take(answer)
        with self._models.least_busy(request.priority) as converser:
            return await converser.answer(reply)
