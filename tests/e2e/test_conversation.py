"""Whole turns through the real socket and the real models."""

import asyncio

import pytest

from common import protocol
from common.audio import SAMPLE_BYTES, VOICE_RATE, to_pcm
from common.bus.requester import Requester
from common.messages.worker import CheckHealth, Heartbeat
from harness.speech import transcribe
from inglenook.eval.words import plain_words
from tests.support.hearing import sounds_like


async def test_an_open_question_is_answered_by_the_llm_and_the_sound_says_the_text(stack, speech):
    async with stack.client() as client:
        reply = await client.ask_aloud(to_pcm(speech("Why do leaves change colour?")))
    assert plain_words(reply.heard).startswith("why do leaves change colo")
    assert (reply.outcome, reply.route) == ("answered", "llm")
    # Its start is enough, and the model may go on for half a minute.
    pieces = [piece for piece in reply.pieces if piece.kind == "answer"]
    early = [piece for piece in pieces if piece.offset < pieces[0].offset + 3 * VOICE_RATE]
    end = SAMPLE_BYTES * pieces[len(early)].offset if early != pieces else None
    heard = await transcribe(stack.home, reply.pcm[SAMPLE_BYTES * pieces[0].offset : end])
    assert sounds_like(heard, " ".join(piece.text for piece in early))


async def jobs_in_hand(stack):
    total = 0
    for service in ("stt", "brain", "tts_kokoro", "tts_piper"):
        async with Requester(stack.home, service) as requester:
            total += (await requester.call(CheckHealth(), Heartbeat)).jobs
    return total


@pytest.mark.parametrize(
    "moment",
    [
        lambda frame: getattr(frame, "state", "") == "thinking",
        lambda frame: getattr(frame, "final", False),
        lambda frame: isinstance(frame, protocol.PieceEnd),
    ],
    ids=["transcribing", "writing", "speaking"],
)
async def test_cancel_reaches_every_stage_and_only_the_next_answer_is_heard(stack, speech, moment):
    async with stack.client() as client:
        turn = client.new_turn()
        story = to_pcm(speech("Tell me a long story about a dragon."))
        for frame in (protocol.Listen(turn=turn), story, protocol.Done(turn=turn)):
            await client.send(frame)
        while not moment(await client.receive()):
            pass
        await client.send(protocol.Cancel(turn=turn))
        await client.reply_to(turn)
        await asyncio.sleep(0.2)
        assert await jobs_in_hand(stack) == 0
        await client.send(protocol.Ask(turn=client.new_turn(), text="What time is it?"))
        while not isinstance(frame := await client.receive(), protocol.End):
            assert frame.turn == turn + 1
    assert (frame.outcome, frame.route) == ("answered", "clock")
