"""The trials of the wake word: heard, heard falsely, and what waiting for it costs."""

import asyncio
import itertools
import json
import math
import statistics
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack

import jiwer
import numpy as np
import psutil

from bench.digits import words_and_digits
from bench.simulated.corpus import TALKER_DB, Corpus, speech_of
from bench.support import percent_of_a_core, processes_of, report
from common.audio import MIC_RATE, Samples, from_pcm, level_db, resample, to_pcm
from common.protocol import Begin, Cancel, Mic, Piece, Ping, Pong
from common.storage.home import Home
from harness.room.acoustics import RoomAudio, at_level, through
from harness.room.tablet import Tablet, tablet_in
from harness.speech import speak
from inglenook import Client
from inglenook.clients import local_client

_WAKE = Mic(mode="wake", follow_up=False)
_NOISES_A_CLIP = 3
_PAGE_RATE = 48_000
_SPEECH = ("speech-children", "speech-hesitations", "speech-ha-commands", "speech-numbers-an4")
_QUESTIONS = ("What time is it?", "What is seven times eight?", "Why is the sky blue?")


async def heard(home: Home, corpus: Corpus) -> None:
    household = [sound for _, sound in corpus.clips("noise-household")]
    noises, quiet, noisy = itertools.cycle(household), [], []
    async with tablet_in(RoomAudio(None), local_client(home, playback=True), _WAKE) as tablet:
        for clip in corpus.wake_words:
            quiet.append(await _wakes(tablet, clip))
            for noise in itertools.islice(noises, _NOISES_A_CLIP):
                led_in = np.pad(clip, (MIC_RATE, 0))
                under = at_level(np.resize(noise, len(led_in)), level_db(speech_of(clip)) - 10)
                noisy.append(await _wakes(tablet, led_in + under))
    report(trial="wake word", quiet=_share(quiet), noise_at_10_db=_share(noisy))


async def one_breath(home: Home, corpus: Corpus) -> None:
    commands = [clip for clip in corpus.talkers if len(clip[0].split()) > 2]
    said, got = [], []
    async with tablet_in(RoomAudio(None), local_client(home, playback=True), _WAKE) as tablet:
        for word, (text, command) in zip(corpus.wake_words, commands, strict=False):
            tablet.frames.clear()
            tablet.say(sound := np.concatenate([at_level(speech_of(word), TALKER_DB), command]))
            await tablet.until(lambda: tablet.questions, len(sound) / MIC_RATE + 4)
            await tablet.cancel()
            await asyncio.sleep(2)
            if tablet.all(Begin):
                said.append(words_and_digits(text))
                got.append(words_and_digits(" ".join(tablet.questions[:1])))
    report(
        trial="one breath",
        woke=f"{len(got)} of {len(corpus.wake_words)}",
        kept_the_name=sum("alex" in text for text in got),
        word_errors=round(jiwer.wer(said, got), 3),
        heard=got,
    )


async def heard_falsely(home: Home, corpus: Corpus, hours: float) -> None:
    """The audio is sent as fast as it is taken. Each kind of it is counted by itself."""
    speech = [sound for _, sound in corpus.clips(*_SPEECH)]
    speech += [sound for text, sound in corpus.clips("wakeword-picovoice") if text != "alexa"]
    kinds = {
        "recorded": (_each([*speech, *corpus.noises]), math.inf),
        "synthesised": (_read_aloud(home, corpus), hours / 20),
        "remixed": (_each(_remixes(speech, corpus)), hours * 19 / 20),
    }
    for kind, (sounds, most_hours) in kinds.items():
        async with local_client(home) as client:
            await client.send(_WAKE)
            wakes: list[float] = []
            counting, sent_s = asyncio.create_task(_count_wakes(client, wakes)), 0.0
            async for sound in sounds:
                for start in range(0, len(sound), MIC_RATE):
                    await client.send(to_pcm(sound[start : start + MIC_RATE]))
                if (sent_s := sent_s + len(sound) / MIC_RATE) >= most_hours * 3600:
                    break
            await client.send(bytes(2 * MIC_RATE))
            await client.send(Ping())
            await counting
        report(trial="false wakes", audio=kind, hours=round(sent_s / 3600, 2), wakes=len(wakes))


async def waiting(home: Home, corpus: Corpus) -> None:
    """Four devices send a page's 48 kHz of household noise, while a fifth asks."""
    processes = processes_of(home)
    noise = np.concatenate([sound for _, sound in corpus.clips("noise-household")] * 8)
    pcm = to_pcm(resample(at_level(noise, TALKER_DB - 15), MIC_RATE, _PAGE_RATE))
    questions = [from_pcm(await speak(home, text)) for text in _QUESTIONS]
    name = np.pad(from_pcm(await speak(home, "Alexa,")), (0, MIC_RATE // 10))
    times: dict[str, list[float]] = {"alone": [], "beside_four": [], "woken_beside_four": []}
    percents = {"none": await _settled_percent(processes)}
    for round_ in range(5):
        times["alone"] += await _answer_times(home, questions)
        async with AsyncExitStack() as stack:
            for _ in range(4):
                client = await stack.enter_async_context(local_client(home, rate=_PAGE_RATE))
                await client.send(_WAKE)
                stack.callback(asyncio.create_task(client.send_live(pcm)).cancel)
            if not round_:
                percents["four"] = await _settled_percent(processes)
            times["beside_four"] += await _answer_times(home, questions)
            times["woken_beside_four"] += await _answer_times(home, questions, name)
    medians = {kind: round(statistics.median(ms)) for kind, ms in times.items()}
    means = {kind: round(statistics.mean(ms)) for kind, ms in times.items()}
    report(trial="waiting", percent_of_a_core=percents, median_ms=medians, mean_ms=means)


async def _wakes(tablet: Tablet, sound: Samples) -> bool:
    tablet.frames.clear()
    tablet.say(sound)
    woke = await tablet.until(lambda: tablet.all(Begin), len(sound) / MIC_RATE + 1.5)
    await tablet.cancel()
    tablet.air.clear()
    await asyncio.sleep(1)
    return woke


def _share(results: list[bool]) -> str:
    return f"{sum(results)} of {len(results)}"


async def _count_wakes(client: Client, wakes: list[float]) -> None:
    async def count(until: type[Pong] | None) -> None:
        while not isinstance(frame := await client.receive(), until or ()):
            if isinstance(frame, Begin):
                wakes.append(time.monotonic())
                await client.send(Cancel(turn=frame.turn))

    await count(Pong)
    await asyncio.wait([last := asyncio.create_task(count(None))], timeout=3)  # for its check
    last.cancel()


async def _each(sounds: Iterator[Samples] | list[Samples]) -> AsyncIterator[Samples]:
    for sound in sounds:
        yield sound


async def _read_aloud(home: Home, corpus: Corpus) -> AsyncIterator[Samples]:
    """Requests to an assistant, by Piper, each at another pitch."""
    file, random = corpus.folder / "text-clinc150/requests.jsonl", np.random.default_rng(0)
    texts = [json.loads(line)["text"] for line in file.read_text(encoding="utf-8").splitlines()]
    for text in random.permutation(texts[corpus.half :: 2]):
        if "alexa" not in text:
            yield _at_another_pitch(from_pcm(await speak(home, text, which_voice=-1)), random)


def _remixes(speech: list[Samples], corpus: Corpus) -> Iterator[Samples]:
    """Two talkers and a noise at once, at other pitches and levels, and half in the room."""
    random = np.random.default_rng(0)
    while True:
        voices = [speech[at] for at in random.integers(len(speech), size=8)]
        main, other = (
            np.concatenate([_at_another_pitch(one, random) for one in half])
            for half in (voices[:4], voices[4:])
        )
        noise = _at_another_pitch(corpus.noises[random.integers(len(corpus.noises))], random)
        mix = at_level(main, 0)
        for under in (other, noise):
            mix += at_level(np.resize(under, len(mix)), -random.uniform(0, 30))
        mix = through(mix, corpus.response) if random.random() < 0.5 else mix
        yield at_level(mix, random.uniform(-40, -20))


def _at_another_pitch(sound: Samples, random: np.random.Generator) -> Samples:
    return resample(sound, MIC_RATE, 100 * int(random.integers(130, 200)))


async def _settled_percent(processes: list[psutil.Process]) -> float:
    await asyncio.sleep(5)
    return round(await percent_of_a_core(processes, 30), 1)


async def _answer_times(
    home: Home, questions: list[Samples], name: Samples | None = None
) -> list[float]:
    """From the last word to the answer's first piece, after a tap or else the `name`."""
    times = []
    for question in questions:
        mic = Mic(mode="tap") if name is None else _WAKE
        async with tablet_in(RoomAudio(None), local_client(home, playback=True), mic) as tablet:
            await asyncio.sleep(1)
            if name is None:
                await tablet.ask()
            sound = question if name is None else np.concatenate([name, question])
            last_word_at = tablet.say(sound) + len(sound) / MIC_RATE
            await tablet.until(lambda: tablet.all(Piece), 30)
            answered_at = next(at for at, frame in tablet.frames if isinstance(frame, Piece))
            times.append(1000 * (answered_at - last_word_at))
            await tablet.cancel()
    return times
