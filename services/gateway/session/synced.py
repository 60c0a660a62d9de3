"""The settings in `sync`."""

from typing import Any

from common.household import Household
from services.gateway.auth.settings import DeviceSettings
from services.gateway.build import build_mark


def synced_settings(own: DeviceSettings, household: Household) -> dict[str, Any]:
    usual_wait_ms = household.at_start.gateway.end_of_speech_ms
    return {
        **own.model_dump(),
        **household.config().home.model_dump(include={"zone", "sleep_from", "sleep_until"}),
        "end_of_speech_ms": own.end_of_speech_ms or usual_wait_ms,
        "assistant": household.persona().name,
        "build": build_mark(),
    }
