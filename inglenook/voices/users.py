"""Who has which voice."""

from collections import defaultdict
from contextlib import closing, suppress

from common.config.settings import Config
from common.runtime.errors import UserError
from common.speech.voice_library import DEFAULT, VoiceLibrary
from common.storage.home import Home
from services.gateway.auth.devices import Devices

HOUSEHOLD = "household"


def users(home: Home, config: Config) -> dict[str, list[str]]:
    """By the voice's name: the household, and each device that has its own."""
    found = defaultdict(list, {config.voice.name.lower() or DEFAULT: [HOUSEHOLD]})
    with closing(Devices(home)) as devices:
        for device in devices.all():
            if voice := devices.voice_of(device.id):
                found[voice].append(f"{device.name} (#{device.id})")
    return dict(found)


def kokoro_voices_in_use(home: Home, config: Config) -> list[str]:
    bases = set()
    with suppress(UserError):  # the gateway reports a fault in its database
        for name in users(home, config):
            with suppress(UserError):
                bases.add(VoiceLibrary(home).get(name).base)
    return sorted(bases - {""})
