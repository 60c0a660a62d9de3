"""What the real VAD and Whisper make of speech and of noise."""

import numpy as np
import pytest

from common.audio import MIC_RATE, to_pcm
from common.bus.requester import Requester
from common.messages.stt import Transcribe, Transcript
from common.messages.vad import FindSpeech, SpeechFound
from harness.speech import hear
from inglenook.eval.words import plain_words

TIME = np.arange(3 * MIC_RATE) / MIC_RATE
HISS = np.random.default_rng(0).normal(0, 0.05, len(TIME))
NOISES = {
    "silence": 0 * TIME,
    "hiss": HISS,
    "typing": 8 * HISS * np.exp(-200 * (TIME % 0.17)),
    "dishes": np.sin(2 * np.pi * 3100 * TIME) * np.exp(-15 * (TIME % 0.7)) / 2,
    "music": sum(np.sin(2 * np.pi * 55 * n * (4 + TIME * 2 // 1) * TIME) / (6 * n) for n in (1, 2)),
}


async def words_heard(stack, samples, *, live=False):
    async with stack.client() as client:
        return plain_words(await hear(client, to_pcm(samples), live))


@pytest.mark.parametrize("name", NOISES)
async def test_noise_is_unheard(stack, name):
    async with stack.client() as client:
        reply = await client.ask_aloud(to_pcm(NOISES[name]))
    assert (reply.outcome, reply.heard, reply.pcm) == ("unheard", "", b"")


@pytest.mark.parametrize(
    ("said", "accepted"),
    [
        ("Thank you.", ["thank you"]),
        ("Stop.", ["stop"]),
        ("Yes.", ["yes"]),
        ("Why?", ["why"]),
        ("Seven.", ["seven", "7"]),
        ("No, no, no.", ["no no no"]),
        ("Fifteen minute timer.", ["fifteen minute timer", "15 minute timer"]),
    ],
)
async def test_short_speech_from_the_first_sample_is_a_turn(stack, speech, said, accepted):
    assert await words_heard(stack, speech(said), live=True) in accepted


async def test_a_question_30_db_too_quiet_is_heard_once(stack, speech):
    assert await words_heard(stack, speech("What time is it?") / 32) == "what time is it"


async def test_counting_to_twenty_is_not_taken_for_a_loop(stack, speech):
    heard = (await words_heard(stack, speech(", ".join(map(str, range(1, 21)))))).split()
    assert len(set(heard)) == len(heard) == 20


async def test_ten_minutes_of_room_noise_leave_the_vad_as_it_was(stack, speech):
    question = FindSpeech(pcm=to_pcm(np.pad(speech("What time is it?"), MIC_RATE)))
    room = FindSpeech(pcm=to_pcm(HISS / 10) * 200, deadline_s=120)
    async with Requester(stack.home, "vad") as vad:
        before, noise, after = [
            await vad.call(one, SpeechFound) for one in (question, room, question)
        ]
    assert noise.spans == []
    assert before.spans == after.spans
    assert before.spans[0][0] == pytest.approx(1, abs=0.15)


async def test_done_on_the_last_syllable_keeps_it(stack, speech):
    heard = await words_heard(stack, speech("Count up to twenty-five"))
    assert heard.endswith(("25", "twenty five"))


async def test_half_a_question_gives_its_first_words_as_a_caption(stack, speech):
    question = speech("Hello there, excuse me, could you please tell me what time it is right now?")
    half = Transcribe(pcm=to_pcm(question[: len(question) // 2]), mode="caption", deadline_s=60)
    async with Requester(stack.home, "stt") as stt:
        assert plain_words((await stt.call(half, Transcript)).text).startswith("hello there")
