"""The Wyoming port, with the `wyoming` package's own client."""

import asyncio
import json
from urllib.parse import urlsplit

import numpy as np
import pytest
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncClient
from wyoming.event import async_read_event
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from common.audio import to_pcm
from harness.stack import all_ready
from inglenook.eval.words import plain_words
from services.bridge.wyoming.server import MAX_CLIENTS
from tests.support.loopback import conversation
from tests.support.waiting import until


@pytest.fixture
def connect(bridged):
    return lambda: AsyncClient.from_uri(bridged.record("bridge").url)


@pytest.fixture
def dial(bridged):
    port = urlsplit(bridged.record("bridge").url).port
    return lambda source="127.0.0.1": asyncio.open_connection(
        "127.0.0.1", port, local_addr=(source, 0)
    )


async def send(client, *events):
    for event in events:
        await client.write_event(event.event())


async def read_to(client, last):
    events = [await client.read_event()]
    while events[-1].type not in (last, "error"):
        events.append(await client.read_event())
    return events


async def transcribe(connect, pcm, rate, channels=1):
    chunks = [AudioChunk(rate, 2, channels, pcm[at : at + 2048]) for at in range(0, len(pcm), 2048)]
    async with connect() as client:
        await send(client, Transcribe(), AudioStart(rate, 2, channels), *chunks, AudioStop())
        return plain_words(Transcript.from_event(await client.read_event()).text)


async def words_of(connect, events):
    assert {one.data["rate"] for one in events if "rate" in one.data} == {24_000}
    return await transcribe(connect, b"".join(one.payload or b"" for one in events), 24_000)


async def handle(connect, text, thread=None):
    async with connect() as client:
        await send(client, Transcript(text, context=thread and {"conversation_id": thread}))
        return await client.read_event()


async def test_it_describes_three_services(connect):
    async with connect() as client:
        await send(client, Describe())
        info = Info.from_event(await client.read_event())
    assert all(one[0].installed for one in (info.asr, info.tts, info.handle))
    assert info.tts[0].supports_synthesize_streaming
    assert info.tts[0].voices[0].name == "household"
    assert info.satellite is None


async def test_any_usual_audio_is_transcribed_and_silence_is_no_words(connect, speech):
    stereo = to_pcm(np.repeat(speech("What time is it?", 48_000), 2))
    assert await transcribe(connect, stereo, 48_000, channels=2) == "what time is it"
    assert await transcribe(connect, bytes(32_000), 16_000) == ""
    assert await transcribe(connect, b"", 16_000) == ""


async def test_plain_speech_is_one_stream_of_the_text_as_the_ear_needs_it(connect):
    async with connect() as client:
        await send(
            client, Synthesize("**Good morning.** It is cold.", SynthesizeVoice("household"))
        )
        events = await read_to(client, "audio-stop")
    assert [one.type for one in events].count("audio-start") == 1
    assert plain_words(await words_of(connect, events)) == "good morning it is cold"


async def test_streamed_speech_starts_before_its_text_ends_and_is_said_once(connect):
    async with connect() as client:
        await send(client, SynthesizeStart(), SynthesizeChunk("Good morning, my friend. It is co"))
        events = await read_to(client, "audio-chunk")
        whole = Synthesize("Good morning, my friend. It is cold.")
        await send(client, SynthesizeChunk("ld."), whole, SynthesizeStop())
        events += await read_to(client, "synthesize-stopped")
    assert [one.type for one in events[-2:]] == ["audio-stop", "synthesize-stopped"]
    assert plain_words(await words_of(connect, events)) == "good morning my friend it is cold"


async def test_a_conversation_is_handled_and_outlasts_the_bridge(connect, bridged):
    assert (await handle(connect, "Name a bird", "a")).data["text"] == "Hello there."
    asked = await handle(connect, "Set a timer", "b")
    assert (asked.type, asked.data["continue_conversation"]) == ("handled", True)
    (bridge := bridged.process("bridge")).kill()
    await until(lambda: bridged.process("bridge") not in (None, bridge))
    await all_ready(bridged.home)
    assert "5 minutes" in (await handle(connect, "Five minutes", "b")).data["text"]
    await handle(connect, "Another", "a")
    assert conversation(bridged.llm.bodies[-1]) == ["Name a bird", "Hello there.", "Another"]
    assert (await handle(connect, "x" * 1_501)).type == "not-handled"


@pytest.mark.parametrize("victim", ["stt", "gateway"])
async def test_a_request_waits_out_a_crash(connect, bridged, speech, victim):
    pcm = to_pcm(speech("What time is it?"))
    bridged.process(victim).kill()
    assert await transcribe(connect, pcm, 16_000) == "what time is it"


async def test_only_named_addresses_are_served(dial):
    answers = {}
    for source in ("127.0.0.1", "127.0.0.3", "127.0.0.4"):
        reader, writer = await dial(source)
        writer.write(b'{"type": "describe"}\n')
        answers[source] = (await asyncio.gather(reader.readline(), return_exceptions=True))[0]
        writer.close()
    served = {source for source, answer in answers.items() if "info" in str(answer)}
    assert served == {"127.0.0.1", "127.0.0.4"}


async def test_bad_input_gets_an_error_and_harms_no_turn(dial, bridged):
    def event(kind, payload=b"", **data):
        head = {"type": kind, "data": data, "payload_length": len(payload)}
        return json.dumps(head).encode() + b"\n" + payload

    async def refusal(data):
        reader, writer = await dial()
        writer.write(data)
        while (answer := await async_read_event(reader)).type == "audio-start":
            pass
        writer.transport.abort()
        return answer.type

    mono = {"rate": 16_000, "width": 2, "channels": 1}
    cases = [
        *(
            b"hello\n",
            b"\n",
            b"[]\n",
            b"{}\n",
            b'{"type": 5}\n',
            b"\xff\xfe\n",
            b"[" * 60_000 + b"\n",
        ),
        b"x" * 3_000_000,
        b'{"type": "describe", "data": []}\n',
        b'{"type": "describe", "data_length": "9"}\n',
        b'{"type": "describe", "data_length": 2}\n[1',
        b'{"type": "audio-chunk", "payload_length": 99999999999}\n',
        b'{"type": "audio-chunk", "payload_length": 100}\nshort',
        b'{"type": "desc',
        event("audio-chunk", b"12"),
        event("audio-chunk", b"123", **mono),
        event("audio-chunk", b"12", **mono | {"rate": 1}),
        event("audio-chunk", b"12", **mono | {"channels": 0}),
        event("audio-chunk", bytes(1_000_000), **mono) * 2,
        event("synthesize", text=5),
        event("synthesize", text="\ud800"),
        event("synthesize", text="word " * 1_000),
        event("synthesize", text="Hi", voice="nobody"),
        event("synthesize", text="Hi", voice={"name": "nobody"}),
        event("synthesize-chunk", text="Hi"),
        event("transcript"),
    ]
    bridge, halves = bridged.process("bridge"), (cases[: len(cases) // 2], cases[len(cases) // 2 :])
    async with bridged.client() as client:
        for half in halves:
            reply, *answers = await asyncio.gather(
                client.ask("What time is it?"), *map(refusal, half)
            )
            assert (reply.outcome, answers) == ("answered", ["error"] * len(half))
            await asyncio.sleep(0.5)
    assert bridge.memory_info().rss < 300e6
    assert "Traceback" not in (bridged.home.logs / "bridge.log").read_text()


async def test_a_caller_too_many_is_told_so(dial):
    callers = [await dial() for _ in range(MAX_CLIENTS + 1)]
    assert (await async_read_event(callers[-1][0])).data["code"] == "busy"
    for _, writer in callers:
        writer.close()
