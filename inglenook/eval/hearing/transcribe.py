"""Transcribes the clips with one model, by running the real stt service in a temporary home."""

import asyncio
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from common.bus.requester import Requester
from common.config.settings import Config
from common.messages.stt import Transcribe, Transcript
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.environments import python_of
from deploy.gpu.plan import plan_this_machine
from deploy.supervisor.config import environment
from inglenook.eval.hearing.dataset import LabelledClip
from inglenook.eval.temp_home import temporary_home

_TIMEOUT_S = 300.0


@dataclass(frozen=True)
class TimedTranscript:
    """What a model heard in one clip, and how long it took."""

    text: str
    ms: int


def with_model(config: Config, name: str) -> Config:
    return config.model_copy(update={"stt": config.stt.model_copy(update={"model": name})})


def transcribe_all(
    real_home: Home, config: Config, clips: Sequence[LabelledClip], on_clip: Callable[[], None]
) -> list[TimedTranscript]:
    """Uses `config`'s model, which must have been fetched."""
    placement = plan_this_machine(real_home, config).placements["stt"]
    with temporary_home(real_home, config) as home:
        home.runtime.mkdir(mode=0o700)
        env = os.environ | home.as_env() | environment(placement.visible_devices)
        # As under supervisord, it then ends when its stdin does.
        env["SUPERVISOR_ENABLED"] = "1"
        env["INGLENOOK_STT__GPU"] = placement.visible_devices if placement.on_gpu else "cpu"
        with subprocess.Popen(
            [python_of(real_home, config.stt), "-m", "services.stt"],
            cwd=home.runtime,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as service:
            return asyncio.run(_transcribe_each(home, service, clips, on_clip))


async def _transcribe_each(
    home: Home,
    service: subprocess.Popen[bytes],
    clips: Sequence[LabelledClip],
    on_clip: Callable[[], None],
) -> list[TimedTranscript]:
    async with Requester(home, "stt") as stt:
        deadline = time.monotonic() + _TIMEOUT_S
        while not await stt.heartbeat(0.5):
            if service.poll() is not None or time.monotonic() > deadline:
                error = ProcessRecord.read(home, "stt").error
                raise UserError(error or "Its service did not start.")
        heard = []
        for clip in clips:
            began = time.monotonic()
            transcript = await stt.call(Transcribe(pcm=clip.pcm, deadline_s=_TIMEOUT_S), Transcript)
            heard.append(TimedTranscript(transcript.text, round(1000 * (time.monotonic() - began))))
            on_clip()
        return heard
