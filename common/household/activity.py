"""The music or recipe steps that go on at a screen between turns. The gateway stores them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

MAX_VOLUME = 10

# A "station" is from the config, and may have any address. A "found" one must be public.
MediaKind = Literal["station", "found", "file"]


class Playing(BaseModel):
    """A track or station that is playing, as the page is told of it."""

    stamp: str  # new for each track or station
    kind: MediaKind
    title: str
    state: Literal["playing", "paused", "stopped"] = "playing"
    volume: Annotated[int, Field(ge=1, le=MAX_VOLUME)] = 7


class Media(Playing):
    """A track or station that is playing, with the details that only the server needs."""

    source: str  # a station's URL, or a path inside the music folder
    query: str = ""  # what was asked for, so that "next" can follow it
    shuffle: str = ""  # a seed for the order of the tracks

    def for_the_page(self) -> Playing:
        return Playing.model_validate(self.model_dump())


class Steps(BaseModel):
    """A set of instructions, such as a recipe, and the step that is showing."""

    title: str
    steps: list[str]
    at: int = 0


class ScreenActivity(BaseModel):
    """Everything that is going on at one screen."""

    media: Media | None = None
    steps: Steps | None = None
