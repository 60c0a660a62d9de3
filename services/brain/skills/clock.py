"""The clock skill tells the time and date, here or elsewhere, and counts down to them."""

import calendar
import math
import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from common.lang.en.durations import duration_parts
from services.brain.knowledge.holidays import find_holiday
from services.brain.knowledge.places import CLOCK_NAMES, LONGEST_NAME, find_place
from services.brain.language.days import DAY, MONTHS, WEEKDAYS, find_day
from services.brain.language.durations import extract_durations
from services.brain.language.grammar import ASKING, is_made_of, sentences, take, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.place_names import split_place
from services.brain.language.times import read_when
from services.brain.language.wording import clock_time, counted, listed, month_and_day, sentence
from services.brain.scheduling.occurrence import first_occurrence
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_PARTS_OF_DAY = {5: "night", 12: "morning", 17: "afternoon", 21: "evening", 24: "night"}  # by end
_SECONDS = {"hour": 3_600, "minute": 60, "second": 1}
_EARLIEST_MORNING = 6
_YEARS_ON = {"last": -1, "this": 0, "next": 1}

Place = Annotated[str, Field(max_length=LONGEST_NAME, description="Empty for home")]
Day = Annotated[str, Field(max_length=100, description="As in: tomorrow, Easter, 2027-07-04")]


class Time(Action):
    """Say the time."""

    verb = "time"
    repeatable = True
    place: Place = ""
    minutes_ahead: Annotated[int, Field(ge=0, le=1_000_000)] = 0

    async def run(self, situation: Situation) -> Result:
        now, lead, where = _time_in(self.place, situation)
        then = (now.astimezone(UTC) + timedelta(minutes=self.minutes_ahead)).astimezone(now.tzinfo)
        other_day = f" on {then:%A}" if then.date() != situation.now.date() else ""
        it_is = "It will be" if self.minutes_ahead else "It's"
        said = f"{lead}{it_is} {clock_time(then)}{other_day}{where}."
        return Result(said, note={"asked": "time"})


class Date(Action):
    """Say a day's date and weekday."""

    verb = "date"
    repeatable = True
    day: Day = "today"
    place: Place = ""

    async def run(self, situation: Situation) -> Result:
        now, lead, where = _time_in(self.place, situation)
        day, today = find_day(self.day, now.date(), situation.locale.country), now.date()
        phrase, full = normalise(self.day), f"{_day(day)}, {day.year}"
        verb, holiday = "was" if day < today else "is", find_holiday(phrase)
        if holiday and not _COUNTS.search(phrase):
            said = f"{holiday.name} {verb} {'today,' if day == today else 'on'} {full}"
            return Result(f"{said}. {holiday.caveat}".strip(), note={"asked": "date"})
        near = {-1: "Yesterday was", 0: "It's", 1: "Tomorrow is"}.get((day - today).days)
        said = f"{near or ('That was' if day < today else 'That will be')} {full}"
        return Result(f"{lead}{said}{where}.", note={"asked": "date"})


class Weekday(Action):
    """Says today's weekday and date."""

    verb = "weekday"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"It's {_day(situation.now)}.", note={"asked": "date"})


class DateAndTime(Action):
    """Says the time and the date."""

    verb = "date_and_time"
    repeatable = True
    place: Place = ""

    async def run(self, situation: Situation) -> Result:
        now, lead, where = _time_in(self.place, situation)
        return Result(f"{lead}It's {clock_time(now)} on {_day(now)}{where}.")


class DaysUntil(Action):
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
        when = f"is {span} away" if day > today else f"was {span} ago"
        return Result(
            sentence(f"{name} {'is today' if day == today else when}"), note={"asked": "until"}
        )


class UntilTime(Action):
    """Says how long it is until a time of day."""

    verb = "until_time"
    repeatable = True
    when: str
    unit: str = ""

    async def run(self, situation: Situation) -> Result:
        if not (when := read_when(self.when)):
            raise Cannot("I don't know which time you mean.")
        now, when = situation.now, replace(when, hour=0, half="24") if when.hour is None else when
        due = first_occurrence(when, now, situation.locale.country, _EARLIEST_MORNING)
        left = (due.instant or due.wall.replace(tzinfo=now.tzinfo).timestamp()) - now.timestamp()
        seconds = math.ceil(left) if self.unit == "second" else 60 * math.ceil(left / 60)
        size = _SECONDS.get(self.unit)
        whole, rest = divmod(seconds, size) if size else (0, seconds)
        parts = [(whole, self.unit), *duration_parts(rest)]
        span = listed([counted(count, unit) for count, unit in parts if count])
        other_day = f" on {_day(due.wall)}" if due.wall.date() != now.date() else ""
        return Result(f"It's {span} until {clock_time(due.wall)}{other_day}.")


class PartOfDay(Action):
    """Says whether it is morning, afternoon, evening or night."""

    verb = "part_of_day"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        part = next(name for end, name in _PARTS_OF_DAY.items() if situation.now.hour < end)
        return Result(f"It's {part}. The time is {clock_time(situation.now)}.")


class DaysIn(Action):
    """Of a month, or else of a year."""

    verb = "length"
    repeatable = True
    month: str = ""
    year: str = ""

    async def run(self, situation: Situation) -> Result:
        now = situation.now
        year = int(self.year) if self.year.isdecimal() else now.year + _YEARS_ON.get(self.year, 0)
        if not self.month:
            kind = "366 days, so it's" if calendar.isleap(year) else "365 days, so it's not"
            return Result(f"The year {year} has {kind} a leap year.")
        month = MONTHS.index(self.month) + 1 if self.month in MONTHS else now.month
        name, days = calendar.month_name[month], calendar.monthrange(year, month)[1]
        if self.month == "february" and not self.year:
            return Result("February has 28 days, or 29 in a leap year.")
        return Result(f"{name} has {days} days{f' in {year}' if month == 2 else ''}.")


class BeforeOrAfter(Action):
    """Says which weekday or month comes before or after another."""

    verb = "neighbour"
    repeatable = True
    name: str
    way: str

    async def run(self, situation: Situation) -> Result:
        names = MONTHS if self.name in MONTHS else WEEKDAYS
        other = names[(names.index(self.name) + (1 if self.way == "after" else -1)) % len(names)]
        return Result(f"{other.title()} comes {self.way} {self.name.title()}.")


def _day(day: date) -> str:
    return f"{day:%A}, {month_and_day(day)}"


def _time_in(name: str, situation: Situation) -> tuple[datetime, str, str]:
    """Returns the time in a place, and the words to say before and after it."""
    if name.lower() in ("", "home", "here"):
        return situation.now, "", ""
    if not (place := find_place(name, situation.locale.country)):
        raise Cannot(f"I don't know where {name.title()} is. Try a big city near it.")
    first, *others = (situation.now.astimezone(ZoneInfo(zone)) for zone in place.zones)
    if all(other.utcoffset() == first.utcoffset() for other in others):
        return first, "", f" in {place.name}"
    lead = sentence(f"{place.name} has more than one time zone")
    return first, f"{lead} ", f" in {place.chief_city}"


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
    r"^is \w+ a weekday$",
    # The family's plans.
    r"\b(?:a da(?:te|y)|(?:my|our) (?:calend[ae]r|time|date|day)|time to|going on|happen)\b",
    r"\b(?:when (?:i|we|you|do)|(?:am|do|will|did) i|i have(?! the)|have on(?! your))\b",
    r"\b(?:(?:is|are) there|any(?! idea)|remind me (?:to|about|at|on|in))\b",
    r"^what (?:is (?:up|on)|about)\b|\b(?:about|like)$|\bhow (?:was|is (?!the (?:time|date)))",
    r"\bdo you say\b|\btime ?zone (?:in|of|for|is)\b",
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
_LATER = re.compile(r"\bin (\d{1,6}) minutes(?: time| from now)?\b")
_WEEKDAY, _MONTH = "|".join(WEEKDAYS), "|".join(MONTHS)
_IS_IT = re.compile(
    r"(?:is|was|will) (?:it (?:be )?)?(?:(?:still|already|nearly|almost|past|after) )?"
    r"(?P<claim>.{1,80}?)(?: yet| already| now| right now)?"
)
_KIND_OF_DAY = re.compile(
    rf"\b(?:be )?(?:on )?(?:an? |the )?(?:{_WEEKDAY}|weekend|weekday|school day)"
    rf"(?: (?:or (?:a )?)?(?:{_WEEKDAY}))*\b"
)
_PART_OF_DAY = re.compile(
    r"(?:(?:the |or )*(?:morning|afternoon|evening|night|day|[ap]m)(?: ?time)? ?)+"
)
_YEAR = r"(?P<year>[12]\d{3}|this|next|last)(?: year)?"
_LENGTH = re.compile(
    r"how many days (?:(?:are|is|there|in|does|has|will|be|the month of) )+"
    rf"(?:(?P<month>{_MONTH}|this month) ?(?:in |of )?)?(?:{_YEAR})?(?: have| got)?"
)
_LEAP = re.compile(rf"(?:is|was) (?:it|{_YEAR}) a leap year(?: this year)?")
_REST_OF_THE_YEAR = re.compile(r"(?:left (?:in|of)|(?:until|till) the end of) (?:the|this) year$")
_NEIGHBOUR = re.compile(
    r"(?:what|which)(?: is the)?(?: day| month)?(?: is| comes| that comes)? (?P<way>after|before)"
    rf" (?P<name>{_WEEKDAY}|{_MONTH})"
)
_UNTIL = re.compile(
    r"(?:(?:.* )?how (?:many (?:more )?(?P<unit>day|week|sleep|night|hour|minute|second)s?"
    r"|long(?! is (?!it))"
    r"|much (?:longer|time)|far(?: off)?|soon)|days|countdown)"
    r"(?: (?:is|are|it|there|left|more|to go|has|have|been|do|we|i|ago|away|will|be|remain))*?"
    r" (?P<way>until|till?|to|before|since|is(?! it | there | left )|was) (?:it is )?"
    r"(?P<day>.+?)(?: away| from now)?"
)


def match(request: str) -> Action | None:
    request = _REST_OF_THE_YEAR.sub("until december 31st", request)
    if action := _calendar_fact(request) or _yes_or_no(request):
        return action
    if found := _UNTIL.fullmatch(request):
        return _countdown(found)
    if "time" in request and re.search(r"\b(?:hour|minute)", request):
        text, lengths = extract_durations(request)  # "§0" stands for the first duration
        request = text.replace("§0", f"{lengths[0] // 60} minutes") if "in §0" in text else request
    later, rest = take(_LATER, request.replace("after another", "after"))
    day, rest = take(DAY, re.sub(r"\bnext (week|month)$", r"in a \1", rest))
    if day == "today" and (other := take(DAY, rest))[0]:
        day, rest = other
    if not (day or _KEYWORD.search(rest)):
        return None
    if _SOMETHING_ELSE.search(request.replace("in a day", "")):
        return None
    if not (found_place := _split_place(rest)):
        return None
    place, rest = found_place
    if _ASKS_THE_TIME.search(rest):
        return _time(rest, place, later) if day in ("", "today") else None
    return None if later or "time" in rest.split() else _date(rest, day, place)


def _calendar_fact(request: str) -> Action | None:
    if found := _NEIGHBOUR.fullmatch(request):
        return BeforeOrAfter(name=found["name"], way=found["way"])
    if found := _LENGTH.fullmatch(request) or _LEAP.fullmatch(request):
        return DaysIn(**found.groupdict(""))
    return None


def _yes_or_no(request: str) -> Action | None:
    """Matches a question such as "Is it Friday?", which is answered with the fact itself."""
    if not (found := _IS_IT.fullmatch(request)):
        return None
    claim = found["claim"]
    kind, day = take(_KIND_OF_DAY, claim)
    if kind and day in ("", "today"):
        return Weekday() if request.startswith("is ") else None
    if kind and DAY.fullmatch(day):
        return Date(day=_in_tense(day, past=request.startswith("was ")))
    if not request.startswith(("is it ", "is today ", "is tomorrow ")):
        return None
    if claim in MONTHS:
        return Date()
    if _PART_OF_DAY.fullmatch(claim):
        return PartOfDay()
    day = re.sub(r"^(?:today|tomorrow) | (?:today|tomorrow)$", "", claim)
    if DAY.fullmatch(day) and find_holiday(day):
        return DaysUntil(day=day)
    when = read_when(claim)
    if not when or when.hour is None or when.day or claim.startswith(("at ", "for ", "in ", "on ")):
        return None
    # "Is it 7?" may be a guess in a game.
    return Time() if not when.is_bare or (request.endswith(" yet") and len(claim) < 3) else None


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
        return DateAndTime(place=place)
    return Time(place=place, minutes_ahead=int(later.split()[1]) if later else 0)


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
    day, unit = re.sub(r"^(?:the|this) weekend$", "saturday", found["day"]), found["unit"] or ""
    if unit in _SECONDS or not DAY.fullmatch(day):
        return _until_time(day, unit) if found["way"] in ("until", "til", "till", "to") else None
    units: dict[str, Literal["week", "sleep"]] = {"week": "week", "sleep": "sleep"}
    day = _in_tense(day, past=found["way"] in ("since", "was"))
    return DaysUntil(day=day, unit=units.get(unit, "day"))


def _until_time(phrase: str, unit: str) -> Action | None:
    when = read_when(phrase)
    if not when or when.repeat or (when.hour is None and not DAY.fullmatch(phrase)):
        return None
    is_a_year_or_an_age = when.is_bare and not re.fullmatch(r"(?:1[0-2]|\d)(?: \d\d)?", phrase)
    return None if is_a_year_or_an_age else UntilTime(when=phrase, unit=unit)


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
    return DaysUntil(day=rest) if note["asked"] == "until" else Date(day=rest)


SKILL = Skill(
    "clock", after_any_remark(match), (Time, Date, DaysUntil), "tell the time and date", follow_up
)
