"""Which skill, if any, owns a question."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from services.brain.dialogue import Dialogue
from services.brain.language.normalise import literal, normalise
from services.brain.skill import Action, Call, Skill

log = logging.getLogger(__name__)


def route(skills: Sequence[Skill], question: str, dialogue: Dialogue, name: str) -> Call | None:
    """`name` is what the assistant is called."""
    forms = {False: normalise(question, name), True: literal(question)}
    tries: list[tuple[Skill, Callable[[], Action | None]]] = [
        (skill, partial(skill.match, forms[skill.literal])) for skill in skills if skill.match
    ]
    tries += [
        (skill, partial(skill.follow_up, forms[skill.literal], dialogue.notes[skill.name]))
        for skill in skills
        if skill.follow_up and skill.name == dialogue.subject
    ]
    for skill, attempt in tries:
        try:
            if action := attempt():
                return Call(skill, action)
        except Exception as error:  # one skill's fault must not cost the others their questions
            # Only its kind is logged, since its message may quote the question.
            log.error(
                "a skill's match failed",
                extra={"skill": skill.name, "reason": type(error).__name__},
            )
    return None
