"""Measures a box and a host in two network namespaces, each with speech to text and a voice.

    python -m bench.hosts [--rounds 60] [--voice piper]

It needs root and iproute2, and exits non-zero if anything leaks or a turn is lost.
"""

import argparse
import asyncio
import itertools
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from bench.support import pull_models, report, running
from bench.virtual_network import FAR, NEAR, VirtualNetwork, ip
from common import protocol
from common.bus.requester import Requester
from common.bus.sockets import SocketAddress
from common.client import SpokenReply
from common.client.reply import ReplyBuilder
from common.config.integrations import Endpoint
from common.config.reader import load_config
from common.hosts.keys import KeyPair
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisor.status import read_status
from harness.speech import seconds_of, speak
from inglenook.clients import local_client

_QUESTIONS = (
    "What time is it?",
    "How many feet are there in a mile?",
    "What day of the week is it today?",
)
_LONG = "Read John chapter three, verses fourteen to seventeen."
_DELAYS_MS = (0, 20)
_SLICE = 32
_TAKES = 10


def _cpu_s(home: Home, services: list[str]) -> float:
    processes = (ProcessRecord.read(home, name).process() for name in services)
    return sum(sum(one.cpu_times()[:2]) for one in processes if one)


async def _settle(home: Home) -> None:
    while any("host" in one for one in (await read_status(home)).warnings):  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    await asyncio.sleep(3)


async def _said_clearly(home: Home, text: str) -> bytes:
    """A misheard question would wait for more words, or for the model, and so hide any delay."""
    async with local_client(home) as client:
        route = (await client.ask(text)).route
        for _ in range(_TAKES):
            reply = await client.ask_aloud(pcm := await speak(home, text), live=True)
            if reply.route == route and reply.heard[:7] == text[:7] and reply.heard[-1] == text[-1]:
                return pcm
    sys.exit(f"The voice could not say this clearly: {text}")


async def _delays(
    home: Home, network: VirtualNetwork, questions: list[bytes], rounds: int
) -> list[SpokenReply]:
    """Each round asks one question at every delay, in an order that rotates."""
    replies: dict[int, list[SpokenReply]] = {delay: [] for delay in _DELAYS_MS}
    async with local_client(home) as client:
        for number, pcm in enumerate(itertools.islice(itertools.cycle(questions), rounds)):
            for delay in np.roll(_DELAYS_MS, number // len(questions)):
                network.delay_s = delay / 1000
                await asyncio.sleep(0.5)
                replies[delay].append(await client.ask_aloud(pcm, live=True))
    network.delay_s = 0
    waits = {delay: np.array([one.first_audio_ms for one in all]) for delay, all in replies.items()}
    for delay, ms in waits.items():
        later = ms - waits[0]
        draws = np.median(np.random.default_rng(1).choice(later, (2000, len(later))), axis=1)
        report(
            each_way_ms=delay,
            median_ms=np.median(ms),
            later_ms=np.median(later),
            interval_95=np.percentile(draws, [2.5, 97.5]).round().tolist(),
            for_a_skill=sum(one.route != "llm" for one in replies[delay]),
            closed_ms=np.median([one.timings["closed_ms"] for one in replies[delay]]),
            hearing_ms=_stage_ms(replies[delay], "paused_ms", "heard_ms"),
            voicing_ms=_stage_ms(replies[delay], "first_text_ms", "first_voice_ms"),
        )
    return [reply for each in replies.values() for reply in each]


def _stage_ms(replies: list[SpokenReply], start: str, end: str) -> float:
    return float(np.median([one.timings[end] - one.timings[start] for one in replies]))


def _in_the_clear(network: VirtualNetwork, sounds: list[bytes], texts: list[str]) -> int:
    seen = b"".join(network.packets)
    slices = [one[at : at + _SLICE] for one in sounds for at in range(0, len(one), 8192)]
    clues = [*(one for one in slices if len(set(one)) > _SLICE // 2), *map(str.encode, texts)]
    return sum(clue in seen for clue in clues)


def _eavesdrop(network: VirtualNetwork, questions: list[bytes], replies: list[SpokenReply]) -> bool:
    sounds = [*questions, *(one.pcm for one in replies[:6])]
    texts = [*{one.heard for one in replies}, "thousand", "Transcribe", "Synthesise"]
    size, found = sum(map(len, network.packets)), _in_the_clear(network, sounds, texts)
    with socket.socket(type=socket.SOCK_DGRAM) as plain:  # to show that the search can find
        plain.sendto(texts[0].encode() + questions[0][8192:9192], (FAR, 9))
    time.sleep(0.2)
    control = _in_the_clear(network, sounds, texts) - found
    report(captured_mb=round(size / 1e6, 1), found_in_the_clear=found, found_in_a_control=control)
    return not found and control > 0


async def _try_keys(home: Home) -> bool:
    entry = load_config(home.config_file).hosts["far"]
    at, stranger = Endpoint.parse(entry.address), KeyPair(secrets.token_bytes(32))
    doors = {
        "right key": KeyPair.of(home).client_address(at, entry.key),
        "wrong key": stranger.client_address(at, entry.key),
        "no key": SocketAddress(f"tcp://{at}"),
    }
    answered = {}
    for name, door in doors.items():
        async with Requester(home, "far", door) as link:
            answered[name] = bool(await link.heartbeat(5))
    report(answered=answered)
    return list(answered.values()) == [True, False, False]


async def _cut(home: Home, network: VirtualNetwork, pcm: bytes, phase: str | None) -> SpokenReply:
    await _settle(home)
    async with local_client(home) as client:
        await client.send(protocol.Listen(turn=(turn := client.new_turn())))
        asking = asyncio.create_task(client.send_live(pcm))
        length_s = seconds_of(pcm)
        assembly = ReplyBuilder(turn, time.monotonic() + length_s)
        if after_s := {"listening": length_s / 2, "transcribing": length_s + 0.3}.get(phase or ""):
            asyncio.get_running_loop().call_later(after_s, setattr, network, "is_cut", True)
        while not (reply := assembly.add(frame := await client.receive())):
            network.is_cut |= phase == "speaking" and isinstance(frame, protocol.ReplyAudio)
        asking.cancel()
    report(
        cut_while=phase,
        outcome=reply.outcome,
        first_audio_ms=reply.first_audio_ms,
        end_ms=reply.timings.get("end_ms"),
        voices=sorted({piece.voice for piece in reply.pieces}),
    )
    network.is_cut = False
    return reply


async def _measure(
    home: Home, far: Home, network: VirtualNetwork, services: list[str], rounds: int
) -> bool:
    *questions, long = [await _said_clearly(home, text) for text in (*_QUESTIONS, _LONG)]
    await _settle(home)
    before = [_cpu_s(one, services) for one in (home, far)]
    replies = await _delays(home, network, questions, rounds)
    here_s, there_s = (
        _cpu_s(one, services) - at for one, at in zip((home, far), before, strict=True)
    )
    report(models_cpu_s_on_the_box=round(here_s), models_cpu_s_on_the_host=round(there_s))
    is_sealed = _eavesdrop(network, questions, replies) & await _try_keys(home)
    phases = (None, *("listening", "transcribing", "speaking") * 2)
    whole, *cut = [await _cut(home, network, long, phase) for phase in phases]
    is_whole = all((one.outcome, one.text) == ("answered", whole.text) for one in cut)
    return is_sealed and is_whole and there_s > here_s


@contextmanager
def _joined(namespace: str, far: Home, services: list[str]) -> Iterator[None]:
    def there(*arguments: str) -> None:
        command = ["ip", "netns", "exec", namespace, sys.executable, "-m", "inglenook", *arguments]
        subprocess.run(
            command, env=os.environ | far.as_env(), check=True, stdout=subprocess.DEVNULL
        )

    invite = [sys.executable, "-m", "inglenook", "host", "invite", "far", "--json"]
    with subprocess.Popen(invite, stdout=subprocess.PIPE) as inviting:
        assert inviting.stdout
        code = json.loads(inviting.stdout.readline())["code"]
        there("host", "join", NEAR, code, "--services", ",".join(services))
        inviting.communicate()
    there("up", "--detach")
    try:
        yield
    finally:
        there("down")


def _as_the_box(namespace: str, root: Path, voice: str, rounds: int) -> bool:
    os.environ["INGLENOOK_HOME"] = str(root / "box")
    network, services = VirtualNetwork(namespace), ["stt", f"tts_{voice}"]
    far = Home.at(root / "host", Home.from_env().models)
    with running({"INGLENOOK_VOICE__CHAIN": voice}) as home, _joined(namespace, far, services):
        os.environ["INGLENOOK_VOICE__CHAIN"] = voice
        return asyncio.run(_measure(home, far, network, services, rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--voice", choices=("piper", "kokoro"), default="piper")
    parser.add_argument("--far", help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        if options.far:
            sys.exit(not _as_the_box(options.far, Path(root), options.voice, options.rounds))
        pull_models(Home.at(Path(root), Home.from_env().models))
        near, far = (f"inglenook-{os.getpid()}-{name}" for name in ("box", "host"))
        for name in (near, far):
            ip("netns", "add", name)
            stack.callback(ip, "netns", "delete", name)
        again = [sys.executable, "-m", "bench.hosts", *sys.argv[1:], "--far", far]
        sys.exit(subprocess.run(["ip", "netns", "exec", near, *again], check=False).returncode)


if __name__ == "__main__":
    main()
