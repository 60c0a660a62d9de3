"""The time, date and weekday at home."""

import re
from datetime import datetime

from services.brain.skill import Action, Result, Situation, Skill, sentences


class Time(Action):
    verb = "time"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"It's {_time(situation.now)}.")


class Date(Action):
    verb = "date"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"It's {_day(situation.now)}, {situation.now.year}.")


class Weekday(Action):
    verb = "weekday"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"It's {_day(situation.now)}.")


class Both(Action):
    verb = "date_and_time"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"It's {_time(situation.now)} on {_day(situation.now)}.")


def _time(now: datetime) -> str:
    return f"{now.hour % 12 or 12}:{now:%M} {'AM' if now.hour < 12 else 'PM'}"


def _day(now: datetime) -> str:
    ending = "th" if 10 < now.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(now.day % 10, "th")
    return f"{now:%A}, {now:%B} {now.day}{ending}"


_PART = r"(?:time(?: of day)?|date|weekday|day(?: of (?:the )?(?:week|month))?|month|year)"
_WHAT = rf"{_PART}(?:(?: and)?(?: the)? {_PART}){{0,3}}"
_THE = r"(?:(?:the|todays|today|current|exact|correct|right|full|local) ){0,3}"
_NOW = (
    r"(?: (?:right now|now|today|(?:for|of) today|currently|exactly|at the moment|here|again)){0,3}"
)
_ASK = (
    r"(?:(?:tell|give|show|remind) (?:me|us)(?: of)?|tell|say|check|share|mind telling me"
    r"|(?:do you|i (?:want|need|would like) to) know|i (?:need|want)"
    r"|let (?:me|us) know|do you have|have you(?: got)?) "
)
_QUESTION = sentences(
    rf"(?:{_ASK})?(?:what is |what )?{_THE}{_WHAT}(?: is| is it)?{_NOW}",
    rf"(?:{_ASK})?(?:what|which) {_WHAT} (?:is it|it is|is today|today is|is this){_NOW}",
    rf"(?:what|which) {_WHAT} (?:do you have|have you got|are we (?:in|on)){_NOW}",
    rf"{_THE}(?:{_WHAT} )?is what(?: {_WHAT})?{_NOW}",
    rf"(?:{_ASK})?what (?:is today|today is)",
)
# "What is time?" asks for a definition, and a bare "month" may answer the model's own question.
_SOMETHING_ELSE = sentences(
    r"(?:.* )?what is (?:time|day|month|year|weekday)",
    r"(?:the |what )?(?:day|month|year|weekday)",
)


def match(request: str) -> Action | None:
    if not _QUESTION.fullmatch(request) or _SOMETHING_ELSE.fullmatch(request):
        return None
    parts = re.findall(rf"\b{_PART}\b", request)
    others = [part for part in parts if not part.startswith("time")]
    if len(others) < len(parts):
        return Both() if others else Time()
    if others and all(part == "day" or "week" in part for part in others):
        return Weekday()
    return Date()


SKILL = Skill("clock", match)
