"""Real speech to put to the real models. Each text is synthesised once, and kept on disk."""

import hashlib
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import platformdirs

from common.audio import MIC_RATE, VOICE_RATE, resample
from common.bus.jobs import Job
from common.config.settings import Config
from common.messages import Request
from common.models import store
from common.storage.files import write_atomically
from common.storage.home import APP, Home

CACHE = platformdirs.user_cache_path(APP) / "test-speech"


def kokoro_says(text, rate=MIC_RATE):
    """With no silence at either end."""
    samples = _cached("tts_kokoro", text, _kokoro)
    (sounding,) = (abs(samples) > 0.005).nonzero()
    return resample(samples[sounding[0] : sounding[-1]], VOICE_RATE, rate)


def piper_says(text):
    """At VOICE_RATE."""
    return _cached("tts_piper", text, _piper)


def steady_piper(folder):
    """The installed voice with no randomness, so that Whisper hears the same in every run."""
    weights = _model("tts_piper").weights
    settings = json.loads(Path(f"{weights}.json").read_bytes())
    settings["inference"] |= {"noise_scale": 0, "noise_w": 0}
    (steady := folder / "steady.onnx").symlink_to(weights)
    Path(f"{steady}.json").write_text(json.dumps(settings))
    return steady


def _cached(role, text, load_voice):
    file = CACHE / f"{hashlib.sha256(repr((_model(role).name, text)).encode()).hexdigest()}.f32"
    if not file.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        samples = load_voice().synthesise(text, Job(Request()))
        write_atomically(file, samples.astype(np.float32).tobytes())
    return np.fromfile(file, np.float32)


@cache
def _model(role):
    return store.require(role, Home.from_env(), Config())


@cache
def _kokoro():
    from services.tts_kokoro.loader import load

    return load(Home.from_env(), Config(), _model("tts_kokoro"))[0]


@cache
def _piper():
    from services.tts_piper.engine import Piper

    with TemporaryDirectory() as folder:
        return Piper(steady_piper(Path(folder)))
