"""Runs the vad service: scores the microphone frames that the gateway publishes."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from common.audio import MIC_RATE, silero
from common.bus.events import subscribe
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.messages import Message, Request
from common.messages.vad import FindSpeech, MicFrame, RoomFrame, SpeechFound
from common.runtime import extras
from common.service import Service, run_service
from services.vad.engine import Vad
from services.vad.open_mics import OpenMicScorer
from services.vad.wake_word import WakeWordSetting

M = TypeVar("M", bound=Message)


async def serve(service: Service, vad: Vad) -> None:
    worker = Worker(service.home, service.name)
    worker.on_blocking(
        FindSpeech, lambda request, _: SpeechFound(spans=vad.find_speech(request.pcm))
    )

    wake_word = WakeWordSetting(LiveConfig(service.home, service.config))
    worker.list_warnings = wake_word.problems
    open_mics = OpenMicScorer(vad.scorer, wake_word.word)

    async def keep_scoring(kind: type[M], score: Callable[[M], Message]) -> None:
        queue = worker.new_queue()
        async for frame in subscribe(service.home.event_address("gateway"), kind):
            worker.events.publish(await queue.run(Job(Request()), partial(score, frame)))
            if kind is MicFrame:  # an open microphone's frames are small, and never stop
                worker.mark_worked()

    await worker.serve(keep_scoring(MicFrame, vad.score), keep_scoring(RoomFrame, open_mics.score))


def main(service: Service) -> None:
    section = service.config.vad
    is_wanted = section.engine == "torch" or (section.engine == "auto" and section.on_gpu)
    has_torch = extras.is_installed("silero_vad")
    if has_torch and section.engine != "onnx":
        from services.vad.torch_engine import TorchSilero

        with service.warming_up():
            (vad := Vad(TorchSilero(service.torch_device))).find_speech(bytes(MIC_RATE))
        service.report(model="silero-vad", on_gpu=service.on_gpu)
    else:
        (vad := Vad()).find_speech(bytes(MIC_RATE))
        service.report(model=silero.MODEL)
        if is_wanted and not has_torch:
            service.warn(f"vad runs on ONNX Runtime, on the CPU. {extras.install_advice('kokoro')}")
    asyncio.run(serve(service, vad))


run_service("vad", main)
