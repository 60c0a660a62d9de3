"""Runs OmniVoice on torch, from its makers' package."""

import hashlib
import json
import logging
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
from omnivoice import OmniVoice, OmniVoiceGenerationConfig, VoiceClonePrompt
from safetensors import safe_open

from common.audio import VOICE_RATE, Samples, resample
from common.bus.jobs import Job, JobCancelled
from common.messages import Request
from common.messages.tts import Design
from common.models import torch_models
from common.runtime.cuda import describe_fatal_error
from common.runtime.errors import UserError, one_line
from common.speech.loaded_voices import LoadedVoices
from common.speech.pieces import MAX_PIECE, split_pieces
from common.speech.voice_library import CHECKPOINT, CLIP, FamilyVoice, VoiceLibrary

log = logging.getLogger(__name__)

_CODEC = "audio_tokenizer"
_DESIGN_STEPS = 32  # it is done once, so it can take the makers' full number
_COMMANDS = re.compile(r"[\[\]<>|]")  # brackets mark sounds, phonemes and special tokens


@dataclass(frozen=True)
class Clone:
    """An OmniVoice model with one speaker's prompt."""

    model: Any
    prompt: Any  # with none, each call draws another speaker
    steps: int
    cancel_hook: torch_models.CancelHook
    files = ()

    def synthesise(self, text: str, job: Job, speed: float = 1.0, instruct: str = "") -> Samples:
        text = _COMMANDS.sub(" ", text).strip()
        # A piece may have grown as its numbers were spelled out.
        pieces = [text] if len(text) <= MAX_PIECE else split_pieces(text, first_at_clause=False)
        # The package's own trim goes by a fixed level, and its fade would soften a first sound.
        settings = OmniVoiceGenerationConfig(
            num_step=self.steps, postprocess_output=False, pad_duration=0, fade_duration=0.01
        )
        parts = [np.zeros(0, np.float32)]
        with self.cancel_hook.for_job(job):
            for piece in filter(None, pieces):
                parts += self.model.generate(
                    piece,
                    language="en",
                    voice_clone_prompt=self.prompt,
                    instruct=instruct or None,
                    speed=speed,
                    generation_config=settings,
                )
        sound = np.concatenate(parts).astype(np.float32)
        return resample(sound, self.model.sampling_rate, VOICE_RATE)


class Omni:
    """The OmniVoice engine, which loads a `Clone` for each of the family's voices."""

    files = ()  # so a family's voice is never left in the models folder

    def __init__(self, folder: Path, library: VoiceLibrary, device: str, steps: int) -> None:
        torch_models.set_up(device)
        self._codec = folder / _CODEC
        self._device = device
        self._steps = steps
        self._cancel_hook = torch_models.CancelHook()
        self._base = self._load(folder)
        self._clones = LoadedVoices(library, self._clone)

    @property
    def loads(self) -> int:
        return self._clones.loads

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        return Clone(self._base, None, self._steps, self._cancel_hook).synthesise(text, job, speed)

    def named(self, name: str) -> Clone:
        return self._clones.get(name)

    def design(self, request: Design, job: Job) -> Samples:
        try:
            model = self._load(Path(request.checkpoint)) if request.checkpoint else self._base
            speaker = Clone(model, None, _DESIGN_STEPS, self._cancel_hook)
            return speaker.synthesise(request.text, job, instruct=request.description)
        except Exception as error:
            if isinstance(error, JobCancelled) or describe_fatal_error(error):
                raise
            fix = "Give the folder that its training saved." if request.checkpoint else ""
            raise UserError(f"OmniVoice cannot use it ({one_line(error)}). {fix}".strip()) from None

    def _load(self, folder: Path) -> Any:
        """Loads a model with the base's codec, which a fine-tune lacks, and never from the hub."""
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind != "omnivoice":
            raise ValueError(f"it is a {kind} model, and not OmniVoice")
        dtype = torch.float32 if self._device == "cpu" else torch.float16
        with tempfile.TemporaryDirectory() as whole:
            for file in folder.iterdir():
                if file.is_file():
                    Path(whole, file.name).symlink_to(file.absolute())
            Path(whole, _CODEC).symlink_to(self._codec.absolute())
            model = OmniVoice.from_pretrained(whole, device_map=self._device, dtype=dtype)
        # The loader would leave a missing layer with random weights.
        with safe_open(folder / "model.safetensors", "pt") as stored:
            if missing := dict(model.llm.named_parameters("llm")).keys() - stored.keys():
                raise ValueError(f"it has no {min(missing)}")
        self._cancel_hook.attach(model)
        return model

    def _clone(self, voice: FamilyVoice, folder: Path) -> Clone:
        if not voice.words:
            raise UserError(f"The voice {voice.name} has no recording. See `inglenook voice add`.")
        model = self._load(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else self._base
        prompt = self._prompt(folder / CLIP, voice.words)
        clone = Clone(model, prompt, self._steps, self._cancel_hook)
        clone.synthesise("Hi.", Job(Request()))
        return clone

    def _prompt(self, clip: Path, words: str) -> Any:
        """Returns the clip's voice prompt, which is cached beside it for each codec."""
        weights = (self._codec / "model.safetensors").stat()
        key = hashlib.sha256(repr((weights.st_size, weights.st_mtime_ns, words)).encode())
        file = clip.with_name(f"prompt-{key.hexdigest()[:12]}.pt")
        with suppress(Exception):  # one that is missing or damaged is made again
            return VoiceClonePrompt.load(str(file))
        samples, rate = soundfile.read(clip, dtype="float32")
        with torch.inference_mode():
            prompt = self._base.create_voice_clone_prompt((samples, rate), words)
        try:
            prompt.save(str(file))
        except (OSError, RuntimeError) as error:
            log.warning("the prompt was not saved", extra={"reason": str(error)})
        return prompt
