"""Runs one turn's actions, whether the router or the model asked for them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property, partial
from typing import Any

from common.config.settings import Config
from common.messages.brain import Answer, Think
from common.storage.database import CannotStore
from common.storage.home import Home
from services.brain import web
from services.brain.choosing import OnChosen
from services.brain.consent import Proposal, question_for
from services.brain.dialogue import Dialogue
from services.brain.language.normalise import literal
from services.brain.ledger import Ledger
from services.brain.locale import find_locale
from services.brain.skill import Call, Cannot, OutsideAction, Result, Situation, Skill, Unclear

_DEADLINE_S = 10.0
_NOT_SAVED = "Sorry, I couldn't save that, so I haven't done it. Please tell a grown-up."
_ONE_AT_A_TIME = "I can only check one thing at a time, so ask me for the rest afterwards."


@dataclass(frozen=True)
class Means:
    """What every turn's executor shares."""

    skills: Sequence[Skill]
    ledger: Ledger
    web: web.Web
    clock: Callable[[tzinfo], datetime]
    home: Home


class Executor:
    def __init__(
        self,
        means: Means,
        config: Config,
        request: Think,
        on_wait: Callable[[], None],
        released: Callable[[], Awaitable[object]],
    ) -> None:
        """`released` returns once the question is known to be over, and may have effects."""
        self.released = released
        self.config = config
        self.dialogue = Dialogue.model_validate(request.context.dialogue)
        self.done: list[tuple[Call, Result]] = []
        self._locale = find_locale(config.home, request.context.zone)
        self._means = means
        self._request = request
        self._on_wait = on_wait
        self._web_until: float | None = None

    @property
    def now(self) -> datetime:
        return self._means.clock(self._locale.zone)

    @property
    def has_findings(self) -> bool:
        """Whether the model has something to answer from."""
        results = [result for _, result in self.done]
        return all(one.ok for one in results) and not all(one.final for one in results)

    async def run(self, calls: Sequence[Call], route: str) -> Answer:
        """A turn has one entry in the ledger, so this is called once a turn."""
        request, ledger = self._request, self._means.ledger
        act = partial(self._run_all, calls, route)
        if any(call.needs_a_yes for call in calls):
            return await self._propose(calls, route)
        if all(call.action.repeatable for call in calls):
            return await act()
        if not request.commit:
            return await ledger.rehearse(act)
        await self.released()
        try:
            if any(map(_going_out, calls)):
                return await self._run_outside(calls, route)
            return await ledger.once(request.context.device, request.key, act)
        except CannotStore as error:
            self.done = []
            return Answer(route=route, text=_NOT_SAVED, ok=False, problem=str(error))

    async def _propose(self, calls: Sequence[Call], route: str) -> Answer:
        """Asks first. A call that has a question of its own asks that instead."""
        first = calls[0]
        if len(calls) == 1 and not first.action.repeatable and not _going_out(first):
            dry_run = self._request.model_copy(update={"commit": False})
            trial = Executor(self._means, self.config, dry_run, self._on_wait, self.released)
            answer = await trial.run([replace(first, needs_a_yes=False)], route)
            if not answer.ok and trial.done[0][1].note is not None:
                self.done, self.dialogue = trial.done, trial.dialogue
                return answer
            if not answer.ok and isinstance(first.action, OnChosen) and first.action.which:
                # The model's words fit none of them.
                any_one = first.action.model_copy(update={"which": ""})
                return await self._propose([replace(first, action=any_one)], route)
        proposal = Proposal.of(calls, self.now.timestamp())
        self.done = []
        self.dialogue = self.dialogue.after("", None).model_copy(update={"proposal": proposal})
        return Answer(route=route, text=question_for(calls), ok=False)

    async def _run_all(self, calls: Sequence[Call], route: str) -> Answer:
        return self._answer([(call, await self._run_one(call)) for call in calls], route)

    async def _run_outside(self, calls: Sequence[Call], route: str) -> Answer:
        going = [(call, action) for call in calls if (action := _going_out(call))]
        own: list[tuple[Call, Result]] = []

        async def prepare() -> Answer:
            own.extend(
                [(call, await self._run_one(call)) for call in calls if not _going_out(call)]
            )
            doubts = [(call, Result(action.unsure, ok=False)) for call, action in going]
            return self._answer([*doubts, *own], route)

        async def go() -> Answer:
            runs = [action.run(self.situation(call.skill)) for call, action in going]
            came = zip((call for call, _ in going), await asyncio.gather(*runs), strict=True)
            return self._answer([*came, *own], route)

        device, key = self._request.context.device, self._request.key
        return await self._means.ledger.once_outside(device, key, prepare, go)

    def _answer(self, done: Sequence[tuple[Call, Result]], route: str) -> Answer:
        self.done, says = list(done), list[str]()
        is_asking = False  # a question must still be open when a later call has been answered
        for call, result in done:
            asks = not result.ok and result.note is not None
            if not is_asking and (result.ends_subject or not call.skill.aside):
                self.dialogue = self.dialogue.after(call.skill.name, result.note)
            is_outside = isinstance(call.action, OutsideAction)
            if is_outside and asks and is_asking:  # one yes must not seem to answer two questions
                says.insert(-1, _ONE_AT_A_TIME)
            elif result.say and not (is_outside and result.say in says):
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

    async def _run_one(self, call: Call) -> Result:
        db, writes = self._means.ledger.db, not call.action.repeatable
        if writes:
            db.execute("SAVEPOINT action")
        try:
            async with asyncio.timeout(_DEADLINE_S):
                return await call.action.run(self.situation(call.skill))
        except (Cannot, TimeoutError) as reason:
            if writes:
                db.execute("ROLLBACK TO action")
            said = str(reason) or "Sorry, that took too long, so I stopped."
            return Result(said, ok=False, note=reason.note if isinstance(reason, Unclear) else None)

    def situation(self, skill: Skill) -> Situation:
        request = self._request
        return Situation(
            now=self.now,
            device=request.context.device,
            commit=request.commit,
            db=self._means.ledger.db,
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
            home=self._means.home,
            tune=self._tune,
        )

    @cached_property
    def _abilities(self) -> list[str]:
        return [one.ability for one in self._means.skills if one.ability and one.is_on(self.config)]

    @cached_property
    def _last_answer(self) -> str:
        """The whole of it, also if the tap that asks for it again has cut it short."""
        heard = self._request.history[-1].answer if self._request.history else ""
        whole = self.dialogue.last_answer
        return whole if literal(whole).startswith(literal(heard)) else heard

    async def _fetch(self, service: str, url: str, params: Mapping[str, str | float]) -> Any:
        return await self._means.web.get_json(service, url, params, await self._go_out(service))

    async def _tune(self, url: str, *, trusted: bool) -> bool:
        return await self._means.web.is_on_air(url, trusted, await self._go_out("the station"))

    async def _go_out(self, service: str) -> float:
        """Returns the deadline that the turn's outside requests share."""
        if not self._request.commit:
            raise Cannot(f"I would ask {service}.")
        await self.released()
        if self._web_until is None:
            self._web_until = asyncio.get_running_loop().time() + web.DEADLINE_S
            self._on_wait()
        return self._web_until


def _going_out(call: Call) -> OutsideAction | None:
    return call.action if isinstance(call.action, OutsideAction) and call.action.goes_out else None
