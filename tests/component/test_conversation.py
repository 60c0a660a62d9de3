"""Spoken turns through the real socket, gateway and brain."""

import asyncio
from datetime import datetime
from zoneinfo import ZoneInfo

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from common import protocol
from common.audio import to_pcm
from inglenook import Client
from inglenook.eval.words import plain_words
from tests.support.loopback import conversation
from tests.support.page import RAMBLE, add_config
from tests.support.stack import ZONE


async def test_two_devices_at_once_get_their_own_answers(house, speech):
    time, stop = to_pcm(speech("What time is it?")), to_pcm(speech("Let's start over."))
    async with house.client() as one, Client(house.url, house.new_token()) as other:
        replies = await asyncio.gather(
            one.ask_aloud(time, live=True), other.ask_aloud(stop, live=True)
        )
    assert [(plain_words(reply.heard), reply.route) for reply in replies] == [
        ("what time is it", "clock"),
        ("lets start over", "control"),
    ]
    assert all(reply.pcm for reply in replies)


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
async def test_any_rate_in_odd_frames_gives_the_same_words(house, speech, rate):
    pcm = to_pcm(speech("Please stop talking.", rate))
    async with house.client(rate=rate) as client:
        await client.send(protocol.Listen(turn=1))
        for start in range(0, len(pcm), 1234):
            await client.send(pcm[start : start + 1234])
        await client.send(protocol.Done(turn=1))
        assert plain_words((await client.reply_to(1)).heard) == "please stop talking"


async def test_audio_that_stops_arriving_closes_the_turn(house, speech):
    async with house.client() as client:
        await client.send(protocol.Listen(turn=1))
        await client.send(to_pcm(speech("Please stop talking.")))
        assert (await client.reply_to(1)).route == "control"


def clock_turns_by_stage(house):
    page = httpx.get(f"{house.url.rstrip('/')}/metrics", trust_env=False)
    assert page.headers["content-type"].startswith("text/plain; version=0.0.4")
    return {
        sample.labels["stage"]: sample.value
        for family in text_string_to_metric_families(page.text)
        for sample in family.samples
        if sample.labels.get("le") == "+Inf" and sample.labels["route"] == "clock"
    }


async def test_a_turns_timings_are_in_its_end_and_in_the_metrics(house, speech):
    before = clock_turns_by_stage(house)
    async with house.client() as client:
        reply = await client.ask_aloud(to_pcm(speech("What time is it?")), live=True)
    stages = {"paused", "heard", "closed", "first_text", "first_voice", "first_audio", "end"}
    assert set(reply.timings) == {f"{stage}_ms" for stage in stages}
    assert clock_turns_by_stage(house) == {stage: before.get(stage, 0) + 1 for stage in stages}


def today():
    now = datetime.now(ZoneInfo(ZONE))
    return f"It's {now:%A, %B} {now.day}"


async def test_a_spoken_date_question_gets_the_households_date(house, speech):
    add_config(house, f'home.zone = "{ZONE}"')
    before = today()
    async with house.client(zone="America/Los_Angeles") as client:
        reply = await client.ask_aloud(to_pcm(speech("What's the date today?")), live=True)
    assert (reply.outcome, reply.route, reply.voice) == ("answered", "clock", "piper")
    assert reply.text.startswith((before, today()))


async def test_the_model_is_given_the_conversation_until_it_is_started_over(house):
    async with house.client() as client:
        reply = await client.ask("Who is there?")
        for text in ("And then?", "Start over", "Who are you?"):
            await client.ask(text)
    assert (reply.text, reply.route, reply.voice) == ("Hello there.", "llm", "piper")
    assert list(map(conversation, house.llm.bodies)) == [
        ["Who is there?"],
        ["Who is there?", "Hello there.", "And then?"],
        ["Who are you?"],
    ]


async def test_captions_come_while_a_long_question_is_spoken(house, speech):
    async with house.client() as client:
        reply = await client.ask_aloud(to_pcm(speech(RAMBLE[:130])), live=True)
    assert reply.captions[0].startswith("Tell me")
    assert len(reply.captions[0]) < len(reply.heard)
