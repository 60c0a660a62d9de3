"""Compares streamed Kokoro with the published vocoder, using the models in INGLENOOK_HOME.

python -m bench.streaming [VOICE...]
"""

import statistics
import sys
import time

import jiwer
import numpy as np

from bench.digits import words_and_digits
from bench.support import report
from common.audio import MIC_RATE, VOICE_RATE, resample
from common.bus.jobs import Job
from common.config.reader import load_config
from common.config.settings import KokoroSection
from common.messages import Request
from common.models import store
from common.speech.voices import StreamingVoice
from common.storage.home import Home
from harness.spectra import distance_db, join_steps
from services.stt import loader as stt
from services.stt.engine import Whisper
from services.tts_kokoro import loader as kokoro

_VOICES = ("af_heart", "af_bella", "am_michael", "bf_emma", "bm_george")
# None is among the sentences that a voice is calibrated on.
_SENTENCES = (
    "It's twenty past six.",
    "Nine times four is thirty six.",
    "Camels store fat in their humps,",
    "Is there anything else that you need?",
    "Thunder is the sound of air that lightning has heated.",
    "Snow is white because its tiny crystals scatter every colour of light alike.",
)


def compare(voice: StreamingVoice, whisper: Whisper) -> dict[str, object]:
    job = Job(Request())
    distances, steps, firsts, wholes = [], [], [], []
    heard: dict[str, list[str]] = {"streamed": [], "exact": []}
    for text in _SENTENCES:
        began, stream = time.monotonic(), voice.stream(text, job)
        first = next(stream)
        firsts.append(time.monotonic() - began)
        windows, began = [first, *stream], time.monotonic()
        sounds = {"streamed": np.concatenate(windows), "exact": voice.synthesise(text, job)}
        wholes.append(time.monotonic() - began)
        distances.append(distance_db(*sounds.values()))
        steps += join_steps(windows)
        for way, sound in sounds.items():
            words = whisper.transcribe(resample(sound, VOICE_RATE, MIC_RATE), job, final=True)
            heard[way].append(words_and_digits(words))
    said = list(map(words_and_digits, _SENTENCES))
    return {
        "mean_db": round(statistics.mean(distances), 2),
        "worst_db": round(max(distances), 2),
        "worst_join": round(max(steps), 2),
        "word_errors": {way: round(100 * jiwer.wer(said, got), 1) for way, got in heard.items()},
        "first_sound_ms": [round(1000 * statistics.median(one)) for one in (firsts, wholes)],
    }


def main() -> None:
    home = Home.from_env()
    config = load_config(home.config_file)
    whisper, _ = stt.load(home, config, store.require("stt", home, config))
    model = store.require("tts_kokoro", home, config)
    for name in sys.argv[1:] or _VOICES:
        chosen = config.model_copy(update={"tts_kokoro": KokoroSection(voice=name)})
        voice, problem = kokoro.load(home, chosen, model)
        if not isinstance(voice, StreamingVoice):
            sys.exit(problem)
        report(voice=name, **compare(voice, whisper))


if __name__ == "__main__":
    main()
