"""A parent's recording, spoken by Piper, and saved as a phone or an editor would save it."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from common.audio import VOICE_RATE, resample
from common.bus.jobs import Job
from common.config import Config
from common.home import Home
from common.messages import Request
from common.models import store
from services.tts_piper.engine import Piper

WORDS = (
    "Good evening, my dears. It is nearly time for bed. "
    "Please put your toys away, and then we can read a story together."
)
CODECS = {".wav": "pcm_s16le", ".mp3": "libmp3lame", ".m4a": "aac", ".flac": "flac"}


def steady_piper(folder):
    """The installed voice with no randomness, so that Whisper hears the same in every run."""
    weights = store.require("tts_piper", Home.from_env(), Config()).weights
    settings = json.loads(Path(f"{weights}.json").read_bytes())
    settings["inference"] |= {"noise_scale": 0, "noise_w": 0}
    (steady := folder / "steady.onnx").symlink_to(weights)
    Path(f"{steady}.json").write_text(json.dumps(settings))
    return steady


@cache
def spoken(text=WORDS):
    with TemporaryDirectory() as folder:
        piper = Piper(steady_piper(Path(folder)))
    samples = piper.synthesise(text, Job(Request()))
    return samples * np.float32(0.5 / np.abs(samples).max())


def save(file, *channels, rate=44_100):
    layout = "stereo" if len(channels) == 2 else "mono"
    planes = np.array([resample(one.astype(np.float32), VOICE_RATE, rate) for one in channels])
    frame = av.AudioFrame.from_ndarray(np.clip(planes, -1, 1), format="fltp", layout=layout)
    frame.rate = rate
    with av.open(str(file), "w") as container:
        stream = container.add_stream(CODECS[file.suffix.lower()], rate=rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file
