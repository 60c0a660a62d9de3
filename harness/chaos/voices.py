"""Plays one spoken reply, and kills each voice backend in turn while it is speaking."""

import asyncio
import json
import random
import time
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from common import protocol
from common.bus.requester import Requester
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from harness.speech import speak
from harness.stack import all_ready, new_token, restore_voices
from harness.turn_checker import TurnChecker
from inglenook import Client
from inglenook.clients import gateway_url

BACKENDS = ["omni", "rvc", "kokoro", "piper"]
_QUESTION = "Read Psalm twenty three."
_POLL_S = 0.005


@dataclass
class Fallback:
    """The timing of one switch from a killed backend to the next."""

    killed: str
    handover_s: float | None  # None if it died between two pieces
    silence_s: float


async def hear_reply(
    home: Home, *, kills: bool, chance: random.Random
) -> tuple[TurnChecker, list[Fallback]]:
    await all_ready(home)
    await restore_voices(home)
    token = new_token(home, "fallback")
    question, switches = await speak(home, _QUESTION), []
    async with Client(gateway_url(home), token, playback=True) as client:
        checker = TurnChecker(client)
        await client.send(protocol.Listen(turn=checker.turn))
        work = checker.read(), checker.play(), client.send_live(question)
        tasks = [asyncio.create_task(one) for one in work]
        for backend in BACKENDS[:-1] if kills else []:
            switches.append(await _kill_at_work(home, checker, backend, chance))
        await checker.seen["end"].wait()
        marks = [*(switch.silence_s for switch in switches), checker.gaps_s]
        for switch, (at_kill, at_next) in zip(switches, pairwise(marks), strict=True):
            switch.silence_s = at_next - at_kill
        for task in tasks:
            task.cancel()
        await checker.finish_playing()
    return checker, switches


async def _kill_at_work(
    home: Home, checker: TurnChecker, backend: str, chance: random.Random
) -> Fallback:
    service, following = f"tts_{backend}", BACKENDS[BACKENDS.index(backend) + 1]
    await _until_heard(checker, backend)
    async with Requester(home, service) as voice:
        while not checker.end and not ((beat := await voice.heartbeat(1)) and beat.jobs):  # noqa: ASYNC110
            await asyncio.sleep(_POLL_S)
    await asyncio.sleep(chance.uniform(0, 0.1))
    gaps_s, killed_at = checker.gaps_s, time.time()
    if process := ProcessRecord.read(home, service).process():
        process.kill()
    await _until_heard(checker, following)
    return Fallback(backend, _handover_s(home, service, killed_at), gaps_s)


async def _until_heard(checker: TurnChecker, backend: str) -> None:
    while backend not in checker.backends and not checker.end:  # noqa: ASYNC110
        await asyncio.sleep(_POLL_S)


def _handover_s(home: Home, service: str, killed_at: float) -> float | None:
    for line in (home.logs / "gateway.log").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line) if "voice passed over" in line else {}
        if service in entry.get("reason", ""):
            after_s = datetime.fromisoformat(entry["time"]).timestamp() - killed_at
            if after_s > -0.001:  # the log is in milliseconds
                return max(after_s, 0)
    return None
