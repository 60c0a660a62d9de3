"""The IANA time zones, and the countries that they lie in."""

import zoneinfo
from functools import cache
from importlib.resources import files


def find_zone(name: str) -> str | None:
    """The IANA spelling of a zone's name, whatever its letter case."""
    return zone_names().get(name.lower().replace(" ", "_"))


@cache
def zone_names() -> dict[str, str]:
    return {zone.lower(): zone for zone in zoneinfo.available_timezones()}


@cache
def zone_countries() -> dict[str, str]:
    """Each zone's two-letter country code."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {zone: country for country, _, zone, *_ in rows}
