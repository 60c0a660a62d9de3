"""A parent's recording, spoken by Piper, and saved as a phone or an editor would save it."""

import av
import numpy as np

from common.audio import VOICE_RATE, resample
from tests.support.speech import piper_says

WORDS = (
    "Good evening, my dears. It is nearly time for bed. "
    "Please put your toys away, and then we can read a story together."
)
CODECS = {".wav": "pcm_s16le", ".mp3": "libmp3lame", ".m4a": "aac", ".flac": "flac"}


def spoken(text=WORDS):
    samples = piper_says(text)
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
