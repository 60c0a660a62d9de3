"""The cards that an answer shows on the screen. They are data: the page decides how they look."""

from typing import Literal

from pydantic import BaseModel

Emotion = Literal["happy", "excited", "curious", "surprised", "sad", "puzzled"]
Sky = Literal["clear", "partly", "cloud", "fog", "rain", "snow", "storm"]


class EquationCard(BaseModel):
    """Shows a sum or a unit conversion, with its result."""

    kind: Literal["sum", "conversion"]
    asked: str
    result: str


class SpellingCard(BaseModel):
    """Shows a word letter by letter."""

    kind: Literal["spelling"] = "spelling"
    word: str


class VerseCard(BaseModel):
    """Shows a passage of the Bible."""

    kind: Literal["verse"] = "verse"
    reference: str
    text: str


class Period(BaseModel):
    """The weather for one part of a forecast, such as now or tomorrow."""

    when: str
    sky: Sky | None = None
    summary: str = ""
    high: int | None = None  # for "now", the temperature
    low: int | None = None
    chance: int | None = None  # of rain or snow, in percent


class ForecastCard(BaseModel):
    """Shows the weather forecast for a place."""

    kind: Literal["forecast"] = "forecast"
    place: str
    scale: Literal["C", "F"]
    periods: list[Period]


class Source(BaseModel):
    """A web page that an answer drew on."""

    title: str
    site: str  # a host's name, and never a link


class SourcesCard(BaseModel):
    """Shows the web pages that an answer drew on."""

    kind: Literal["sources"] = "sources"
    sources: list[Source]


class ListCard(BaseModel):
    """Shows a household list. Its items come in the `sync` frame, so they stay up to date."""

    kind: Literal["list"] = "list"
    name: str


Card = EquationCard | SpellingCard | VerseCard | ForecastCard | SourcesCard | ListCard
