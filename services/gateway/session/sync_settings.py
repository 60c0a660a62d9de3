"""The settings that a device is sent in the `sync` frame."""

from datetime import datetime
from typing import Any

from common.config.live import LiveConfig
from common.config.wake_word import usable_wake_word
from common.household.local_time import zone_in_use
from services.gateway.auth.settings import DeviceSettings
from services.gateway.web_files import build_hash


def synced_settings(
    own: DeviceSettings, live_config: LiveConfig, zone: str | None
) -> dict[str, Any]:
    home = live_config.config().home
    is_night = home.is_asleep_at(datetime.now(zone_in_use(home.zone, zone)).time())
    usual_wait_ms = live_config.at_start.gateway.end_of_speech_ms
    return {
        **own.model_dump(),
        **home.model_dump(include={"zone", "sleep_from", "sleep_until"}),
        "end_of_speech_ms": own.end_of_speech_ms or usual_wait_ms,
        "wake_word": usable_wake_word(live_config.home, home.wake_word)[0].phrase,
        "wake_resting": is_night and not own.wake_at_night,
        "assistant": live_config.persona().name,
        "build": build_hash(),
    }
