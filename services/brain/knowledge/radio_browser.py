"""Finding stations in the Radio Browser directory."""

import textwrap
from typing import NamedTuple

from pydantic import BaseModel

from services.brain.knowledge.web import fetch_as
from services.brain.skill import Situation

_SERVICE = "the radio directory"
_MOST = 10
_LONGEST_NAME = 60
_USUAL = {"hidebroken": "true", "order": "clickcount", "reverse": "true", "limit": str(_MOST)}


class Station(NamedTuple):
    name: str
    url: str


class _Listing(BaseModel):
    name: str = ""
    url: str = ""
    url_resolved: str = ""
    hls: int = 0


async def search_stations(query: str, situation: Situation) -> list[Station]:
    """By name, or else by genre. The most played come first."""
    url = f"{situation.config.online.radio_url}/json/stations/search"
    for field in ("name", "tag"):
        params = {field: query.lower(), **_USUAL}
        listings = await fetch_as(list[_Listing], situation, _SERVICE, url, params)
        if playable := [one for one in listings[:_MOST] if not one.hls]:
            return [Station(_shortened(one.name), one.url_resolved or one.url) for one in playable]
    return []


def _shortened(name: str) -> str:
    return textwrap.shorten(name, _LONGEST_NAME, placeholder="") or "a station"
