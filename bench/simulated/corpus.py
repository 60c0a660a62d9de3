"""Loads the recordings for the simulated room."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from bench.support import read_clips
from common.audio import MIC_RATE, Samples, level_db, resample
from common.audio.silero import Silero
from harness.room.acoustics import at_level

Clip = tuple[str, Samples]

TALKER_DB = -23.0  # as loud as the built-in voice's replies
_FRAME = MIC_RATE // 100
_SOFTEST_DB = 20.0  # under the speech's level, for its first and last sound
_SILERO_LATE = MIC_RATE // 5  # at the most
_SILERO_USUALLY_LATE_S = 0.05


@dataclass(frozen=True)
class Corpus:
    """One half of the recordings: alternate lines of each manifest."""

    folder: Path
    half: int

    def clips(self, *names: str) -> list[Clip]:
        return [clip for name in names for clip in read_clips(self.folder / name)[self.half :: 2]]

    @cached_property
    def wake_words(self) -> list[Samples]:
        return [sound for text, sound in self.clips("wakeword-picovoice") if text == "alexa"]

    @cached_property
    def talkers(self) -> list[Clip]:
        clips = self.clips("speech-ha-commands", "speech-numbers-an4", "speech-children")
        return [(text, at_level(speech_of(sound), TALKER_DB)) for text, sound in clips]

    @cached_property
    def noises(self) -> list[Samples]:
        return [sound for _, sound in self.clips("noise-household", "noise-esc10")]

    @cached_property
    def response(self) -> Samples:
        """From its direct sound on, and of one ear."""
        folder = self.folder / "rir-cc0"
        line = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()[self.half]
        sound, rate = soundfile.read(
            folder / json.loads(line)["file"], dtype="float32", always_2d=True
        )
        start = max(int(np.abs(sound[:, 0]).argmax()) - rate // 1000, 0)
        return resample(np.ascontiguousarray(sound[start:, 0]), rate, MIC_RATE)


def speech_starts_s(sound: Samples) -> float:
    """A clip may begin with a breath, or with its own room's noise."""
    spans = Silero().find_speech(np.pad(sound, (MIC_RATE, 0))).spans or [(0, 0)]
    return max(spans[0][0] / MIC_RATE - 1 - _SILERO_USUALLY_LATE_S, 0)


def speech_of(sound: Samples) -> Samples:
    """From its first sound to its last. It is all of the clip if Silero finds none."""
    spans = Silero().find_speech(sound).spans or [(0, len(sound))]
    near = sound[max(spans[0][0] - _SILERO_LATE, 0) : spans[-1][1] + _SILERO_LATE]
    frames = near[: len(near) // _FRAME * _FRAME].reshape(-1, _FRAME)
    loud = np.flatnonzero([level_db(one) > level_db(near) - _SOFTEST_DB for one in frames])
    return near[max(loud[0] - 1, 0) * _FRAME : (loud[-1] + 3) * _FRAME]
