"""Runs RVC voice conversion, from the `infer-rvc-python` package."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from infer_rvc_python import BaseLoader
from infer_rvc_python.lib.rmvpe import RMVPE
from infer_rvc_python.main import load_hu_bert

from common.audio import MIC_RATE, VOICE_RATE, Samples, from_pcm, level_db, resample
from common.bus.jobs import Job
from common.models import torch_models
from common.runtime.errors import UserError
from common.speech.loaded_voices import LoadedVoices
from common.speech.postprocess import is_sound, level_gain
from common.speech.voice_library import RVC_INDEX, RVC_MODEL, FamilyVoice, VoiceLibrary

_TAG = "voice"
_CONTEXT_S = 1  # on each side. In half precision the package takes 3, which is most of a piece
_TAIL = MIC_RATE // 10  # of silence, since the package drops the last frame or two


class Rvc:
    """The RVC engine. The family's voices share its speech encoder and pitch estimator."""

    def __init__(self, folder: Path, library: VoiceLibrary, device: str, pitch_method: str) -> None:
        torch_models.set_up(device)
        logging.getLogger("infer_rvc_python").setLevel(logging.WARNING)
        self._only_cpu = device == "cpu"
        self._pitch_method = pitch_method
        self._cancel_hook = torch_models.CancelHook()
        self._voices = LoadedVoices(library, self._load)
        # The package would fetch either of these from the hub if it did not find it.
        config = BaseLoader(self._only_cpu).config
        self._encoder = load_hu_bert(config, str(folder / "hubert_base"))
        self._cancel_hook.attach(self._encoder)
        self._encoder.extract_features(torch.zeros(MIC_RATE, device=device))
        self._pitch = None
        if pitch_method == "rmvpe":
            if not (weights := folder / "rmvpe.pt").exists():
                raise UserError(
                    f'{folder} has no rmvpe.pt. Add it, or set tts_rvc.pitch_method = "pm".'
                )
            self._pitch = RMVPE(str(weights), config.is_half, device)
            self._cancel_hook.attach(self._pitch.model)
            self._pitch.infer_from_audio(np.zeros(MIC_RATE, np.float32))

    @property
    def loads(self) -> int:
        return self._voices.loads

    def convert(self, samples: Samples, voice: str, job: Job) -> Samples:
        """Returns `samples` in `voice`, with the same length, loudness and final pause."""
        loader, speech = self._voices.get(voice), np.trim_zeros(samples, "b")
        if not len(speech):
            return samples
        with self._cancel_hook.for_job(job):
            converted = _run(loader, resample(speech, VOICE_RATE, MIC_RATE))[: len(speech)]
        if not is_sound(converted):
            return samples[:0]
        pause = np.zeros(len(samples) - len(speech), np.float32)
        gain = np.float32(level_gain(converted, level=level_db(speech)))
        return np.concatenate([converted * gain, pause])

    def _load(self, voice: FamilyVoice, folder: Path) -> Any:
        if voice.rvc is None:
            raise UserError(f"The voice {voice.name} has no RVC model. See `inglenook voice add`.")
        # A loader holds one voice at a time, so each has its own, and they share the rest.
        loader = BaseLoader(self._only_cpu)
        loader.hu_bert_model, loader.model_pitch_estimator = self._encoder, self._pitch
        loader.config.x_pad = _CONTEXT_S
        loader.apply_conf(
            _TAG,
            file_model=str(folder / RVC_MODEL),
            file_index=str(index) if (index := folder / RVC_INDEX).exists() else "",
            pitch_algo=self._pitch_method,
            pitch_lvl=voice.rvc.pitch,
            index_influence=voice.rvc.index_rate,
        )
        _run(loader, np.zeros(MIC_RATE, np.float32))  # which loads it
        self._cancel_hook.attach(loader.model_vc["net_g"])
        return loader


def _run(loader: Any, samples: Samples) -> Samples:
    # Samples that are not finite would be turned into integers without a word.
    with np.errstate(invalid="raise"):
        pcm, rate = loader.generate_from_cache((np.pad(samples, (0, _TAIL)), MIC_RATE), _TAG)
    return resample(from_pcm(pcm.tobytes()), rate, VOICE_RATE)
