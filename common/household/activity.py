"""What goes on at one screen between its turns. The brain decides it, and the gateway keeps it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

MAX_VOLUME = 10

# A station of the owner's is trusted with any address, and one that was found is not.
MediaKind = Literal["station", "found", "file"]


class Playing(BaseModel):
    """All that a page is told of it."""

    stamp: str  # new for each track or station
    kind: MediaKind
    title: str
    state: Literal["playing", "paused", "stopped"] = "playing"
    volume: Annotated[int, Field(ge=1, le=MAX_VOLUME)] = 7


class Media(Playing):
    source: str  # a station's URL, or a path inside the music folder
    query: str = ""  # what was asked for, so that "next" can follow it
    shuffle: str = ""  # a seed for the order of the tracks

    def for_the_page(self) -> Playing:
        return Playing.model_validate(self.model_dump())


class Steps(BaseModel):
    title: str
    steps: list[str]
    at: int = 0


class ScreenActivity(BaseModel):
    media: Media | None = None
    steps: Steps | None = None
