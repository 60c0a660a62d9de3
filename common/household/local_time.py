"""Chooses the time zone for a device."""

from datetime import tzinfo
from zoneinfo import ZoneInfo

import tzlocal

from common.household.time_zones import find_zone


def zone_in_use(household: str, device: str | None) -> tzinfo:
    """The household's if it is set, else the device's, else this machine's."""
    name = household or find_zone(device or "")
    return ZoneInfo(name) if name else tzlocal.get_localzone()
