"""Compares Smart Turn with the endpointing rules: which cuts people off less, for the same wait.

    python -m bench.endings DATA MODEL

MODEL is Smart Turn v3's ONNX file. Both are asked at each pause that Silero finds. A clip is cut
off if a pause inside it lasts as long as the wait that was chosen there. Smart Turn waits a short
time if it is sure enough that the turn is over, and otherwise a long one. Those three numbers are
fitted on one half of the clips, to cut off the fewest with no more wait than the rules.
"""

import argparse
import asyncio
import itertools
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper.feature_extractor import FeatureExtractor

from bench.simulated.corpus import Corpus
from bench.support import report, running
from common.audio import MIC_RATE, Samples, to_pcm
from common.audio.silero import Silero
from common.bus.requester import Requester
from common.messages.stt import Transcribe, Transcript
from common.storage.home import Home
from services.gateway.turn.listening import endpointing

_MS = MIC_RATE // 1000
_ASKED_AFTER_MS = 200
_WINDOW_S = 8
_KINDS = {"hesitations": "speech-hesitations", "commands": "speech-ha-commands"}


@dataclass(frozen=True)
class Pause:
    """One silence in a clip, with the words before it."""

    length_ms: int | None  # None at the end of the clip
    words: str
    is_over: float  # by Smart Turn


Clips = dict[str, list[list[Pause]]]
Policy = Callable[[Pause], int]


def smart_turn(model: onnxruntime.InferenceSession, sound: Samples) -> float:
    size = _WINDOW_S * MIC_RATE
    window = np.pad(sound[-size:], (max(size - len(sound), 0), 0))
    window = (window - window.mean()) / np.sqrt(window.var() + 1e-7)
    features = FeatureExtractor(chunk_length=_WINDOW_S)(window, padding=0)
    return float(model.run(None, {"input_features": features[None]})[0].item())


async def read_pauses(home: Home, corpus: Corpus, file: Path) -> Clips:
    model, silero = onnxruntime.InferenceSession(str(file)), Silero()
    clips: Clips = {kind: [] for kind in _KINDS}
    async with Requester(home, "stt") as stt:
        for kind, folder in _KINDS.items():
            for _, sound in corpus.clips(folder):
                spans, pauses = silero.find_speech(sound).spans, []
                for (_, end), after in itertools.zip_longest(spans, spans[1:]):
                    length_ms = (after[0] - end) // _MS if after else None
                    if length_ms is None or length_ms >= _ASKED_AFTER_MS:
                        so_far = sound[: end + _ASKED_AFTER_MS * _MS]
                        words = (await stt.call(Transcribe(pcm=to_pcm(so_far)), Transcript)).text
                        pauses.append(Pause(length_ms, words, smart_turn(model, so_far)))
                clips[kind] += [pauses] if pauses else []
    return clips


def by_rules(pause: Pause) -> int:
    return endpointing.wait_ms(pause.words, endpointing.USUAL_WAIT_MS)


def by_model(sure: float, short_ms: int, long_ms: int, pause: Pause) -> int:
    return short_ms if pause.is_over > sure else long_ms


def cut_off(clips: Clips, policy: Policy) -> int:
    def cuts(pause: Pause) -> bool:  # no turn closes before it has words
        return bool(pause.words) and (pause.length_ms or 0) >= policy(pause)

    return sum(any(map(cuts, pauses)) for pauses in clips["hesitations"])


def waits_ms(clips: Clips, policy: Policy) -> dict[str, int]:
    return {
        kind: round(statistics.mean(policy(pauses[-1]) for pauses in clips[kind])) for kind in clips
    }


def fit(clips: Clips, kinds: tuple[str, ...]) -> tuple[float, int, int]:
    """Of those that wait no longer than the rules on each of `kinds`."""
    allowed, ranked = waits_ms(clips, by_rules), []
    sures = (0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.98)
    for choice in itertools.product(sures, range(200, 1501, 50), range(200, 3001, 100)):
        waits = waits_ms(clips, policy := partial(by_model, *choice))
        if choice[1] <= choice[2] and all(waits[kind] <= allowed[kind] for kind in kinds):
            ranked.append((cut_off(clips, policy), sum(waits.values()), choice))
    return min(ranked)[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    with running() as home:
        tuning, held_out = (
            asyncio.run(read_pauses(home, Corpus(arguments.data, half), arguments.model))
            for half in (0, 1)
        )
    policies: dict[str, Policy] = {"rules": by_rules}
    for choice in ((0.5, 200, 3000), fit(tuning, ("hesitations",)), fit(tuning, tuple(_KINDS))):
        policies[f"Smart Turn {choice}"] = partial(by_model, *choice)
    for (name, policy), half in itertools.product(policies.items(), ("tuning", "held-out")):
        clips = tuning if half == "tuning" else held_out
        cut = f"{cut_off(clips, policy)} of {len(clips['hesitations'])}"
        report(policy=name, half=half, cut_off=cut, mean_wait_ms=waits_ms(clips, policy))


if __name__ == "__main__":
    main()
