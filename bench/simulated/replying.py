"""The trials during a reply: its own echo, a person who interrupts, and noise."""

import asyncio
import itertools
import statistics
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

import jiwer
import numpy as np

from bench.digits import words_and_digits
from bench.simulated.corpus import TALKER_DB, Clip, Corpus, speech_starts_s
from bench.support import report
from common.audio import MIC_RATE, Samples, from_pcm
from common.protocol import Begin, Duck, End, Heard, Mic, MicMode
from common.storage.home import Home
from harness.room.acoustics import Echo, RoomAudio, at_level, with_gain
from harness.room.tablet import Tablet, tablet_in
from harness.speech import speak
from inglenook.clients import local_client

T = TypeVar("T")

_ECHO_DBS = (-15, -6)
_REPLIES_A_ROOM = 5  # each room is a new connection, whose canceller has everything to learn
_LONGEST_S = 60
_CALIBRATION = "The quick brown fox jumps over the lazy dog, and then has a good long sleep."


def _verses(corpus: Corpus) -> Iterator[str]:
    """A skill reads them, so that the replies are the same in every run."""
    for chapter in itertools.count(10 + corpus.half, 2):
        yield from (f"Read Proverbs {chapter}:{verse}" for verse in range(1, 25))


def _in_fives(trials: Sequence[T]) -> Iterator[tuple[int, Sequence[T]]]:
    starts = range(0, len(trials), _REPLIES_A_ROOM)
    return enumerate(trials[start : start + _REPLIES_A_ROOM] for start in starts)


@asynccontextmanager
async def _room(home: Home, corpus: Corpus, number: int, mode: MicMode) -> AsyncIterator[Tablet]:
    random = np.random.default_rng([corpus.half, number])
    voice = from_pcm(await speak(home, _CALIBRATION))
    echo = Echo(
        with_gain(corpus.response, _ECHO_DBS[number % 2], voice),
        late_ms=(50, 300, 100, 250, 150, 200)[number // 2 % 6],
        drift_ppm=random.uniform(-100, 100),
    )
    mic = Mic(mode=mode, follow_up=True, interrupt=True)
    async with tablet_in(RoomAudio(echo, number), local_client(home, playback=True), mic) as tablet:
        yield tablet


async def _start_reply(tablet: Tablet, request: str, played_s: float) -> None:
    tablet.frames.clear()
    await tablet.ask(request)
    if not await tablet.until(lambda: tablet.played_s >= played_s or tablet.is_done, _LONGEST_S):
        raise TimeoutError(f"There was no reply to {request}.")


def _ducked_at(tablet: Tablet) -> list[float]:
    return [at for at, frame in tablet.frames if isinstance(frame, Duck) and frame.on]


async def answers_itself(home: Home, corpus: Corpus, replies: int, at_once: int) -> None:
    """Half with the microphone open to any speech, and half with a follow-up."""
    answered, ducks = [], []
    rooms = _in_fives(list(itertools.islice(_verses(corpus), replies)))

    async def take_rooms() -> None:
        for number, requests in rooms:
            async with _room(home, corpus, number, "open" if number % 4 < 2 else "wake") as tablet:
                for request in requests:
                    await _start_reply(tablet, request, _LONGEST_S)
                    await asyncio.sleep(2.5)
                    begun = [one.cause for one in tablet.all(Begin) if one.cause != "follow_up"]
                    if begun or tablet.questions:
                        answered.append([number, *begun, *tablet.questions])
                    ducks.append(len(_ducked_at(tablet)))
                    await tablet.cancel()

    await asyncio.gather(*(take_rooms() for _ in range(at_once)))
    report(
        trial="its own echo", replies=len(ducks), answered_itself=answered, false_ducks=sum(ducks)
    )


async def interruptions(home: Home, corpus: Corpus) -> None:
    """Each clip is also asked after a tap, with no reply and so no echo."""
    random, verses = np.random.default_rng(corpus.half), _verses(corpus)
    ducks_ms, leads_ms, over_echo, plain = [], [], [], []
    for number, clips in _in_fives(corpus.talkers):
        async with _room(home, corpus, number, "wake") as tablet:
            for _, sound in clips:
                await _start_reply(tablet, next(verses), random.uniform(0.5, 3))
                began = tablet.say(sound)
                over_echo.append(await _words_of(tablet, sound))
                ducked = [at - began for at in _ducked_at(tablet) if at >= began]
                ducks_ms.append(round(1000 * ducked[0]) if ducked else 9999)
                leads_ms.append(round(1000 * speech_starts_s(sound)))
                tablet.frames.clear()
                await tablet.ask()
                await asyncio.sleep(0.3)
                tablet.say(sound)
                plain.append(await _words_of(tablet, sound, after_a_tap=True))
    report(
        trial="interruptions",
        clips=len(ducks_ms),
        taken=sum(map(bool, over_echo)),
        heard_after_a_tap=sum(map(bool, plain)),
        ducked_in_250_ms_of_the_clip=sum(ms <= 250 for ms in ducks_ms),
        ducked_in_250_ms_of_speech=int(np.sum(np.subtract(ducks_ms, leads_ms) <= 250)),
        median_duck_ms=statistics.median(ducks_ms),
        word_errors=_word_errors(corpus.talkers, over_echo),
        word_errors_after_a_tap=_word_errors(corpus.talkers, plain),
        differences=[
            [text, *both]
            for (text, _), *both in zip(corpus.talkers, over_echo, plain, strict=True)
            if len(set(map(words_and_digits, both))) > 1
        ],
    )


async def _words_of(tablet: Tablet, sound: Samples, *, after_a_tap: bool = False) -> str:
    def words() -> list[str]:
        finals = [one.text for one in tablet.all(Heard) if one.final]
        return finals if after_a_tap else tablet.questions

    await tablet.until(words, len(sound) / MIC_RATE + 4)
    await tablet.cancel()
    tablet.air.clear()
    await asyncio.sleep(0.5)
    return " ".join(words()[:1])


def _word_errors(clips: list[Clip], heard: list[str]) -> float:
    said = [words_and_digits(text) for text, _ in clips]
    return round(jiwer.wer(said, list(map(words_and_digits, heard))), 3)


async def noisy_replies(home: Home, corpus: Corpus) -> None:
    """Each noise comes once as loud as a talker, and once 10 dB under."""
    verses, stopped, paused_s = _verses(corpus), [], []
    noises = [
        at_level(noise[: 6 * MIC_RATE], TALKER_DB - under)
        for noise in corpus.noises
        for under in (0, 10)
    ]
    for number, sounds in _in_fives(noises):
        async with _room(home, corpus, number, "wake") as tablet:
            for noise in sounds:
                await _start_reply(tablet, next(verses), 0.7)
                turn = tablet.turn
                tablet.say(noise)
                await tablet.until(lambda: tablet.is_done or tablet.all(Begin), _LONGEST_S)
                ended = [one.outcome for one in tablet.all(End) if one.turn == turn]
                causes = [one.cause for one in tablet.all(Begin) if one.cause != "follow_up"]
                if causes or ended != ["answered"]:
                    await tablet.until(lambda: tablet.questions, 3)
                    stopped.append([*causes, *tablet.questions])
                ducks = [(at, one.on) for at, one in tablet.frames if isinstance(one, Duck)]
                paused_s.append(sum(b - a for (a, on), (b, _) in itertools.pairwise(ducks) if on))
                await tablet.cancel()
                tablet.air.clear()
    report(
        trial="noise in a reply",
        replies=len(noises),
        stopped=stopped,
        median_pause_s=round(statistics.median(paused_s), 1),
        longest_pause_s=round(max(paused_s), 1),
    )
