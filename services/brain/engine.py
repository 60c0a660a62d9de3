"""The brain's entry point, which sends a question to a skill or to the language model."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, tzinfo

from pydantic import ValidationError

from common.bus.requester import RequestFailed
from common.config.live import LiveConfig
from common.messages import Chunk
from common.messages.brain import Answer, AnswerText, Checking, Perform, Prime, Think
from services.brain.executor import Executor, ExecutorDeps
from services.brain.knowledge.web import WebClient
from services.brain.language.normalise import normalise
from services.brain.ledger import Ledger
from services.brain.llm.backend import LlmPool
from services.brain.llm.call_checker import explain_arguments
from services.brain.llm.reply_writer import ROUTE, ReplyWriter
from services.brain.llm.tools import Toolbox
from services.brain.router import SkillRouter
from services.brain.skill import ActionCall, Skill
from services.brain.understanding.intents import IntentClassifier


class Brain:
    """Answers questions (`think`) and runs card actions (`perform`)."""

    def __init__(
        self,
        skills: Sequence[Skill],
        llms: LlmPool,
        ledger: Ledger,
        live_config: LiveConfig,
        clock: Callable[[tzinfo], datetime] = datetime.now,
        web: WebClient | None = None,
        intents: Callable[[], Awaitable[IntentClassifier | None]] = lambda: asyncio.sleep(0),
    ) -> None:
        """`intents` waits for the classifier, and gives None if the encoder is missing."""
        self._deps = ExecutorDeps(skills, ledger, web or WebClient(), clock, live_config.home)
        self._llms = llms
        self._live_config = live_config
        self._intents = intents

    async def warm_up(self) -> None:
        """Loads the classifier and the local model. Raises `LlmFailed` if that is unreachable."""
        await self._intents()
        is_local = self._live_config.at_start.llm.is_on_this_machine
        await self._llms.local.warm_up(self._live_config.persona(), is_local=is_local)

    async def prime(self, request: Prime) -> None:
        """Has the bundled server cache the history. Another server might charge for that."""
        if self._llms.next_is_bundled:
            with self._llms.least_busy(request.priority) as backend:
                await backend.prime(request.session, self._live_config.persona(), request.history)

    def owner_of(self, request: Think) -> ActionCall | None:
        """Returns the first call that the question is routed to, without running it."""
        executor = Executor(self._deps, self._live_config.config(), request)
        calls = self._route(request, executor, self._live_config.persona().name)
        return calls[0] if calls else None

    def _route(self, request: Think, executor: Executor, name: str) -> list[ActionCall]:
        skills, dialogue = self._deps.skills, executor.dialogue
        if dialogue.proposal:
            now = executor.now.timestamp()
            if calls := dialogue.proposal.answered(normalise(request.text, name), now, skills):
                executor.dialogue = dialogue.after("", None)
                return calls
        return SkillRouter(skills, dialogue, name, executor.situation).route(request.text)

    async def perform(self, request: Perform) -> Answer:
        self._live_config.reload()
        call = self._named_call(request)
        turn = Think(text="", context=request.context, key=request.key, commit=True)
        executor = Executor(self._deps, self._live_config.config(), turn)
        return await executor.run([call], call.skill.name)

    def _named_call(self, request: Perform) -> ActionCall:
        allowed = {
            f"{skill.name}.{action.verb}": (skill, action)
            for skill in self._deps.skills
            for action in (*skill.touches, *(skill.owner_actions if request.by_owner else ()))
        }
        if request.action not in allowed:
            raise RequestFailed("bad_request", f"The actions are: {', '.join(allowed)}.")
        skill, action = allowed[request.action]
        try:
            return ActionCall(skill, action.model_validate(request.args))
        except ValidationError as error:
            raise RequestFailed("bad_request", explain_arguments(error)) from None

    async def think(
        self,
        request: Think,
        emit: Callable[[Chunk], None],
        released: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0),
    ) -> Answer:
        """Answers from the ledger if this is a retry, else from a skill, else from the model."""
        self._live_config.reload()  # a question may come sooner after an edit than the watcher
        config, persona = self._live_config.config(), self._live_config.persona()
        executor = Executor(self._deps, config, request, lambda: emit(Checking()), released)
        answer = await self._deps.ledger.replay(request.context.device, request.key)
        if not answer and (calls := self._route(request, executor, persona.name)):
            owner = calls[0].skill.name
            if request.held and not all(call.action.repeatable for call in calls):
                # Send the route early: it helps the gateway decide if the question is over.
                emit(AnswerText(route=owner, text=""))
            answer = await executor.run(calls, owner)
        if answer and not executor.has_findings:
            emit(AnswerText(route=answer.route, text=answer.text))
            return answer
        if not request.commit:
            return Answer(route=ROUTE, text="")
        if not self._live_config.at_start.llm.is_on_this_machine:
            await released()
        toolbox = Toolbox(self._deps.skills, executor.config, await self._intents())
        reply = ReplyWriter(request, persona, toolbox, executor, emit)
        if answer:
            reply.say_action_result(answer)
        with self._llms.least_busy(request.priority) as backend:
            return await backend.answer(reply)
