"""Skips a remark before a question, as in "My watch has stopped, what time is it?"."""

import re
from collections.abc import Callable

from services.brain.knowledge.places import find_place
from services.brain.language.days import DAY
from services.brain.language.grammar import ASKING
from services.brain.skill import Action

Match = Callable[[str], Action | None]

_LONGEST = 120  # characters of a remark
_QUESTION = re.compile(
    r"(?<= )(?:(?:can|could|would) you|tell me|give me|do (?:you|i)|should i|i need to know"
    r"|what|how|is it|will it|convert|calculate)\b"
)
# After these, the question is only quoted, or is about something in the remark.
_TAKES_IT_OVER = re.compile(
    r"\d|\b(?:say|said|translate|means?|text|ask|asked|write|sing|song|play|called|why|remind|if|when"
    r"|who|where|which|what|how|in|on|at|appointment|meeting|flight|party|birthday|show|game|due)\b"
)


def after_any_remark(match: Match) -> Match:
    """Wraps `match` to skip a leading remark that names no number, day or place."""

    def patient(request: str) -> Action | None:
        if action := match(request):
            return action
        question = _QUESTION.search(request, 0, _LONGEST)
        if not question or _TAKES_IT_OVER.search(remark := request[: question.start()]):
            return None
        action = match(request[question.start() :])
        return action if action and not DAY.search(remark) and not _names_a_place(remark) else None

    return patient


def _names_a_place(remark: str) -> bool:
    return any(
        find_place(" ".join(after.split()[:length]))
        for after in re.findall(r"\b(?:to|for|visit\w*|from) (?=(\w+(?: \w+)?))", remark)
        for length in (1, 2)
        if after.split()[0] not in ASKING
    )
