"""Saves a voice's assets (clip, checkpoint and RVC model) in its folder."""

import shutil
import subprocess
from pathlib import Path

from common.bus.requester import RequestFailed
from common.config.settings import Config
from common.messages.tts import Design, Speech
from common.runtime.errors import UserError
from common.runtime.extras import install_advice
from common.speech.lengths import length_fault
from common.speech.voice_library import CHECKPOINT, CLIP, RVC_INDEX, RVC_MODEL
from common.storage.home import Home
from deploy.environments import python_of
from inglenook.clients import call_service
from inglenook.subprocess_errors import failure_cause
from inglenook.voices.sources import CHECKPOINT_FILES
from inglenook.wav import write_speech

# About seven seconds, with a question in it, so that the clone has heard the voice rise and fall.
SAMPLE_WORDS = (
    "Good morning, everyone. Would you like to hear a short story before we go out for the day?"
)
_DESIGN_S = 600.0
_EXIT_REFUSED = 2


def save_clip(folder: Path, pcm: bytes) -> None:
    _make_empty(folder / CLIP.parent)  # the prompt that was made from an earlier clip goes too
    write_speech(folder / CLIP, pcm)


def save_checkpoint(folder: Path, checkpoint: Path | None) -> None:
    """Copies a checkpoint without the optimiser's state, which is far larger than the model."""
    shutil.rmtree(folder / CHECKPOINT, ignore_errors=True)
    if checkpoint:
        target = _make_empty(folder / CHECKPOINT)
        for name in CHECKPOINT_FILES:
            shutil.copyfile(checkpoint / name, target / name)


def save_rvc(home: Home, config: Config, folder: Path, model: Path, index: Path | None) -> None:
    _make_empty(folder / RVC_MODEL.parent)
    files = [model, folder / RVC_MODEL, *([index] if index else [])]
    python = python_of(home, config.tts_rvc)
    command: list[str | Path] = [python, "-P", "-m", "services.tts_rvc.validate", *files]
    not_installed = UserError("RVC is not installed. Run `inglenook voice install rvc` first.")
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError:
        raise not_installed from None
    if done.returncode == _EXIT_REFUSED and done.stdout:  # Python's own exit 2 has no stdout
        raise UserError(done.stdout.splitlines()[-1])
    if "ModuleNotFoundError" in done.stderr:
        raise not_installed
    if done.returncode:
        cause, fix = failure_cause(done, is_python=True), "Check the file and the disk."
        raise UserError(f"{model} could not be read and kept ({cause}). {fix}")
    if index:
        shutil.copyfile(index, folder / RVC_INDEX)


def generate_sample(home: Home, config: Config, folder: Path, description: str) -> bytes:
    """Has OmniVoice say `SAMPLE_WORDS`, with the voice's own checkpoint if it has one."""
    is_here, fix = "tts_omni" in config.services, install_advice("omni")
    if "omni" not in config.chain:
        raise UserError(f"OmniVoice is not installed. {fix}")
    checkpoint = str(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else ""
    if checkpoint and not is_here:
        raise UserError(f"A checkpoint with no recording needs OmniVoice here. {fix}")
    request = Design(
        text=SAMPLE_WORDS, description=description, checkpoint=checkpoint, deadline_s=_DESIGN_S
    )
    try:
        pcm = call_service(home, "tts_omni" if is_here else "gateway", request, Speech).pcm
    except RequestFailed as error:
        if error.code == "unavailable" and not error.lost:
            raise UserError("This needs tts_omni. Run `inglenook up`, and wait for it.") from None
        raise
    if fault := length_fault(SAMPLE_WORDS, 1, pcm):
        raise UserError(f"OmniVoice {fault}. Try again, or check its model.")
    return pcm


def _make_empty(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder
