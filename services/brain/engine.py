"""Routing a question to the cheapest thing that can answer it."""

from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from functools import partial
from zoneinfo import ZoneInfo

import tzlocal

from common.config import HomeSection, find_zone
from common.database import CannotStore
from common.messages import Answer, AnswerText, Think
from services.brain import converse
from services.brain.converse import Converser
from services.brain.ledger import Ledger
from services.brain.normalise import normalise
from services.brain.skill import Action, Situation, Skill

_NOT_SAVED = "Sorry, I couldn't save that, so I haven't done it. Please tell a grown-up."


class Brain:
    def __init__(
        self,
        skills: Sequence[Skill],
        converser: Converser,
        ledger: Ledger,
        household: Callable[[], HomeSection],
        clock: Callable[[tzinfo], datetime] = datetime.now,
    ) -> None:
        self._skills = skills
        self._converser = converser
        self._ledger = ledger
        self._household = household
        self._clock = clock

    async def think(self, request: Think, on_text: Callable[[AnswerText], None]) -> Answer:
        answer = self._ledger.recall(request.context.device, request.key)
        if answer := answer or await self._ask_skills(request):
            on_text(AnswerText(route=answer.route, text=answer.text))
            return answer
        if not request.commit:
            return Answer(route=converse.ROUTE, text="")
        return await self._converser.answer(
            request.text,
            request.history,
            lambda text: on_text(AnswerText(route=converse.ROUTE, text=text)),
            request.said,
        )

    async def _ask_skills(self, request: Think) -> Answer | None:
        plain = normalise(request.text)
        for skill in self._skills:
            if action := skill.match(plain):
                return await self._execute(skill, action, request)
        return None

    async def _execute(self, skill: Skill, action: Action, request: Think) -> Answer:
        act = partial(self._run, skill, action, request)
        if action.repeatable:
            return await act()
        if not request.commit:
            return await self._ledger.rehearse(act)
        try:
            return await self._ledger.once(request.context.device, request.key, act)
        except CannotStore as error:
            return Answer(route=skill.name, text=_NOT_SAVED, problem=str(error))

    async def _run(self, skill: Skill, action: Action, request: Think) -> Answer:
        now = self._clock(self._zone(request.context.zone))
        situation = Situation(now, request.context.device, request.commit, self._ledger.db)
        result = await action.run(situation)
        return Answer(
            route=skill.name,
            action=f"{skill.name}.{action.verb}",
            args=action.model_dump(mode="json"),
            text=result.say,
            effects=list(result.effects),
            problem=None if result.ok else result.say,
        )

    def _zone(self, device_zone: str | None) -> tzinfo:
        """The household's zone if it is set, else the device's, else this machine's."""
        name = self._household().zone or find_zone(device_zone or "")
        return ZoneInfo(name) if name else tzlocal.get_localzone()
