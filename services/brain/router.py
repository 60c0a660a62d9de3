"""Finds the skill, if any, that handles a question."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from services.brain.language.compound_requests import split_requests
from services.brain.language.normalise import as_said, literal, normalise
from services.brain.skill import Action, ActionCall, Situation, Skill, SpokenRequest
from services.brain.understanding.dialogue import Dialogue

log = logging.getLogger(__name__)


def route_each(question: str, route_one: Callable[[str], ActionCall | None]) -> list[ActionCall]:
    """Returns a call for each request in the question if all match, or else for the whole."""
    whole = route_one(question)
    if not whole or whole.skill.joins:
        parts = split_requests(question)
        calls = [call for call in map(route_one, parts) if call and call.skill.joins]
        if parts and len(calls) == len(parts):
            return calls
    return [whole] if whole else []


def route(
    skills: Sequence[Skill],
    question: str,
    dialogue: Dialogue,
    name: str,
    situation: Callable[[Skill], Situation],
) -> ActionCall | None:
    """Returns the first skill's call that matches. `name` is the assistant's name."""
    forms = {False: normalise(question, name), True: literal(question)}
    words = as_said(question, name)

    def heard(skill: Skill) -> SpokenRequest:
        note = dialogue.notes[skill.name] if skill.name == dialogue.subject else {}
        return SpokenRequest(forms[False], words, situation(skill), note)

    for skill, attempt in _match_attempts(skills, forms, dialogue, heard):
        try:
            if action := attempt():
                return ActionCall(skill, action)
        except Exception as error:  # one broken skill must not stop the others
            # Only its kind is logged, since its message may quote the question.
            log.error(
                "a skill's match failed",
                extra={"skill": skill.name, "reason": type(error).__name__},
            )
    return None


def _match_attempts(
    skills: Sequence[Skill],
    forms: Mapping[bool, str],
    dialogue: Dialogue,
    heard: Callable[[Skill], SpokenRequest],
) -> Iterator[tuple[Skill, Callable[[], Action | None]]]:
    for skill in skills:
        if skill.hear:
            yield skill, partial(skill.hear, heard(skill))
        if skill.match:
            yield skill, partial(skill.match, forms[skill.literal])
    for skill in skills:
        if skill.follow_up and skill.name == dialogue.subject:
            yield skill, partial(skill.follow_up, forms[skill.literal], dialogue.notes[skill.name])
    for skill in skills:
        if skill.last_resort:
            yield skill, partial(skill.last_resort, heard(skill))
