"""Finds what to play: one of the owner's stations, a local track, or a directory station."""

import asyncio
import re
import secrets
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from common.household.activity import Media, MediaKind
from services.brain.knowledge.music_folder import find_tracks, title_of
from services.brain.knowledge.web import fetch_as
from services.brain.language.stems import stems
from services.brain.skill import Cannot, Situation

_MAX_TRIED = 3
_AROUND = re.compile(
    r"(?i)^(?:(?:me|us|some|the|a|my|our|songs?|album|track|music|something|anything|by|from"
    r"|called|station|radio station)(?: |$))+|(?:(?:^| )(?:on the radio|radio station|station|music"
    r"|songs|tunes|playlist|album))+$"
)
_SERVICE = "the radio directory"
_LIMIT = 10
_LONGEST_NAME = 60
_PARAMS = {"hidebroken": "true", "order": "clickcount", "reverse": "true", "limit": str(_LIMIT)}


class Station(NamedTuple):
    """A radio station and the address of its stream."""

    name: str
    url: str


class _Listing(BaseModel):
    name: str = ""
    url: str = ""
    url_resolved: str = ""
    hls: int = 0


async def search_stations(query: str, situation: Situation) -> list[Station]:
    """Searches by name, or else by genre, and returns the most played first."""
    url = f"{situation.config.online.radio_url}/json/stations/search"
    for field in ("name", "tag"):
        params = {field: query.lower(), **_PARAMS}
        listings = await fetch_as(list[_Listing], situation, _SERVICE, url, params)
        if playable := [one for one in listings[:_LIMIT] if not one.hls]:
            return [Station(_shortened(one.name), one.url_resolved or one.url) for one in playable]
    return []


def _shortened(name: str) -> str:
    return textwrap.shorten(name, _LONGEST_NAME, placeholder="") or "a station"


async def find_media(asked: str, situation: Situation) -> Media:
    config, query = situation.config, _AROUND.sub("", asked.strip()).strip()
    wants_radio = bool(re.search(r"(?i)\b(?:radio|station|fm)\b", asked))
    stations = [Station(*one) for one in config.media.stations.items()]
    is_anything = query.lower() in ("", "radio")
    if named := [one for one in stations if not is_anything and _is_called(one.name, query)]:
        exact = [one for one in named if stems(one.name) == stems(query)]
        return await _first_on_air((exact or named)[:1], "station", "", situation)
    if config.media.folder and not (wants_radio and is_anything):
        words = "" if is_anything else re.sub(r"(?i) by ", " ", query)
        shuffle = secrets.token_hex(4) if is_anything else ""
        if tracks := await _tracks(words, shuffle, situation):
            return _track(tracks[0], words, shuffle)
    if is_anything and stations:
        return await _first_on_air(stations, "station", "", situation)
    if is_anything:
        can_search = config.online.radio
        raise Cannot(
            "Say the name of a station." if can_search else "There's nothing set up to play."
        )
    found = await search_stations(query, situation) if config.online.radio else []
    if config.online.radio and not found and query.lower().endswith(" radio"):
        found = await search_stations(query := query[: -len(" radio")], situation)
    if not found:
        raise Cannot(f"I can't find {query}.")
    return await _first_on_air(found, "found", query, situation)


async def adjacent_media(media: Media, step: int, situation: Situation) -> Media | None:
    """Returns the next or previous track or station, or None after the last track."""
    if media.kind == "file":
        tracks = await _tracks(media.query, media.shuffle, situation)
        at = max(tracks.index(media.source) + step, 0) if media.source in tracks else 0
        return _track(tracks[at], media.query, media.shuffle) if at < len(tracks) else None
    stations = [Station(*one) for one in situation.config.media.stations.items()]
    if media.kind == "found":
        is_on = situation.config.online.radio
        stations = await search_stations(media.query, situation) if is_on else []
    ordered = stations[::step]
    at = next((at for at, one in enumerate(ordered) if one.url == media.source), -1)
    if not (others := [*ordered[at + 1 :], *ordered[: max(at, 0)]]):
        raise Cannot("There's no other station.")
    return await _first_on_air(others, media.kind, media.query, situation)


def _is_called(name: str, query: str) -> bool:
    wanted = set(stems(query))
    return bool(wanted) and (wanted - {"radio"} or wanted) <= set(stems(name))


async def _tracks(query: str, shuffle: str, situation: Situation) -> list[str]:
    folder = situation.home.resolve(situation.config.media.folder)
    is_there = await asyncio.to_thread(folder.is_dir)
    if not (situation.config.media.folder and is_there):
        raise Cannot("I can't open the music folder. A grown-up can check its setting.")
    return await asyncio.to_thread(find_tracks, folder, query, shuffle)


def _track(path: str, query: str, shuffle: str) -> Media:
    return _media("file", title_of(path), path, query).model_copy(update={"shuffle": shuffle})


async def _first_on_air(
    stations: Sequence[Station], kind: MediaKind, query: str, situation: Situation
) -> Media:
    for station in stations[:_MAX_TRIED]:
        if await situation.is_on_air(station.url, kind == "station"):
            return _media(kind, station.name, station.url, query)
    raise Cannot(f"Sorry, I can't get {stations[0].name} just now.")


def _media(kind: MediaKind, title: str, source: str, query: str) -> Media:
    return Media(stamp=secrets.token_hex(4), kind=kind, title=title, source=source, query=query)
