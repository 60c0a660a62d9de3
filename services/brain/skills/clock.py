"""The time and date, here or elsewhere, and how long it is until a day."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from services.brain.knowledge.holidays import find_holiday
from services.brain.knowledge.places import CLOCK_NAMES, LONGEST_NAME, find_place
from services.brain.language.days import DAY, WEEKDAYS, find_day
from services.brain.language.grammar import ASKING, is_made_of, sentences, take, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.whereabouts import split_place
from services.brain.language.wording import clock_time, counted, month_and_day, sentence
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

Place = Annotated[str, Field(max_length=LONGEST_NAME, description="Empty for home")]
Day = Annotated[str, Field(max_length=100, description="As in: tomorrow, Easter, 2027-07-04")]


class Time(Action):
    """Say the time."""

    verb = "time"
    repeatable = True
    place: Place = ""
    minutes_ahead: Annotated[int, Field(ge=0, le=1_000_000)] = 0

    async def run(self, situation: Situation) -> Result:
        now, lead, where = _there(self.place, situation)
        then = (now.astimezone(UTC) + timedelta(minutes=self.minutes_ahead)).astimezone(now.tzinfo)
        other_day = f" on {then:%A}" if then.date() != situation.now.date() else ""
        it_is = "It will be" if self.minutes_ahead else "It's"
        return Result(
            f"{lead}{it_is} {clock_time(then)}{other_day}{where}.", note={"asked": "time"}
        )


class Date(Action):
    """Say a day's date and weekday."""

    verb = "date"
    repeatable = True
    day: Day = "today"
    place: Place = ""

    async def run(self, situation: Situation) -> Result:
        now, lead, where = _there(self.place, situation)
        day, today = find_day(self.day, now.date(), situation.locale.country), now.date()
        phrase, full = normalise(self.day), f"{day:%A}, {month_and_day(day)}, {day.year}"
        verb, holiday = "was" if day < today else "is", find_holiday(phrase)
        if holiday and not _COUNTS.search(phrase):
            said = f"{holiday.name} {verb} {'today,' if day == today else 'on'} {full}"
            return Result(f"{said}. {holiday.caveat}".strip(), note={"asked": "date"})
        near = {-1: "Yesterday was", 0: "It's", 1: "Tomorrow is"}.get((day - today).days)
        said = f"{near or ('That was' if day < today else 'That will be')} {full}"
        return Result(f"{lead}{said}{where}.", note={"asked": "date"})


class Weekday(Action):
    verb = "weekday"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"It's {_day(situation.now)}.", note={"asked": "date"})


class Both(Action):
    verb = "date_and_time"
    repeatable = True
    place: Place = ""

    async def run(self, situation: Situation) -> Result:
        now, lead, where = _there(self.place, situation)
        return Result(f"{lead}It's {clock_time(now)} on {_day(now)}{where}.")


class Until(Action):
    """Count the days until, or since, a date or holiday."""

    verb = "until"
    repeatable = True
    day: Day
    unit: Literal["day", "week", "sleep"] = "day"

    async def run(self, situation: Situation) -> Result:
        today, phrase = situation.now.date(), normalise(self.day)
        day = find_day(self.day, today, situation.locale.country)
        holiday = None if _COUNTS.search(phrase) else find_holiday(phrase)
        name = holiday.name if holiday else f"{month_and_day(day)}, {day.year},"
        weeks, days = divmod(abs((day - today).days), 7)
        span = counted(7 * weeks + days, "sleep" if self.unit == "sleep" else "day")
        if self.unit == "week" and weeks:
            span = counted(weeks, "week") + (f" and {counted(days, 'day')}" if days else "")
        when = (
            f"is {span} away" if day > today else f"was {span} ago" if day < today else "is today"
        )
        return Result(sentence(f"{name} {when}"), note={"asked": "until"})


def _day(day: date) -> str:
    return f"{day:%A}, {month_and_day(day)}"


def _there(name: str, situation: Situation) -> tuple[datetime, str, str]:
    """The time in a place, with what to say of the place before and after it."""
    if name.lower() in ("", "home", "here"):
        return situation.now, "", ""
    if not (place := find_place(name, situation.locale.country)):
        raise Cannot(f"I don't know where {name.title()} is. Try a big city near it.")
    first, *others = (situation.now.astimezone(ZoneInfo(zone)) for zone in place.zones)
    if all(other.utcoffset() == first.utcoffset() for other in others):
        return first, "", f" in {place.name}"
    return (
        first,
        sentence(f"{place.name} has more than one time zone") + " ",
        f" in {place.chief_city}",
    )


_COUNTS = re.compile(r"\b(?:ago|from|after|before)\b")
_WORDS = ASKING | words("""
    according accurate actual approximately around as at calendar calender clock come comes correct
    current currently date day early fall falls full got here hour in its land lands late local
    minute moment month number numeric numerical official on our over precise precisely present real
    right s says set showing so standard time today watch week weekday when where with year
""")
_KEYWORD = re.compile(r"\b(?:time|clock|hour|late|early|date|day|weekday|month|year)\b")
_ZONE = re.compile(
    rf"\b(?:(?:in|on|for|at) )?(?:the )?(?P<name>(?:{CLOCK_NAMES})(?: standard| daylight)?"
    r"(?: time ?zone| time| zone)?)\b"
)
_ZONE_OF = re.compile(r"(?<=\w)(?: standard| daylight)? (?:time ?zone|zone)\b| standard time\b")
_TIME_OF = re.compile(r"(?:what is (?:the )?(?:current )?|current )([a-z ]{3,30}) time(?: now)?")
_LATER = re.compile(r"\bin (\d{1,4}|an?|1/2 an?) (hour|minute)s?(?: time| from now)?\b")
_ASKS_THE_TIME = sentences(
    r"\b(?:what|which) (?:(?:the|current|exact) )*(?:time(?: of (?:the )?day)?|hour(?: and \w+)?)"
    r" (?:(?:right )?now )?(?:is(?:$| (?:it|right|now|showing|there|here|on the|the clock))"
    r"|it (?:is|\w+ be)|\w+ it be|are we|(?:do )?(?:you|we) have|have (?:you|we)|does the)\b",
    r"\b(?:the|current|exact|correct|local|present|right|precise) (?:time|hour$)\b"
    r"(?! (?:to|for (?:a|that|this|you)|of (?:the )?(?:year|month)))",
    r"^(?:what |tell(?: me)? |say |check |i need |give me )?"
    r"time(?: check| now| right now| is it| is what| it is)?$",
    r"\bhow (?:late|early) (?:is it|it is)\b|\bwhat the (?:clock|time) (?:is|says)\b",
    r"\b(?:says?|is|showing) on the clock$|\bthe clock (?:says?|read|show)$",
    r"\b(?:date|day) and (?:the )?time\b|\btime and (?:the )?(?:date|day)\b",
)
_ASKS_THE_DATE = sentences(
    r"\b(?:what|which) (?:(?:is|the|exact|current) )*(?:date|day|weekday|month|year)\b",
    r"\b(?:the|current|exact|correct|full|calendar) (?:date|weekday|day|month|year)\b",
    r"^(?:(?:tell|give) me |i need |say |check )?date(?: check| info\w*| is what)?$",
)
_SOMETHING_ELSE = sentences(
    # A definition, and an answer to the model's own question.
    r"(?:^| )what is (?:an? )?(?:time|day|month|year|weekday)$",
    r"^(?:the |what )?(?:day|month|year|weekday)$",
    # The family's plans.
    r"\b(?:a da(?:te|y)|(?:my|our) (?:calend[ae]r|time|date|day)|time to|going on|happen)\b",
    r"\b(?:when (?:i|we|you|do)|(?:am|do|will|did) i|i have(?! the)|have on(?! your))\b",
    r"\b(?:(?:is|are) there|any(?! idea)|remind me (?:to|about|at|on|in))\b",
    r"^what (?:is (?:up|on)|about)\b|\b(?:about|like)$|\bhow (?:was|is (?!the (?:time|date)))",
    r"\bdo you say\b|\btime ?zone (?:in|of|for|is)\b",
)
_IS_IT_A_WEEKDAY = re.compile(rf"is (?:it|today)(?: a)?(?: (?:or )?(?:{'|'.join(WEEKDAYS)}))+")
_IS_IT_TIME = re.compile(
    r"is it (?:past |after |nearly )?(?:noon|midnight|\d\d?(?::\d\d)? (?:[ap]m|o'clock))(?: yet)?"
)
_UNTIL = re.compile(
    r"(?:(?:.* )?how (?:many (?:more )?(?P<unit>day|week|sleep|night)s?|long(?! is (?!it))"
    r"|much (?:longer|time)|far(?: off)?|soon)|days|countdown)"
    r"(?: (?:is|are|it|there|left|more|to go|has|have|been|do|we|i|ago|away|will|be|remain))*?"
    r" (?P<way>until|till?|to|before|since|is|was) (?:it is )?(?P<day>.+?)(?: away| from now)?"
)


def match(request: str) -> Action | None:
    if _IS_IT_A_WEEKDAY.fullmatch(request.removesuffix(" today")):
        return Weekday()
    if _IS_IT_TIME.fullmatch(request):
        return Time()
    if found := _UNTIL.fullmatch(request):
        return _countdown(found)
    later, rest = take(_LATER, request.replace("after another", "after"))
    day, rest = take(DAY, re.sub(r"\bnext (week|month)$", r"in a \1", rest))
    if day == "today" and (other := take(DAY, rest))[0]:
        day, rest = other
    if not (day or _KEYWORD.search(rest)) or _SOMETHING_ELSE.search(
        request.replace("in a day", "")
    ):
        return None
    if not (found_place := _split_place(rest)):
        return None
    place, rest = found_place
    if _ASKS_THE_TIME.search(rest):
        return _time(rest, place, later) if day in ("", "today") else None
    return None if later or "time" in rest.split() else _date(rest, day, place)


def _split_place(text: str) -> tuple[str, str] | None:
    text = text.replace(" on your watch", "")
    zone, rest = _ZONE.search(text), take(_ZONE, text)[1]
    if zone and is_made_of(rest, _WORDS):
        took_the_only_time = "time" in zone["name"].split() and "time" not in rest.split()
        return zone["name"], f"{rest} the time" if took_the_only_time else rest
    named = _TIME_OF.fullmatch(text)
    if named and not is_made_of(named[1], _WORDS) and find_place(named[1]):
        return named[1], "the time"
    return split_place(_ZONE_OF.sub("", text), _WORDS, known_only=False)


def _time(rest: str, place: str, later: str) -> Action:
    if re.search(r"\b(?:date|day)\b", re.sub("time of (?:the )?day", "", rest)):
        return Both(place=place)
    if not (ahead := _LATER.fullmatch(later)):
        return Time(place=place)
    count = 0.5 if "/" in ahead[1] else int(ahead[1]) if ahead[1].isdecimal() else 1
    return Time(place=place, minutes_ahead=round(count * (60 if ahead[2] == "hour" else 1)))


def _date(rest: str, day: str, place: str) -> Action | None:
    said = set(rest.split())
    if day in ("", "today") and _ASKS_THE_DATE.search(rest):
        if said & {"when", "was", "were"}:
            return None
        return Date(place=place) if place or said & {"date", "month", "year"} else Weekday()
    if not day or day == "9/11":
        return None
    # "What is tomorrow?" asks for a date. "What is Easter?" and "What year was July 4th?" do not.
    is_counted = re.search(r"today|tomorrow|yesterday|\b(?:day|week|month|year)s?\b", day)
    if is_counted and not find_holiday(day):
        asks = said & {"what", "when", "date", "day", "weekday", "calendar", "calender"}
    else:
        asks = set() if "year" in said else said & {"when", "date", "day", "weekday"}
    return Date(day=_in_tense(day, past=bool(said & {"was", "did"})), place=place) if asks else None


def _countdown(found: re.Match[str]) -> Action | None:
    if not DAY.fullmatch(found["day"]):
        return None
    units: dict[str, Literal["week", "sleep"]] = {"week": "week", "sleep": "sleep"}
    day = _in_tense(found["day"], past=found["way"] in ("since", "was"))
    return Until(day=day, unit=units.get(found["unit"], "day"))


def _in_tense(day: str, *, past: bool) -> str:
    earlier = f"last {day}"
    return earlier if past and DAY.fullmatch(earlier) else day


def follow_up(request: str, note: Note) -> Action | None:
    rest = re.sub(r"^(?:what|how) about |^until ", "", request)
    if note["asked"] == "time":
        place = rest.removeprefix("in ")
        return Time(place=place) if place != request and find_place(place) else None
    if not DAY.fullmatch(rest):
        return None
    return Until(day=rest) if note["asked"] == "until" else Date(day=rest)


SKILL = Skill(
    "clock", after_any_remark(match), (Time, Date, Until), "tell the time and date", follow_up
)
