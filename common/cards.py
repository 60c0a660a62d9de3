"""What an answer shows on the screen. It is all data, and the page decides how it looks."""

from typing import Literal

from pydantic import BaseModel

Emotion = Literal["happy", "excited", "curious", "surprised", "sad", "puzzled"]
Sky = Literal["clear", "partly", "cloud", "fog", "rain", "snow", "storm"]


class EquationCard(BaseModel):
    kind: Literal["sum", "conversion"]
    asked: str
    result: str


class SpellingCard(BaseModel):
    kind: Literal["spelling"] = "spelling"
    word: str


class VerseCard(BaseModel):
    kind: Literal["verse"] = "verse"
    reference: str
    text: str


class Period(BaseModel):
    when: str
    sky: Sky | None = None
    summary: str = ""
    high: int | None = None  # for "now", the temperature
    low: int | None = None
    chance: int | None = None  # of rain or snow, in percent


class ForecastCard(BaseModel):
    kind: Literal["forecast"] = "forecast"
    place: str
    scale: Literal["C", "F"]
    periods: list[Period]


class Source(BaseModel):
    title: str
    site: str  # a host's name, and never a link


class SourcesCard(BaseModel):
    kind: Literal["sources"] = "sources"
    sources: list[Source]


class ListCard(BaseModel):
    """Its items come with `sync`, so that they stay in step."""

    kind: Literal["list"] = "list"
    name: str


Card = EquationCard | SpellingCard | VerseCard | ForecastCard | SourcesCard | ListCard
