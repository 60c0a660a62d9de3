"""The settings in `sync`."""

from datetime import datetime
from typing import Any

from common.config.live import LiveConfig
from common.config.wake_word import usable_wake_word
from common.household.local_time import zone_in_use
from services.gateway.auth.settings import DeviceSettings
from services.gateway.build import build_mark


def synced_settings(own: DeviceSettings, household: LiveConfig, zone: str | None) -> dict[str, Any]:
    home = household.config().home
    is_night = home.is_asleep_at(datetime.now(zone_in_use(home.zone, zone)).time())
    usual_wait_ms = household.at_start.gateway.end_of_speech_ms
    return {
        **own.model_dump(),
        **home.model_dump(include={"zone", "sleep_from", "sleep_until"}),
        "end_of_speech_ms": own.end_of_speech_ms or usual_wait_ms,
        "wake_word": usable_wake_word(household.home, home.wake_word)[0].phrase,
        "wake_resting": is_night and not own.wake_at_night,
        "assistant": household.persona().name,
        "build": build_mark(),
    }
