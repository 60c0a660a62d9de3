"""A second home as a host, behind a relay that can listen in and be cut.

Its language model is llama.cpp itself, since the box must work with that through the host.
"""

import asyncio
import json
import secrets
import socket
import subprocess
from contextlib import suppress

import pytest

from common.audio import to_pcm
from common.bus.requester import Requester
from common.bus.sockets import SocketAddress
from common.client.reply import ReplyBuilder
from common.config.integrations import Endpoint
from common.config.reader import load_config
from common.config.writer import set_keys
from common.hosts.keys import KeyPair
from common.protocol import Done, Listen, ReplyAudio
from deploy.supervisor.status import read_status
from harness.relay import Relay
from harness.stack import COMMAND, all_ready
from tests.support.loopback import free_port
from tests.support.stack import LLM, Stack

SERVICES = ["stt", "tts_piper", "llm"]
VERSES = "Read John chapter three, verses fourteen to seventeen."


@pytest.fixture(scope="module")
def host(_house, tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("host")) as host:
        scripted = host.scripted("stt", "tts_piper", "watchdog")
        host.configure(f'llm.model = "{LLM}"\nhost.listen = "127.0.0.1"\n{scripted}')
        invite = [*COMMAND, "host", "invite", "Den", "--port", str(free_port()), "--json"]
        with subprocess.Popen(invite, env=_house.env, stdout=subprocess.PIPE) as inviting:
            try:
                way = json.loads(inviting.stdout.readline())
                join = ["host", "join", way["address"], "--port", free_port()]
                forged = way["code"][:-4] + "aaaa"
                assert "took this code" in host.refusal(*join, forged)
                assert "not a whole code" in host.refusal(*join, way["code"][:-3])
                assert "did you mean stt" in host.refusal(*join, way["code"], "--services", "sttt")
                host.json(*join, way["code"].upper(), "--services", ", ".join(SERVICES))
                assert inviting.wait(30) == 0
            finally:
                inviting.kill()
        assert "each code works once" in host.refusal(*join, way["code"])
        host.entry = load_config(_house.home.config_file).hosts["Den"]
        try:
            host.json("up", "--detach")
            yield host
        finally:
            _house.json("host", "remove", "Den")
        assert load_config(_house.home.config_file).hosts == {}
        host.json("down")
        host.json("host", "leave")
        assert not load_config(host.home.config_file).is_a_host


async def warnings_settle(box, *, away):
    async with asyncio.timeout(60):
        while any("Den" in one for one in (await read_status(box.home)).warnings) != away:  # noqa: ASYNC110
            await asyncio.sleep(0.2)


@pytest.fixture
async def link(house, host):
    await all_ready(host.home)
    async with Relay(f"tcp://{host.entry.address}", records=True) as relay:
        entry = host.entry.model_dump() | {"address": relay.url.removeprefix("http://")}
        set_keys(house.home.config_file, {"hosts.Den": entry})
        await asyncio.sleep(3)  # for the gateway and the brain to notice
        await warnings_settle(house, away=False)
        yield relay


def transcriptions(stack):
    jobs = stack.home.runtime / "stt.jobs"
    return len(jobs.read_text().splitlines()) if jobs.exists() else 0


async def test_the_host_hears_thinks_and_speaks_and_nothing_crosses_in_the_clear(
    house, host, link, speech
):
    pcm = to_pcm(speech("What do pandas eat?"))
    here, there = transcriptions(house), transcriptions(host)
    async with house.client() as client:
        reply = await client.ask_aloud(pcm, live=True)
    assert (reply.outcome, reply.route, house.llm.bodies) == ("answered", "llm", [])
    assert (transcriptions(house) > here, transcriptions(host) > there) == (False, True)
    assert len(link.seen) > len(pcm) + len(reply.pcm)
    middles = [sound[len(sound) // 3 :][:16] for sound in (pcm, reply.pcm) if any(sound)]
    for clue in (*filter(any, middles), b"pandas", b"Transcribe", reply.text[:12].encode()):
        assert clue not in link.seen
    rows = await asyncio.to_thread(house.json, "host", "list")
    assert [(row["service"], row["state"]) for row in rows] == [(one, "ready") for one in SERVICES]


@pytest.mark.parametrize("moment", ["asked", "speaking"])
async def test_when_the_link_is_cut_this_machine_finishes_the_turn(house, link, speech, moment):
    async with house.client() as client:
        whole = await client.ask(VERSES)
        await client.send(Listen(turn=(turn := client.new_turn())))
        await client.send(to_pcm(speech(VERSES)))
        await client.send(Done(turn=turn))
        assembly = ReplyBuilder(turn, 0)
        while not (reply := assembly.add(frame := await client.receive())):
            if moment == "asked" or isinstance(frame, ReplyAudio):
                link.blackout = True
                link.stall()
        assert (reply.outcome, reply.text) == ("answered", whole.text)
        assert (await client.ask("Why is snow cold?")).text == "Hello there."
    await warnings_settle(house, away=True)
    link.blackout = False
    await warnings_settle(house, away=False)


async def test_a_question_that_the_hosts_model_freezes_on_is_answered_here(house, host, link):
    async with house.client() as client:
        host.process("llm").suspend()
        assert (await client.ask("Why is snow cold?")).text == "Hello there."


async def test_a_stranger_gets_nothing_and_harms_no_turn(house, host, link):
    at, door = Endpoint.parse(host.entry.address), host.process("host")
    doors = [
        KeyPair.of(house.home).client_address(at, host.entry.key),
        KeyPair(secrets.token_bytes(32)).client_address(at, host.entry.key),
        KeyPair.of(house.home).client_address(at, KeyPair(bytes(32)).public),
        SocketAddress(f"tcp://{at}"),
    ]

    async def is_answered(door):
        async with Requester(house.home, "host", door) as asking:
            return bool(await asking.heartbeat(5))

    def is_hung_up_on(data):
        with socket.create_connection(at, timeout=10) as raw, suppress(ConnectionError):
            raw.sendall(data)
            while raw.recv(4096):
                pass
        return True

    greeting = b"\xff" + bytes(8) + b"\x7f\x03\x01" + b"CURVE".ljust(52, b"\0")
    oldest_version = b"\x01\x00" + b"\x01\x01" + b"\x02\x00x"
    junk = [b"", greeting[:20], greeting + b"\x06" + b"\x7f" * 8, oldest_version]
    junk += [
        greeting + b"\x04\x05\x04PING",
        b"GET / HTTP/1.1\r\n\r\n",
        secrets.token_bytes(50_000_000),
    ]
    async with house.client() as client:
        reply, *results = await asyncio.gather(
            client.ask("What time is it?"),
            *map(is_answered, doors),
            *(asyncio.to_thread(is_hung_up_on, data) for data in junk),
        )
    assert results == [True, False, False, False, *[True] * len(junk)]
    assert reply.outcome == "answered"
    assert door.memory_info().rss < 200e6


def test_a_host_says_that_it_has_no_gateway_and_passes_its_own_doctor(host):
    assert "is a host" in host.refusal("ask", "Hello")
    assert "inglenook down" in host.refusal("host", "leave")
    assert set(host.services()) == {"host", *SERVICES, "watchdog"}
    assert {one["check"]: one["state"] for one in host.json("doctor")}["services"] == "ok"
