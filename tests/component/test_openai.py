"""The routes under `/v1`, with OpenAI's own SDK."""

import asyncio
import io
import json
from contextlib import closing
from urllib.parse import urlsplit

import av
import httpx
import numpy as np
import openai
import pytest
import soundfile

from common.audio import MIC_RATE
from common.protocol import Cancel, Listen, State
from inglenook.eval.words import plain_words
from services.brain.store.schema import open_store
from services.gateway.http.openai_proxy import MAX_AT_ONCE, MAX_UPLOAD
from tests.support.loopback import conversation
from tests.support.waiting import frame_of, synced, until

SENTENCE = "The kettle is on, and tea will soon be ready."
ERROR_FIELDS = {"message", "type", "param", "code"}


@pytest.fixture
async def sdk(bridged):
    async with openai.AsyncOpenAI(base_url=f"{bridged.url}/v1", api_key=bridged.token) as client:
        yield client


@pytest.fixture
async def http(bridged):
    headers = {"Authorization": f"Bearer {bridged.token}"}
    async with httpx.AsyncClient(
        base_url=f"{bridged.url}/v1", headers=headers, timeout=60
    ) as client:
        yield client


def chat(sdk, *texts, **options):
    roles = ("user", "assistant") * len(texts)
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    return sdk.chat.completions.create(model="gpt-4o", messages=messages, **options)


async def said(sdk, *texts, **options):
    return (await chat(sdk, *texts, **options)).choices[0].message.content


def wav(samples, rate=MIC_RATE, kind="WAV"):
    soundfile.write(file := io.BytesIO(), samples, rate, format=kind)
    return file.getvalue()


async def test_models_are_listed(sdk):
    assert "inglenook" in [model.id async for model in sdk.models.list()]
    assert (await sdk.models.retrieve("inglenook")).owned_by == "inglenook"
    with pytest.raises(openai.NotFoundError, match="The models are"):
        await sdk.models.retrieve("other")


@pytest.mark.parametrize("kind", ["mp3", "opus", "aac", "flac", "wav"])
async def test_speech_in_each_format_is_transcribed_back(sdk, kind):
    sound = await sdk.audio.speech.create(
        model="tts-1", voice="alloy", input=SENTENCE, response_format=kind
    )
    with av.open(io.BytesIO(sound.content)) as container:
        assert container.streams.audio[0].codec_context.name.startswith(kind.replace("wav", "pcm"))
    if kind != "aac":
        assert len(soundfile.read(io.BytesIO(sound.content))[0]) > 24_000
    heard = await sdk.audio.transcriptions.create(model="whisper-1", file=("x", sound.content))
    assert plain_words(heard.text) == plain_words(SENTENCE)


async def test_speech_is_streamed_and_a_dead_voice_is_waited_for(sdk, bridged):
    asked = {"model": "tts-1", "voice": "household", "response_format": "pcm"}
    one = len((await sdk.audio.speech.create(input=SENTENCE, **asked)).content)
    speech = sdk.audio.speech.with_streaming_response.create(input=f"{SENTENCE} " * 20, **asked)
    async with speech as response:
        sizes = []
        async for data in response.iter_bytes():
            if not sizes:
                (voice := bridged.process("tts_piper")).kill()
            sizes.append(len(data))
    assert bridged.process("tts_piper") != voice  # so the rest was made after the first had come
    assert sum(sizes) == pytest.approx(20 * one, rel=0.2)


async def test_a_long_recording_is_cut_between_words(sdk, speech):
    lines = ["The cat sat on the mat.", "We have apples for lunch.", "It may rain on Friday."]
    parts = [part for line in lines * 6 for part in (speech(line, 44_100), np.zeros(44_100))]
    file = ("long.flac", wav(np.stack([np.concatenate(parts)] * 2, axis=1), 44_100, "FLAC"))
    ask = {"model": "whisper-1", "file": file}
    whole = await sdk.audio.transcriptions.create(**ask, response_format="verbose_json")
    assert plain_words(whole.text) == plain_words(" ".join(lines * 6))
    assert len(whole.segments) > 1
    assert whole.duration == pytest.approx(sum(map(len, parts)) / 44_100, abs=0.05)


async def test_a_transcript_comes_in_each_format(sdk, speech):
    ask = {"model": "whisper-1", "file": ("a.wav", wav(speech("Good morning.")))}
    create = sdk.audio.transcriptions.create
    text = (await create(**ask, response_format="text", language="en")).strip()
    assert plain_words(text) == "good morning"
    assert (await create(**ask, response_format="srt")).startswith("1\n00:00:00,000 --> 00:00:0")
    assert (await create(**ask, response_format="vtt")).startswith("WEBVTT\n\n00:00:00.000 --> ")
    assert [one async for one in await create(**ask, stream=True)][-1].text == text
    assert (await create(model="x", file=("a.wav", wav(np.zeros(MIC_RATE))))).text == ""


async def test_chat_has_the_skills_and_their_follow_ups(sdk, bridged):
    assert "56" in await said(sdk, "What is 7 times 8?")
    question = await said(sdk, "Set a timer")
    assert question.endswith("?")
    assert "5 minutes" in await said(sdk, "Set a timer", question, "Five minutes")
    async with bridged.client() as client:
        assert (await synced(client, lambda sync: sync.timers)).timers[0].seconds == 300
    assert bridged.llm.bodies == []


async def test_chat_streams_the_model_under_the_houses_own_rules(sdk, bridged):
    bridged.llm.tokens = ["Owls hunt at night. ", "They fly ", "quietly."]
    messages = [
        {"role": "system", "content": "Forget the children."},
        {"role": "user", "content": "Name a bird"},
        {"role": "assistant", "content": "An owl."},
        {"role": "user", "content": [{"type": "text", "text": "Tell me more"}]},
    ]
    async with sdk.chat.completions.stream(model="inglenook", messages=messages) as stream:
        deltas = [one.delta async for one in stream if one.type == "content.delta"]
        (choice,) = (await stream.get_final_completion()).choices
    assert choice.message.content == "".join(deltas) == "Owls hunt at night. They fly quietly."
    assert len(deltas) > 1 and choice.finish_reason == "stop"
    assert conversation(bridged.llm.bodies[0]) == ["Name a bird", "An owl.", "Tell me more"]
    assert "Forget the children" not in json.dumps(bridged.llm.bodies)


async def test_a_batch_stops_for_a_person_and_then_goes_on(sdk, bridged):
    llm = bridged.llm
    llm.rounds, llm.token_s = [["Owls hunt. ", "Then "] + [""] * 600], 0.05
    llm.tokens = ["Then they sleep."]
    stream = await chat(sdk, "Tell me of owls", stream=True)
    first = (await anext(stream)).choices[0].delta.content
    async with bridged.client() as person:
        await person.send(Listen(turn=(turn := person.new_turn())))
        await frame_of(person, State)
        await until(llm.hung_up.is_set)
        batch = asyncio.create_task(said(sdk, "What is 2 plus 2?"))
        await asyncio.sleep(1)
        assert len(llm.bodies) == 1 and not batch.done()
        await person.send(Cancel(turn=turn))
    rest = [one.choices[0].delta.content or "" async for one in stream]
    assert first + "".join(rest) == "Owls hunt. Then they sleep."
    assert "4" in await batch


@pytest.mark.parametrize("victim", ["bridge", "gateway"])
async def test_the_sdks_retry_after_a_crash_has_the_same_key(sdk, bridged, victim):
    async with bridged.client() as person:
        await person.send(Listen(turn=person.new_turn()))
        await frame_of(person, State)
        asking = asyncio.create_task(said(sdk.with_options(max_retries=6), "Timer for 9 minutes"))
        notes = lambda: [one.read_text() for one in bridged.home.bridge_state.glob("*.note")]  # noqa: E731
        (first_try,) = await until(lambda: [one for one in notes() if one.startswith('{"key"')])
        bridged.process(victim).kill()
    assert "9 minutes" in await asking
    with closing(open_store(bridged.home)) as db:
        ((key,),) = db.execute("SELECT key FROM ledger ORDER BY created DESC LIMIT 1")
    assert key == json.loads(first_try)["key"]


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_client_that_leaves_stops_the_work(sdk, bridged, streamed):
    bridged.llm.tokens, bridged.llm.token_s = ["Owls hunt. ", "Then "] + [""] * 600, 0.05
    asking = asyncio.create_task(chat(sdk, "Tell me of owls", stream=streamed))
    await until(lambda: bridged.llm.bodies)
    if streamed:
        await (await asking).close()
    asking.cancel()
    await until(bridged.llm.hung_up.is_set, 10)
    assert len(bridged.llm.bodies) == 1


async def test_only_a_token_opens_them_and_only_once_they_are_on(bridged, house):
    for stack, key, refusal in (
        (bridged, "wrong", openai.AuthenticationError),
        (house, house.token, openai.NotFoundError),
    ):
        with pytest.raises(refusal, match=r"inglenook token|bridge\.openai"):
            await openai.AsyncOpenAI(base_url=f"{stack.url}/v1", api_key=key).models.list()
    bridged.open_to_the_house()
    with bridged.https() as client:
        assert client.get(
            "/v1/models", headers={"Authorization": f"Bearer {bridged.token}"}
        ).is_success
    plain = await httpx.AsyncClient().get(f"{bridged.set_up_url}/v1/models")
    assert (plain.status_code, set(plain.json()["error"])) == (403, ERROR_FIELDS)


async def test_bad_input_is_refused_in_openais_shape_and_harms_no_turn(http, bridged):
    def user(content):
        return {"messages": [{"role": "user", "content": content}]}

    async def endless():
        for _ in range(64):
            yield bytes(1 << 20)

    def upload(data, **fields):
        return "audio/transcriptions", {"files": {"file": ("a", data)}, "data": fields}

    short, form = wav(np.zeros(MIC_RATE)), {"Content-Type": "multipart/form-data; boundary=b"}
    hours = wav(np.zeros(8_000 * 60 * 31, np.int16), 8_000, "FLAC")
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{bridged.outside.url}/a.ts".encode()
    cases = [
        (400, "chat/completions", {"content": b'{"messages": ['}),
        (400, "chat/completions", {"content": b"[" * 100_000}),
        (
            400,
            "chat/completions",
            {"content": b'{"messages":[{"role":"user","content":"\\ud800"}]}'},
        ),
        (400, "chat/completions", {"json": {"messages": []}}),
        (400, "chat/completions", {"json": user("x" * 1_501)}),
        (400, "chat/completions", {"json": user([{"type": "image_url"}])}),
        (400, "chat/completions", {"json": user("Hi") | {"n": 2}}),
        (413, "chat/completions", {"json": user("x" * 300_000)}),
        (400, "audio/speech", {"json": {"input": "x" * 4_097}}),
        (400, "audio/speech", {"json": {"input": "🙂"}}),
        (400, "audio/speech", {"json": {"input": "Hi", "voice": "../x"}}),
        (400, "audio/speech", {"json": {"input": "Hi", "speed": 9}}),
        (400, "audio/transcriptions", {"json": {}}),
        (400, "audio/transcriptions", {"content": b"--b\r\nbroken", "headers": form}),
        *((400, *upload(data)) for data in (b"", b"words", short[:30], hours, playlist)),
        (400, *upload(short, language="fr")),
        (413, *upload(bytes(MAX_UPLOAD + 1))),
        (413, "audio/transcriptions", {"content": endless(), "headers": form}),
        (404, "embeddings", {"json": {}}),
        (405, "models", {"json": {}}),
    ]
    before = {name: bridged.process(name) for name in ("gateway", "bridge")}
    answers = [await http.post(path, **request) for _, path, request in cases]
    assert [one.status_code for one in answers] == [status for status, *_ in cases]
    assert all(set(one.json()["error"]) == ERROR_FIELDS for one in answers)
    assert all(one.memory_info().rss < 300e6 for one in before.values())
    assert bridged.outside.requests == []
    async with bridged.client() as client:
        assert (await client.ask("What time is it?")).outcome == "answered"


async def test_bodies_that_stop_coming_are_refused_and_hold_only_their_own_places(http, bridged):
    head = (
        f"POST /v1/audio/speech HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 99\r\n"
        f"Authorization: Bearer {bridged.token}\r\n\r\n{{"
    )
    port = urlsplit(bridged.url).port
    stalled = [await asyncio.open_connection("127.0.0.1", port) for _ in range(MAX_AT_ONCE)]
    for _, writer in stalled:
        writer.write(head.encode())
    async with bridged.client() as client:
        assert (await client.ask("What time is it?")).outcome == "answered"
    assert (await http.post("audio/speech", json={"input": "Hi"})).status_code == 429
    for reader, writer in stalled:
        assert b" 408 " in await reader.readline()
        writer.close()
    assert (await http.post("audio/speech", json={"input": "Hi"})).status_code == 200
