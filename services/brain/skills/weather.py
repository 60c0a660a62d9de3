"""The weather skill gives forecasts from Open-Meteo, once `online.weather` is on."""

import re
from typing import Annotated

from pydantic import Field

from services.brain.knowledge import open_meteo
from services.brain.knowledge.outlook import PART_OF_DAY, SPAN, Outlook, outlooks, part_with
from services.brain.knowledge.places import find_place
from services.brain.language.days import DAY
from services.brain.language.grammar import ASKING, sentences, take, unwrap, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.place_names import split_place
from services.brain.language.weather_wording import Topic, describe, describe_now, forecast_card
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_LONGEST = 100
_OFF = (
    "Weather is turned off. A grown-up can turn it on by setting online.weather to true in the "
    "config file."
)
_NO_HOME = (
    "I don't know where home is. Name a town, or ask a grown-up to set home.place in the config "
    "file."
)
_NO_WARNINGS = "I don't get weather warnings, so ask a grown-up about those."
_KNOWN_NOW = ("weather", "rain", "snow", "wind", "humidity")


class Forecast(Action):
    """Say the weather."""

    verb = "forecast"
    repeatable = True
    place: Annotated[str, Field(max_length=_LONGEST, description="Empty for home")] = ""
    day: Annotated[
        str, Field(max_length=_LONGEST, description="As in: now, tomorrow, Friday night, this week")
    ] = "now"
    topic: Topic = "weather"

    async def run(self, situation: Situation) -> Result:
        if not situation.config.online.weather:
            raise Cannot(_OFF)
        named = "" if self.place.lower() in ("home", "here") else self.place
        if not (name := named or situation.config.home.place):
            raise Cannot(_NO_HOME)
        when, units = normalise(self.day) or "now", situation.locale.units
        spot, label = await open_meteo.locate(name, situation)
        data = await open_meteo.forecast(spot, situation, hourly=bool(PART_OF_DAY.search(when)))
        if when == "now" and self.topic in _KNOWN_NOW:
            days = [
                Outlook("now", code=data.current.weather_code, high=data.current.temperature_2m)
            ]
            said = describe_now(data.current, self.topic, label, units)
        else:
            days = outlooks(data, "today" if when == "now" else when, situation.locale.country)
            said = describe(days, self.topic, label, units)
        if self.topic == "warnings":
            said = f"{_NO_WARNINGS} {said}"
        return Result(said, note=self.model_dump(), card=forecast_card(days, label, units))


_TOPICS: dict[Topic, str] = {
    "warnings": (
        "tornado(?:es|s)?|hurricanes?|(?:weather|storm|flood|smog|heat)"
        " (?:alert|warning|advisor|watch)\\w*"
    ),
    "coat": "(?:rain)?coat|jacket|sweater|jumper|gloves|scarf|shorts|wear|dress|bundle",
    "uv": "uv|sun ?screen|sun cream",
    "sunrise": "sunrise|sun (?:rise|come up)",
    "sunset": "sunset|sun (?:set|go down)|get dark",
    "snow": "snow(?:ing|y|fall)?|blizzard",
    "rain": "rain(?:ing|y|fall)?|umbrella|showers|precipitation|drizzl\\w+|wet|wellies",
    "wind": "wind[sy]?|breezy",
    "humidity": "humid(?:ity)?|muggy",
    "weather": (
        "weather|forecasts?|meteorological|climate|conditions|temp(?:erature)?s?|degrees|hot|cold"
        "|warm|cool|chilly|freez(?:e|ing)|frost|sunny|cloudy|foggy|fog|(?:thunder)?storm[sy]?|hail"
        "|highs?|lows?|(?:nice|like|how is it|doing|feel|look(?:ing)?|good|bad)"
        " (?:day|out|outside|outdoors)"
        "|sun (?:out|shining)"
    ),
}
_TOPIC_OF = {topic: re.compile(rf"\b(?:{said})\b") for topic, said in _TOPICS.items()}
_WEATHER_WORDS = re.compile(rf"\b(?:{'|'.join(_TOPICS.values())})\b")
_WORDS = ASKING | words("""
    above alert all anticipate anticipated anything area around at atmospheric average bad below
    bring calling calls carry celsius chance chances city clear cloud clouds coming continue current
    currently daily data day decent doing dry due during enough expect expected expecting
    experiencing extended fahrenheit feel feels full future general good grab having headed heavy
    here highest hit hold holding home hourly in inches index its kind later latest level likely
    live local locally looks lowest many max maximum min minimum moment mostly much my near news
    next nice on or our outdoors outlook outside over overall pack percent percentage planned
    pleasant possibility predicted prediction predictions pretty probability put reach record region
    remain reports rest right s says severe shall shaping should situation so sort speed start stay
    still stop store sun suppose supposed take than time today too town turn type under upcoming
    very way when where with
""")
_NAMES_IT = re.compile(r"\b(?:weather|forecasts?|meteorological)\b")
# Without the word "weather", a day or a place, a request needs one of these shapes.
_ASKS = sentences(
    r"\b(?:is|will|would) (?:it|there)\b|\bare there\b|\b(?:if|whether|how \w+) it (?:is|will)\b",
    r"\b(?:chances?|probability|possibility|expect\w*|outside|outdoors)\b",
    r"\b(?:do|will|should|would) (?:i|we) (?:need|wear|bring|take|carry|pack|grab|put|get|dress)\b",
    r"\b(?:the|current) (?:\w+ )?(?:temp|humid|wind|uv|high|low|conditions|climate"
    r"|sun(?:rise|set))",
    r"^(?:temperature|humidity|uv index)$|^is the sun (?:out|shining)",
    r"\b(?:when|what time) (?:is|does|will) (?:the )?(?:next )?(?:sun|rain|snow|time)",
)
_SOMETHING_ELSE = sentences(
    # A definition, a remark, and the thermostat.
    r"^what (?:is|are) (?:an? \w+|weather|climate|temperature|humidity|rain|snow|wind|uv)$",
    r"\bhow do(?:es)? (?!the (?:weather|forecast) look|it (?:look|feel))|\bof the sun\b",
    r"^(?:it|this|that|the weather) is (?!.*\bwhat\b)|\b(?:i|do you) like\b|\bare you\b",
    r"\bi am (?:so |too |very )?(?:hot|cold|warm|wet)\b|\bremind me to\b|\bin here\b",
    r"\b(?:take|put|get|hold|turn) the temp|\btemp\w* (?:up|to \w+$)",
)
# What it is wanted for, or compared with, changes nothing in the answer.
_BESIDE_THE_POINT = sentences(
    r"\b(?:over|above|below|under|reach|hit|than|to) \d+(?= degrees|$)",
    r"(?:(?<=good)|(?<=enough)|(?<=nice)|(?<=ok)|(?<=okay)) (?:for|to)"
    r"(?: (?!in\b|at\b)[a-z]+){1,5}",
    r"(?:(?<=hot)|(?<=cold)|(?<=warm)|(?<=wet)) 1\b",
)
_HOUR = re.compile(r"\b(?:at|around) (\d\d?)(?::\d\d)? ([ap])m\b")
_PAST = re.compile(r"\b(?:record|average)\b")
_AHEAD = re.compile(r"\b(?:will|going|forecast|expect|later|chance|high|low|need|should|suppose)")


def match(request: str) -> Action | None:
    if not _WEATHER_WORDS.search(request) or _SOMETHING_ELSE.search(request):
        return None
    topic = next(topic for topic, said in _TOPIC_OF.items() if said.search(request))
    when, rest = _split_when(request)
    is_named = bool(_NAMES_IT.search(request))
    place = _place(_BESIDE_THE_POINT.sub("", rest), is_named=is_named, topic=topic)
    if place is None or not (is_named or when or place or _ASKS.search(request)):
        return None
    if not _WEATHER_WORDS.search(rest) and not is_named:  # it was part of a day's name
        return None
    day = "yesterday" if _PAST.search(rest) else when or _implied_time(request)
    return Forecast(place=place, day=day, topic=topic)


def _place(text: str, *, is_named: bool, topic: Topic) -> str | None:
    """Returns the place, "" for home, or None if there are unknown words that are no place."""
    vocabulary = _WORDS | set(" ".join(_WEATHER_WORDS.findall(text)).split())
    is_surely_weather = is_named or topic in ("rain", "snow")
    if found := split_place(text, vocabulary, known_only=not is_surely_weather):
        # "The temperature for turkey" is a matter for the oven.
        is_located = f"in {found[0]}" in text.replace("the ", "")
        return found[0] if is_surely_weather or is_located or not found[0] else None
    name = unwrap(text, vocabulary)
    return name if is_named and find_place(name) else None


def _split_when(request: str) -> tuple[str, str]:
    day, rest = take(DAY, _HOUR.sub(_part_of_day, request))
    if not day and (span := take(SPAN, rest))[0]:
        return span
    part, rest = take(PART_OF_DAY, rest)
    return f"{day} {part}".strip(), rest


def _part_of_day(time: re.Match[str]) -> str:
    return part_with(int(time[1]) % 12 + (12 if time[2] == "p" else 0))


def _implied_time(request: str) -> str:
    if re.search(r"\b(?:was|were|did) (?:it|the)\b", request):
        return "yesterday"
    if re.search(r"\b(?:when|next)\b", request) and "sun" not in request:
        return "this week"
    is_now = re.search(r"\b(?:now|current)", request) or not _AHEAD.search(request)
    return "now" if is_now else "today"


def follow_up(request: str, note: Note) -> Action | None:
    lead, rest = take(re.compile(r"^(?:what|how) about "), request)
    when, rest = _split_when(rest)
    rest = re.sub(r"^(?:on|for)\b ?| (?:on|for)$", "", rest)
    place = rest.removeprefix("in ")
    if place and not ((lead or place != rest) and find_place(place)):
        return None
    if not when and not place:
        return None
    return Forecast(place=place or note["place"], day=when or note["day"], topic=note["topic"])


SKILL = Skill(
    "weather",
    after_any_remark(match),
    (Forecast,),
    "give the weather forecast",
    follow_up,
    is_on=lambda config: config.online.weather,
)
