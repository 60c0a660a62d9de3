"""Whisper, through faster-whisper."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from common import hardware
from common.audio import MIC_RATE, Samples
from common.silero import Silero
from services.stt.judge import Decoding, deserves_second_try, may_be_luck, was_said

_LANGUAGE = "en"

# Whisper's ordinary path pads every clip to the full window, and encoding that is most of its time.
# It also takes a shorter one, but then it looks for the end of the window, and loops if there is
# none. So the last of an encoded full window of silence is put after each short one.
_FULL_WINDOW_S = 30
_SHORT_WINDOW_S = 5
_CAPTION_WINDOW_S = 3  # less exact, and sooner off the cores that the final transcript needs
_SILENCE_AFTER_S = 1
_ENDING_FRAMES = 100
_FRAMES_PER_S = 100

_MARGIN = int(0.3 * MIC_RATE)  # Silero is late for soft first sounds, and early for last ones
_SHIFT = MIC_RATE // 2  # for a second opinion
_TOKENS_PER_S = 8  # counting quickly takes about six
_SPARE_TOKENS = 10
_MAX_LENGTH = 448  # the decoder's context
_QUIET_PEAK = 0.1


class Whisper:
    def __init__(self, folder: Path) -> None:
        self._silero = Silero()
        self._model = WhisperModel(
            str(folder),
            compute_type="int8",
            cpu_threads=hardware.inference_threads(),
            num_workers=2,  # a caption and a final transcript can run at once
        )
        self._tokenizer = Tokenizer(
            self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", _LANGUAGE
        )
        self._prompt = self._model.get_prompt(self._tokenizer, [], without_timestamps=True)
        self._suppressed = get_suppressed_tokens(self._tokenizer, [-1])
        silence = self._encode(np.zeros(0, np.float32), _FULL_WINDOW_S)
        self._ending = silence[:, -_ENDING_FRAMES:].copy()

    @property
    def device(self) -> str:
        return str(self._model.model.device)

    def warm_up(self) -> None:
        self._decode(np.zeros(MIC_RATE, np.float32), _SHORT_WINDOW_S, lambda: None)

    def transcribe(self, samples: Samples, checkpoint: Callable[[], None], *, final: bool) -> str:
        """What was said, or nothing if it was only noise."""
        speech = self._silero.find_speech(samples)
        if not speech.spans:
            return ""
        clip = _audible(samples[max(0, speech.spans[0][0] - _MARGIN) : speech.end + _MARGIN])
        seconds = math.ceil(len(clip) / MIC_RATE)
        if seconds > _FULL_WINDOW_S:
            return self.transcribe_exactly(clip, checkpoint)
        shortest = _SHORT_WINDOW_S if final else _CAPTION_WINDOW_S
        window = min(max(shortest, seconds + _SILENCE_AFTER_S), _FULL_WINDOW_S)
        decoding = self._decode(clip, window, checkpoint)
        if window < _FULL_WINDOW_S and deserves_second_try(decoding, speech.peak):
            if not final:
                return ""  # the next caption comes sooner than a second try would
            decoding = self._decode(clip, _FULL_WINDOW_S, checkpoint)
        said = was_said(decoding, speech.peak)
        if said and final and window < _FULL_WINDOW_S and may_be_luck(decoding, speech.peak):
            moved = self._decode(np.pad(clip, (_SHIFT, 0)), window, checkpoint)
            said = was_said(moved, speech.peak)
        return decoding.text if said else ""

    def transcribe_exactly(self, samples: Samples, checkpoint: Callable[[], None]) -> str:
        """faster-whisper's ordinary path."""
        segments, _ = self._model.transcribe(samples, language=_LANGUAGE)
        text = ""
        for segment in segments:
            checkpoint()
            text += segment.text
        return text.strip()

    def _encode(self, clip: Samples, window_s: int) -> Samples:
        padded = np.pad(clip, (0, window_s * MIC_RATE - len(clip)))
        features = self._model.feature_extractor(padded)[:, : window_s * _FRAMES_PER_S]
        return np.array(self._model.encode(features))

    def _decode(self, clip: Samples, window_s: int, checkpoint: Callable[[], None]) -> Decoding:
        seconds = len(clip) / MIC_RATE
        checkpoint()
        encoded = self._encode(clip, window_s)
        if window_s < _FULL_WINDOW_S - 2:
            encoded = np.concatenate([encoded, self._ending], axis=1)
        checkpoint()
        # CTranslate2 writes at most half of max_length.
        limit = min(int(seconds * _TOKENS_PER_S) + _SPARE_TOKENS, _MAX_LENGTH // 2)
        (result,) = self._model.model.generate(
            StorageView.from_array(encoded),
            [self._prompt],
            beam_size=1,
            max_length=2 * limit,
            suppress_tokens=self._suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        (tokens,) = result.sequences_ids
        return Decoding(
            text=self._tokenizer.decode(tokens).strip(),
            seconds=seconds,
            log_probability=result.scores[0],
            no_speech_probability=result.no_speech_prob,
            finished=len(tokens) < limit,
        )


def _audible(clip: Samples) -> Samples:
    """Raises a very quiet clip, on which Whisper tends to loop."""
    peak = float(np.abs(clip).max())
    return clip * np.float32(_QUIET_PEAK / peak) if 0 < peak < _QUIET_PEAK else clip
