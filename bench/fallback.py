"""Kills each voice in turn in the middle of one spoken reply, and times each switch.

    python -m bench.fallback [--runs 10] [--seed 1]

The household's voice must have a clone and an RVC model. A switch's `handover_s` runs from the kill
until the chain has passed the piece on, and its `silence_s` is every gap that the listener then
had, up to the next kill or the reply's end.
"""

import argparse
import asyncio
import json
import random
import statistics
import sys
import time
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from bench.rig import new_token, report, running, speak
from bench.trial import all_ready, restore_voices
from bench.witness import Witness
from common import protocol
from common.bus.requester import Requester
from common.home import Home
from common.record import Record
from inglenook import Client
from inglenook.connecting import gateway_url

LINKS = ["omni", "rvc", "kokoro", "piper"]
_QUESTION = "Read Psalm twenty three."
_GLANCE_S = 0.005


@dataclass
class Switch:
    killed: str
    handover_s: float | None  # None if it died between two pieces
    silence_s: float


async def hear_reply(
    home: Home, *, kills: bool, chance: random.Random
) -> tuple[Witness, list[Switch]]:
    await all_ready(home)
    await restore_voices(home)
    token = new_token(home, "fallback")
    question, switches = await speak(home, _QUESTION), []
    async with Client(gateway_url(home), token, playback=True) as client:
        witness = Witness(client)
        await client.send(protocol.Listen(turn=witness.turn))
        work = witness.read(), witness.play(), client.send_live(question)
        tasks = [asyncio.create_task(one) for one in work]
        for link in LINKS[:-1] if kills else []:
            switches.append(await _kill_at_work(home, witness, link, chance))
        await witness.seen["end"].wait()
        marks = [*(switch.silence_s for switch in switches), witness.gaps_s]
        for switch, (at_kill, at_next) in zip(switches, pairwise(marks), strict=True):
            switch.silence_s = at_next - at_kill
        for task in tasks:
            task.cancel()
        await witness.finish_playing()
    return witness, switches


async def _kill_at_work(home: Home, witness: Witness, link: str, chance: random.Random) -> Switch:
    service, following = f"tts_{link}", LINKS[LINKS.index(link) + 1]
    await _until_heard(witness, link)
    async with Requester(home, service) as voice:
        while not witness.end and not ((beat := await voice.heartbeat(1)) and beat.jobs):  # noqa: ASYNC110
            await asyncio.sleep(_GLANCE_S)
    await asyncio.sleep(chance.uniform(0, 0.1))
    gaps_s, killed_at = witness.gaps_s, time.time()
    if process := Record.read(home, service).process():
        process.kill()
    await _until_heard(witness, following)
    return Switch(link, _handover_s(home, service, killed_at), gaps_s)


async def _until_heard(witness: Witness, link: str) -> None:
    while link not in witness.links and not witness.end:  # noqa: ASYNC110
        await asyncio.sleep(_GLANCE_S)


def _handover_s(home: Home, service: str, killed_at: float) -> float | None:
    for line in (home.logs / "gateway.log").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line) if "voice passed over" in line else {}
        if service in entry.get("reason", ""):
            after_s = datetime.fromisoformat(entry["time"]).timestamp() - killed_at
            if after_s > -0.001:  # the log is in milliseconds
                return max(after_s, 0)
    return None


async def _measure(home: Home, runs: int, seed: int) -> bool:
    chance, is_whole = random.Random(seed), True
    switches: list[Switch] = []
    control, _ = await hear_reply(home, kills=False, chance=chance)
    report(control=control.links, pieces=len(control.pieces), gaps_s=round(control.gaps_s, 2))
    for _ in range(runs):
        witness, these = await hear_reply(home, kills=True, chance=chance)
        same = witness.text == control.text and not witness.faults and witness.links == LINKS
        report(links=witness.links, same_words=same, gaps_s=round(witness.gaps_s, 2))
        is_whole, switches = is_whole and same, [*switches, *these]
    for link in LINKS[:-1]:
        own = [switch for switch in switches if switch.killed == link]
        handovers = [one.handover_s for one in own if one.handover_s is not None]
        report(
            killed=link,
            with_a_piece_in_hand=len(handovers),
            handover_s=_spread(handovers),
            silence_s=_spread([one.silence_s for one in own]),
        )
    return is_whole


def _spread(values: list[float]) -> dict[str, float] | None:
    if not values:
        return None
    return {"median": round(statistics.median(values), 3), "longest": round(max(values), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with running() as home:
        is_whole = asyncio.run(_measure(home, options.runs, options.seed))
    sys.exit(0 if is_whole else 1)


if __name__ == "__main__":
    main()
