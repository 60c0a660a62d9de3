"""Holds what the brain remembers between turns, including an open "Shall I…?"."""

import re
from collections.abc import Sequence
from inspect import cleandoc
from typing import Any

from pydantic import BaseModel

from common.lang.en.durations import duration_words
from services.brain.asking import ANSWER_WITHIN_S, NO, YES, Decline
from services.brain.lang import read_table
from services.brain.language.wording import listed, with_values
from services.brain.skill import ActionCall, ExternalAction, Note, Skill

_OPTIONAL = re.compile(r"\[([^]]*)\]")


class Proposal(BaseModel):
    """The calls that await confirmation, each as a tool name and its arguments."""

    calls: list[tuple[str, dict[str, Any]]]
    at: float

    @classmethod
    def of(cls, calls: Sequence[ActionCall], now: float) -> "Proposal":
        return cls(calls=[(one.tool, one.action.model_dump(mode="json")) for one in calls], at=now)

    def answered(self, request: str, now: float, skills: Sequence[Skill]) -> list[ActionCall]:
        """Returns the calls to run if the normalised `request` is a yes or a no."""
        tools = {skill.tool_name(kind): (skill, kind) for skill in skills for kind in skill.tools}
        if now - self.at > ANSWER_WITHIN_S or any(name not in tools for name, _ in self.calls):
            return []
        calls = [
            ActionCall(tools[name][0], tools[name][1].model_validate(one))
            for name, one in self.calls
        ]
        if NO.fullmatch(request):
            return [ActionCall(calls[0].skill, Decline())]
        return calls if YES.fullmatch(request) else []


class Dialogue(BaseModel):
    """The skills' state within one conversation. The gateway stores it between turns."""

    subject: str = ""  # the skill that may be followed up
    notes: dict[str, dict[str, Any]] = {}
    last_answer: str = ""  # in full; the history has only what was played
    proposal: Proposal | None = None  # open until the subject changes

    def after(self, subject: str, note: Note | None) -> "Dialogue":
        if note is None:
            return self.model_copy(update={"subject": "", "proposal": None})
        notes = self.notes | {subject: note}
        return self.model_copy(update={"subject": subject, "notes": notes, "proposal": None})


def confirmation_question(calls: Sequence[ActionCall]) -> str:
    return f"Shall I {listed([_in_words(call) for call in calls])}?"


def _in_words(call: ActionCall) -> str:
    action = call.action
    if isinstance(action, ExternalAction):
        return action.words
    if not (template := read_table("proposals").get(call.tool)):
        description = cleandoc(action.__doc__ or call.tool).partition(".")[0]
        return with_values(description[0].lower() + description[1:], action.given)
    values = {name: _value(name, one) for name, one in action.model_dump().items()}

    def if_given(part: re.Match[str]) -> str:
        return part[1] if all(values[name] for name in re.findall(r"{(\w+)}", part[1])) else ""

    return _OPTIONAL.sub(if_given, template).format_map(values).rstrip(".!?")


def _value(name: str, value: Any) -> str:
    if value in (None, "", ()):
        return ""
    if name == "seconds" and value > 0:
        return duration_words(value)
    if name == "when" and re.match(r"\d|noon|midday|midnight", value):
        return f"at {value}"
    return listed(value) if isinstance(value, tuple) else str(value)
