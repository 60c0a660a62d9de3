"""Runs one turn's actions, whether the router or the model chose them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property, partial
from itertools import filterfalse
from typing import Any

from common.config.settings import Config
from common.messages.brain import Answer, Think
from common.storage.database import CannotStore
from common.storage.home import Home
from services.brain.knowledge import web
from services.brain.knowledge.locale import find_locale
from services.brain.language.normalise import literal
from services.brain.ledger import Ledger
from services.brain.scheduling.selection import SelectingAction
from services.brain.skill import ActionCall, Cannot, ExternalAction, Result, Situation, Skill
from services.brain.understanding.dialogue import Dialogue, Proposal, confirmation_question

_DEADLINE_S = 10.0
_NOT_SAVED = "Sorry, I couldn't save that, so I haven't done it. Please tell a grown-up."
_TOO_SLOW = "Sorry, that took too long, so I stopped."
_ONE_AT_A_TIME = "I can only check one thing at a time, so ask me for the rest afterwards."


@dataclass(frozen=True)
class ExecutorDeps:
    """The long-lived objects that every turn's executor uses."""

    skills: Sequence[Skill]
    ledger: Ledger
    web: web.WebClient
    clock: Callable[[tzinfo], datetime]
    home: Home


class Executor:
    """Runs one turn's actions through the ledger, and builds the `Answer` from their results."""

    def __init__(
        self,
        deps: ExecutorDeps,
        config: Config,
        request: Think,
        on_wait: Callable[[], None] = lambda: None,
        released: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0),
    ) -> None:
        """`released` returns once the user has finished speaking. Side effects wait for it."""
        self.released = released
        self.config = config
        self.dialogue = Dialogue.model_validate(request.context.dialogue)
        self.done: list[tuple[ActionCall, Result]] = []
        self._locale = find_locale(config.home, request.context.zone)
        self._deps = deps
        self._request = request
        self._on_wait = on_wait
        self._web_until: float | None = None

    @property
    def now(self) -> datetime:
        return self._deps.clock(self._locale.zone)

    @property
    def has_findings(self) -> bool:
        """Whether the actions succeeded and returned text for the model to answer from."""
        results = [result for _, result in self.done]
        return all(one.ok for one in results) and any(one.findings for one in results)

    async def run(self, calls: Sequence[ActionCall], route: str) -> Answer:
        """Runs the calls. Call it once a turn, since a turn has one entry in the ledger."""
        request, ledger = self._request, self._deps.ledger
        act = partial(self._run_all, calls, route)
        if any(call.needs_confirmation for call in calls):
            return await self._propose(calls, route)
        if all(call.action.repeatable for call in calls):
            return await act()
        if not request.commit:
            return await ledger.dry_run(act)
        await self.released()
        try:
            if any(map(_external_action, calls)):
                return await self._run_external(calls, route)
            return await ledger.run_once(request.context.device, request.key, act)
        except CannotStore as error:
            self.done = []
            return Answer(route=route, text=_NOT_SAVED, ok=False, problem=str(error))

    async def _propose(self, calls: Sequence[ActionCall], route: str) -> Answer:
        """Asks "Shall I…?", unless a dry run shows that the action has a question of its own."""
        first = calls[0]
        if len(calls) == 1 and not first.action.repeatable and not _external_action(first):
            dry_run = self._request.model_copy(update={"commit": False})
            trial = Executor(self._deps, self.config, dry_run, self._on_wait, self.released)
            answer = await trial.run([replace(first, needs_confirmation=False)], route)
            if not answer.ok and trial.done[0][1].note is not None:
                self.done, self.dialogue = trial.done, trial.dialogue
                return answer
            if not answer.ok and isinstance(first.action, SelectingAction) and first.action.which:
                # The model's `which` matches no item, so try again without it.
                any_one = first.action.model_copy(update={"which": ""})
                return await self._propose([replace(first, action=any_one)], route)
        proposal = Proposal.of(calls, self.now.timestamp())
        self.done = []
        self.dialogue = self.dialogue.after("", None).model_copy(update={"proposal": proposal})
        return Answer(route=route, text=confirmation_question(calls), ok=False)

    async def _run_all(self, calls: Sequence[ActionCall], route: str) -> Answer:
        return self._answer([(call, await self._run_one(call)) for call in calls], route)

    async def _run_external(self, calls: Sequence[ActionCall], route: str) -> Answer:
        external = [(call, action) for call in calls if (action := _external_action(call))]
        local: list[tuple[ActionCall, Result]] = []

        async def prepare() -> Answer:
            for call in filterfalse(_external_action, calls):
                local.append((call, await self._run_one(call)))
            unsure = [(call, Result(action.no_result_text, ok=False)) for call, action in external]
            return self._answer([*unsure, *local], route)

        async def call_out() -> Answer:
            runs = [action.run(self.situation(call.skill)) for call, action in external]
            results = zip((call for call, _ in external), await asyncio.gather(*runs), strict=True)
            return self._answer([*results, *local], route)

        device, key = self._request.context.device, self._request.key
        return await self._deps.ledger.run_external_once(device, key, prepare, call_out)

    def _answer(self, done: Sequence[tuple[ActionCall, Result]], route: str) -> Answer:
        self.done, says = list(done), list[str]()
        is_asking = False  # an open question must survive the results that follow it
        for call, result in done:
            asks = not result.ok and result.note is not None
            if not is_asking and (result.ends_subject or not call.skill.keeps_subject):
                self.dialogue = self.dialogue.after(call.skill.name, result.note)
            is_external = isinstance(call.action, ExternalAction)
            if is_external and asks and is_asking:  # one yes must not seem to answer two questions
                says.insert(-1, _ONE_AT_A_TIME)
            elif result.say and not (is_external and result.say in says):
                says.append(result.say)
            is_asking |= asks
        text, (first, _) = " ".join(says), done[0]
        return Answer(
            route=route,
            action=first.name,
            args=first.action.model_dump(mode="json"),
            text=text,
            ok=all(result.ok for _, result in done),
            effects=[effect for _, result in done for effect in result.effects],
            cards=[result.card for _, result in done if result.card],
            dialogue=self.dialogue.model_dump() | {"last_answer": text},
        )

    async def _run_one(self, call: ActionCall) -> Result:
        db, writes = self._deps.ledger.db, not call.action.repeatable
        if writes:
            db.execute("SAVEPOINT action")
        try:
            async with asyncio.timeout(_DEADLINE_S):
                return await call.action.run(self.situation(call.skill))
        except (Cannot, TimeoutError) as reason:
            if writes:
                db.execute("ROLLBACK TO action")
            note = reason.note if isinstance(reason, Cannot) else None
            return Result(str(reason) or _TOO_SLOW, ok=False, note=note)

    def situation(self, skill: Skill) -> Situation:
        request = self._request
        return Situation(
            now=self.now,
            device=request.context.device,
            commit=request.commit,
            db=self._deps.ledger.db,
            config=self.config,
            locale=self._locale,
            fetch=self._fetch,
            note=self.dialogue.notes.get(skill.name, {}),
            last_answer=self._last_answer,
            delivery=request.context.delivery,
            abilities=self._abilities,
            question=request.text,
            subject=self.dialogue.subject,
            context=request.context,
            home=self._deps.home,
            is_on_air=self._is_on_air,
        )

    @cached_property
    def _abilities(self) -> list[str]:
        return [one.ability for one in self._deps.skills if one.ability and one.is_on(self.config)]

    @cached_property
    def _last_answer(self) -> str:
        """The last answer in full, even if the user interrupted it."""
        heard = self._request.history[-1].answer if self._request.history else ""
        whole = self.dialogue.last_answer
        return whole if literal(whole).startswith(literal(heard)) else heard

    async def _fetch(self, service: str, url: str, params: Mapping[str, str | float]) -> Any:
        until = await self._start_web_request(service)
        return await self._deps.web.get_json(service, url, params, until)

    async def _is_on_air(self, url: str, trusted: bool) -> bool:
        until = await self._start_web_request("the station")
        return await self._deps.web.is_on_air(url, trusted, until)

    async def _start_web_request(self, service: str) -> float:
        """Waits until the turn may use the network, and returns its requests' shared deadline."""
        if not self._request.commit:
            raise Cannot(f"I would ask {service}.")
        await self.released()
        if self._web_until is None:
            self._web_until = asyncio.get_running_loop().time() + web.DEADLINE_S
            self._on_wait()
        return self._web_until


def _external_action(call: ActionCall) -> ExternalAction | None:
    action = call.action
    return action if isinstance(action, ExternalAction) and action.is_approved else None
