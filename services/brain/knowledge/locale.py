"""Works out the household's time zone, country, units and emergency number."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from common.config.settings import HomeSection
from common.household.local_time import zone_in_use
from common.household.time_zones import zone_countries

Units = Literal["us", "uk", "metric"]

_UNITS: dict[str, Units] = {"": "us", "US": "us", "PR": "us", "GB": "uk"}
_EUROPE = (
    "AT BE BG CH CY CZ DE DK EE ES FI FR GR HR HU IE IS IT LT LU LV MT NL NO PL PT RO SE SI SK"
)
_EMERGENCY_NUMBERS = {
    **dict.fromkeys(("US", "CA", "MX", "PR", "PH"), "911"),
    **dict.fromkeys((*_EUROPE.split(), "IN"), "112"),
    **{"GB": "999", "AU": "000", "NZ": "111"},
}


@dataclass(frozen=True)
class Locale:
    """The settings that depend on where the household lives."""

    zone: tzinfo
    country: str  # a two-letter code, or empty if it is not known
    units: Units
    emergency_number: str  # empty if it is not known


def find_locale(home: HomeSection, device_zone: str | None) -> Locale:
    zone = zone_in_use(home.zone, device_zone)
    country = home.country or zone_countries().get(str(zone), "")
    units = home.units or _UNITS.get(country, "metric")
    emergency_number = home.emergency_number or _EMERGENCY_NUMBERS.get(country, "")
    return Locale(zone, country, units, emergency_number)
