"""Loads skills from other installed packages, through entry points."""

import logging
import re
from collections.abc import Sequence
from importlib.metadata import entry_points

from services.brain.skill import Skill

log = logging.getLogger(__name__)

GROUP = "inglenook.skills"


def with_installed(built_in: Sequence[Skill]) -> list[Skill]:
    """Returns the built-in skills and then the plug-ins, so that `safety` stays first."""
    skills = list(built_in)
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        try:
            skills.append(_checked(point.load(), skills))
        except Exception:  # someone else's code, which must not keep the brain from starting
            log.exception(f"The skill {point.name} ({point.value}) is left out.")
    return skills


def _checked(skill: object, others: Sequence[Skill]) -> Skill:
    if not isinstance(skill, Skill):
        raise TypeError("The entry point must name a Skill.")
    if skill.name in ("llm", *(other.name for other in others)):
        raise ValueError(f"There is already a skill called {skill.name}.")
    for name in (skill.name, *(action.verb for action in skill.tools)):
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,29}", name):
            raise ValueError(f"Write {name!r} in lower-case letters, digits and underscores.")
    for action in skill.tools:
        action.model_json_schema()  # a fault here would otherwise fail every open question
    return skill
