"""Runs a series of spoken turns, each with its own fault."""

import itertools
from collections.abc import AsyncIterator, Iterable
from contextlib import closing

from common.runtime.process_record import ProcessRecord
from common.speech.voice_library import VoiceLibrary
from common.storage.home import Home
from harness.chaos.faults import Fault
from harness.chaos.trial import ChaosQuestion, ChaosSession, TrialResult, try_fault
from harness.relay import Relay
from harness.speech import speak
from harness.stack import Stack, new_token
from inglenook import Client
from inglenook.clients import gateway_url
from services.gateway.auth.devices import Devices

_CLOCK = "What time is it?"
_OPEN = ("What do pandas eat?", "What is a kitten?", "Do fish sleep?", "Is the sun a star?")
_TURNS_A_CONVERSATION = 4


async def run(
    stack: Stack, faults: Iterable[Fault | None], speed: float = 1.0
) -> AsyncIterator[TrialResult]:
    """Yields each turn's result. A fault of None is a control, for the clock or the LLM in turn."""
    home, sounds, open_ones = stack.home, dict[str, bytes](), itertools.cycle(_OPEN)
    control_is_open = itertools.cycle([False, True])
    token = new_token(home, "chaos")
    waiting = iter(faults)
    while batch := list(itertools.islice(waiting, _TURNS_A_CONVERSATION)):
        async with (
            Relay(gateway_url(home)) as relay,
            Client(relay.url, token, playback=True) as client,
        ):
            session = ChaosSession(stack, relay, client, speed)
            session.bridge_token = token if ProcessRecord.read(home, "bridge").starts else None
            for fault in batch:
                _assign_voice(home, token, fault)
                is_open = _needs_llm(fault) if fault else next(control_is_open)
                text, route = (next(open_ones), "llm") if is_open else (_CLOCK, "clock")
                if text not in sounds:
                    sounds[text] = await speak(home, text)
                yield await try_fault(session, ChaosQuestion(text, route, sounds[text]), fault)


def _assign_voice(home: Home, token: str, fault: Fault | None) -> None:
    """RVC would be idle behind a clone, so its faults get a voice with none, if there is one."""
    library, name = VoiceLibrary(home), ""
    if fault and any(injection.target == "tts_rvc" for injection in fault.injections):
        name = next(
            (one for one in library.names() if library.get(one).custom_backends == ["rvc"]), ""
        )
    with closing(Devices(home)) as devices:
        if device := devices.identify(token):
            devices.set_voice(device.id, name)


def _needs_llm(fault: Fault) -> bool:
    """The clock's answer is over too soon to be caught in the later phases."""
    late = fault.phase in ("thinking", "speaking")
    return late or any(injection.target == "llm" for injection in fault.injections)
