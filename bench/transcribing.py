"""Compares Whisper's short window with faster-whisper's ordinary path, in INGLENOOK_HOME.

    python -m bench.transcribing [--noise FOLDER] [--most N] FOLDER...

Each folder has a `manifest.jsonl` with a `file` on each line, and a `text` if it holds speech.
"""

import argparse
import asyncio
import itertools
import statistics
import time
from pathlib import Path

import jiwer
import numpy as np

from bench.digits import words_and_digits
from bench.support import read_clips, report, running
from common.audio import MIC_RATE, Samples, level_db, to_pcm
from common.bus.requester import Requester
from common.messages.stt import Transcribe, Transcript
from common.storage.home import Home

_SPEECH_ABOVE_NOISE_DB = 10


def mixed(speech: Samples, noise: Samples) -> Samples:
    under = np.resize(np.roll(noise, MIC_RATE - int(np.abs(noise).argmax())), len(speech))
    gain = 10 ** ((level_db(speech) - level_db(under) - _SPEECH_ABOVE_NOISE_DB) / 20)
    mix: Samples = speech + under * np.float32(gain)
    return mix / np.float32(max(np.abs(mix).max(), 1))


async def compare(stt: Requester, clips: list[tuple[str, Samples]]) -> dict[str, object]:
    figures: dict[str, object] = {"clips": len(clips)}
    for mode in ("final", "exact"):
        heard, times = [], []
        for _, sound in clips:
            began = time.monotonic()
            request = Transcribe(pcm=to_pcm(sound), mode=mode, deadline_s=300)
            heard.append(words_and_digits((await stt.call(request, Transcript)).text))
            times.append(time.monotonic() - began)
        errors = jiwer.wer([words_and_digits(text) for text, _ in clips], heard)
        median_ms = round(1000 * statistics.median(times))
        figures[mode] = {"word_errors": round(100 * errors, 1), "median_ms": median_ms}
    return figures


async def measure(home: Home, options: argparse.Namespace) -> None:
    noises = [sound for _, sound in read_clips(options.noise)] if options.noise else []
    async with Requester(home, "stt") as stt:
        for folder in options.folders:
            clips = read_clips(folder)
            clips = clips[:: -(-len(clips) // (options.most or len(clips)))]
            report(folder=folder.name, noise=False, **await compare(stt, clips))
            pairs = zip(clips, itertools.cycle(noises), strict=False)
            if noisy := [(text, mixed(sound, noise)) for (text, sound), noise in pairs]:
                report(folder=folder.name, noise=True, **await compare(stt, noisy))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--noise", type=Path, help="also with these clips mixed in")
    parser.add_argument("--most", type=int, help="clips from a folder, evenly spaced")
    options = parser.parse_args()
    with running() as home:
        asyncio.run(measure(home, options))


if __name__ == "__main__":
    main()
