"""Chooses the few seconds of a recording that a voice is cloned from."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from common.audio import MIC_RATE, VOICE_RATE, Samples, level_db, resample
from common.audio.silero import Silero
from common.runtime.errors import UserError

# OmniVoice's makers advise 3 to 10 s. A longer clip slows every sentence.
_MIN_SPEECH_S = 2.5
_MAX_CLIP_S = 10.0
_MARGIN_S = 0.15  # Silero is late for soft first sounds, and early for last ones
_SAME_PHRASE_S = 0.2  # a shorter gap may lie inside a word
_MAX_PAUSE_S = 0.6  # a longer one is cut down to this, or the clone would drawl
_EDGE_WEIGHT = 4.0  # a second of pause around a clip counts as this many seconds of speech
_CUT_FROM_S = 7.0
_CUT_FRAME_S = 0.04

_SILENT_DB = -80.0
_LEVEL_DB = -20.0  # what OmniVoice brings a clip up to
_MAX_PEAK = 0.95

# Three tests for clipping. Many samples near the peak: it was clipped, then turned down. Many at
# full scale: it was clipped, then saved as MP3 or AAC. A low crest factor: both happened.
_PEAK_PERCENTILE, _NEAR_PEAK, _SHARE_NEAR_PEAK = 99.9, 0.9, 0.012
_FULL_SCALE, _SHARE_AT_FULL_SCALE = 0.97, 0.003
_MIN_CREST = 3.0

Span = tuple[float, float]


class _Candidate(NamedTuple):
    speech_s: float
    edges_s: float  # the pauses around it, which are longer between sentences than inside one
    spans: list[Span]


def choose_clip(samples: Samples, rate: int, name: str) -> Samples:
    """Returns the consecutive phrases with the most speech, normalised and at `VOICE_RATE`."""
    samples = samples - np.float32(samples.mean())
    if level_db(samples) < _SILENT_DB:
        raise UserError(f"{name} is silent. Check the microphone, and record it again.")
    phrases = _find_phrases(resample(samples, rate, MIC_RATE))
    if not phrases:
        raise UserError(f"{name} has no speech in it. Record someone talking, in a quiet room.")
    runs = sorted(_candidates(phrases), key=lambda run: -run.speech_s - _EDGE_WEIGHT * run.edges_s)
    if (most_s := max(run.speech_s for run in runs)) < _MIN_SPEECH_S:
        raise UserError(f"{name} has only {most_s:.1f} s of speech. Record about ten seconds.")
    for run in runs:
        clip = np.concatenate([_slice(samples, rate, *span) for span in run.spans])
        if run.speech_s >= max(_MIN_SPEECH_S, most_s / 2) and not _is_clipped(clip):
            clip = resample(clip, rate, VOICE_RATE)
            gain = min(10 ** ((_LEVEL_DB - level_db(clip)) / 20), _MAX_PEAK / np.abs(clip).max())
            return clip * np.float32(gain)
    raise UserError(
        f"{name} is clipped: it was recorded too loudly, and the clone would crackle. "
        "Move back from the microphone or turn its gain down, and record it again."
    )


def _is_clipped(clip: Samples) -> bool:
    size = np.abs(clip)
    peak = np.percentile(size, _PEAK_PERCENTILE)
    return bool(
        np.mean(size > _NEAR_PEAK * peak) > _SHARE_NEAR_PEAK
        or np.mean(size > _FULL_SCALE) > _SHARE_AT_FULL_SCALE
        or peak < _MIN_CREST * clip.std()
    )


def _find_phrases(samples: Samples) -> list[Span]:
    # Normalise by the 99th percentile, because the peak may be a knock on the phone.
    loud = float(np.percentile(np.abs(samples), 99)) or float(np.abs(samples).max())
    spans = Silero().find_speech(np.clip(samples * np.float32(0.25 / loud), -1, 1)).spans
    phrases: list[Span] = []
    for start, end in ((start / MIC_RATE, end / MIC_RATE) for start, end in spans):
        if phrases and start - phrases[-1][1] < _SAME_PHRASE_S:
            start = phrases.pop()[0]
        phrases.append((start, end))
    return [part for phrase in phrases for part in _split(samples, *phrase)]


def _split(samples: Samples, start: float, end: float) -> Iterator[Span]:
    """Splits an overlong phrase at its quietest moments."""
    while end - start > _MAX_CLIP_S:
        moments = np.arange(start + _CUT_FROM_S, start + _MAX_CLIP_S, _CUT_FRAME_S / 2)
        cut = min(
            moments, key=lambda at: level_db(_slice(samples, MIC_RATE, at, at + _CUT_FRAME_S))
        )
        yield start, (start := float(cut) + _CUT_FRAME_S / 2)
    yield start, end


def _candidates(phrases: list[Span]) -> Iterator[_Candidate]:
    """Yields each short enough run of phrases, padding each without overlapping the next."""
    bounds = [0.0, *((one[1] + after[0]) / 2 for one, after in pairwise(phrases)), np.inf]
    gaps = [np.inf, *(after[0] - one[1] for one, after in pairwise(phrases)), np.inf]
    for first in range(len(phrases)):
        run: list[Span] = []
        for at in range(first, len(phrases)):
            start, end = phrases[at]
            before = _MAX_PAUSE_S / 2 if run else _MARGIN_S
            wide = max(start - before, bounds[at]), min(end + _MAX_PAUSE_S / 2, bounds[at + 1])
            if run and sum(b - a for a, b in run) + end - wide[0] > _MAX_CLIP_S:
                break
            run = [*run, wide]
            speech_s = sum(end - start for start, end in phrases[first : at + 1])
            edges_s = sum(min(gaps[edge], _MAX_PAUSE_S) for edge in (first, at + 1))
            yield _Candidate(speech_s, edges_s, run)


def _slice(samples: Samples, rate: int, start: float, end: float) -> Samples:
    return samples[int(start * rate) : int(end * rate)]
