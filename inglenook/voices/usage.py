"""Finds which voices the household and its devices are using."""

from collections import defaultdict
from contextlib import closing, suppress

from common.config.settings import Config
from common.runtime.errors import UserError
from common.speech.voice_library import DEFAULT, VoiceLibrary
from common.storage.home import Home
from services.gateway.auth.devices import Devices

HOUSEHOLD = "household"


def users_by_voice(home: Home, config: Config) -> dict[str, list[str]]:
    """Maps each voice's name to its users: the household, and devices with their own voice."""
    found = defaultdict(list, {config.voice.name.lower() or DEFAULT: [HOUSEHOLD]})
    with closing(Devices(home)) as devices:
        for device in devices.all():
            if voice := devices.voice_of(device.id):
                found[voice].append(f"{device.name} (#{device.id})")
    return dict(found)


def base_voices_in_use(home: Home, config: Config) -> list[str]:
    bases = set()
    with suppress(UserError):  # the gateway reports a fault in its database
        for name in users_by_voice(home, config):
            with suppress(UserError):
                bases.add(VoiceLibrary(home).get(name).base)
    return sorted(bases - {""})
