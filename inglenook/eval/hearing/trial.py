"""One model's try at every clip, in the same service that the house runs."""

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
from inglenook.eval.hearing.folder import Clip
from inglenook.eval.throwaway import throwaway_home

_PATIENCE_S = 300.0


@dataclass(frozen=True)
class Hearing:
    text: str
    ms: int


def with_model(config: Config, name: str) -> Config:
    return config.model_copy(update={"stt": config.stt.model_copy(update={"model": name})})


def hear_all(
    owners: Home, config: Config, clips: Sequence[Clip], on_clip: Callable[[], None]
) -> list[Hearing]:
    """By `config`'s model, which must have been fetched."""
    place = plan_this_machine(owners, config).placements["stt"]
    with throwaway_home(owners, config) as home:
        home.runtime.mkdir(mode=0o700)
        env = os.environ | home.as_env() | environment(place.visible_devices)
        # As under supervisord, it then ends when its stdin does.
        env |= {
            "SUPERVISOR_ENABLED": "1",
            "INGLENOOK_STT__GPU": place.visible_devices if place.on_gpu else "cpu",
        }
        with subprocess.Popen(
            [python_of(owners, config.stt), "-m", "services.stt"],
            cwd=home.runtime,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as service:
            return asyncio.run(_ask(home, service, clips, on_clip))


async def _ask(
    home: Home, service: subprocess.Popen[bytes], clips: Sequence[Clip], on_clip: Callable[[], None]
) -> list[Hearing]:
    async with Requester(home, "stt") as stt:
        late = time.monotonic() + _PATIENCE_S
        while not await stt.heartbeat(0.5):
            if service.poll() is not None or time.monotonic() > late:
                raise UserError(
                    ProcessRecord.read(home, "stt").error or "Its service did not start."
                )
        heard = []
        for clip in clips:
            began = time.monotonic()
            transcript = await stt.call(
                Transcribe(pcm=clip.pcm, deadline_s=_PATIENCE_S), Transcript
            )
            heard.append(Hearing(transcript.text, round(1000 * (time.monotonic() - began))))
            on_clip()
        return heard
