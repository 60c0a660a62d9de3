"""Finds the skills, if any, that handle the requests in a question."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from services.brain.language.normalise import as_said, literal, normalise
from services.brain.skill import Action, ActionCall, Situation, Skill, SpokenRequest
from services.brain.understanding.dialogue import Dialogue

log = logging.getLogger(__name__)

MAX_REQUESTS = 5

_JOINT = re.compile(
    r"(?i)(?:[,.]? (?:and|then)(?: then| also| please)?|\.|,(?= an? )) "
    r"(?=(?:set|start|add|put|cancel|stop|pause|resume|remove|delete|take|tick|read)\b"
    r"|(?:an?|another) (?:(?!and )\S+ ){0,4}(?:timer|alarm)\b)"
)
_SUBJECT = re.compile(r"(?i)\b(?:timers?|alarms?|list)\b")


@dataclass(frozen=True)
class SkillRouter:
    """Tries one turn's question on each skill in order."""

    skills: Sequence[Skill]
    dialogue: Dialogue
    name: str  # the assistant's
    situation: Callable[[Skill], Situation]

    def route(self, question: str) -> list[ActionCall]:
        """Returns a call for each request in the question if all match, or else for the whole."""
        whole = self._first_match(question)
        if not whole or whole.skill.joins:
            parts = _split_requests(question)
            calls = [call for call in map(self._first_match, parts) if call and call.skill.joins]
            if parts and len(calls) == len(parts):
                return calls
        return [whole] if whole else []

    def _first_match(self, question: str) -> ActionCall | None:
        for skill, attempt in self._attempts(question):
            try:
                if action := attempt():
                    return ActionCall(skill, action)
            except Exception as error:  # one broken skill must not stop the others
                # Only its kind is logged, since its message may quote the question.
                details = {"skill": skill.name, "reason": type(error).__name__}
                log.error("a skill's match failed", extra=details)
        return None

    def _attempts(self, question: str) -> Iterator[tuple[Skill, Callable[[], Action | None]]]:
        forms = {False: normalise(question, self.name), True: literal(question)}
        words = as_said(question, self.name)
        subject, notes = self.dialogue.subject, self.dialogue.notes

        def heard(skill: Skill) -> SpokenRequest:
            note = notes[subject] if skill.name == subject else {}
            return SpokenRequest(forms[False], words, self.situation(skill), note)

        for skill in self.skills:
            if skill.hear:
                yield skill, partial(skill.hear, heard(skill))
            if skill.match:
                yield skill, partial(skill.match, forms[skill.literal])
        for skill in self.skills:
            if skill.follow_up and skill.name == subject:
                yield skill, partial(skill.follow_up, forms[skill.literal], notes[subject])
        for skill in self.skills:
            if skill.last_resort:
                yield skill, partial(skill.last_resort, heard(skill))


def _split_requests(question: str) -> list[str]:
    """Splits "set a timer and add milk to the list", if each part names a timer, alarm or list."""
    parts = _JOINT.split(question)
    if not (1 < len(parts) <= MAX_REQUESTS and all(map(_SUBJECT.search, parts))):
        return []
    return list({normalise(part): part for part in parts}.values())  # one said twice is meant once
