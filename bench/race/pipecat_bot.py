"""Serves a Pipecat voice assistant on each given port. It runs in Pipecat's own environment."""

import asyncio
import json
import os
import sys
import time
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.kokoro.tts import KokoroTTSService
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.websocket.server import (
    SingleClientWebsocketServerParams,
    SingleClientWebsocketServerTransport,
)
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

# About two sentences, which keeps a run short. It can only help Pipecat's waits and gaps.
_MAX_TOKENS = 40
# With its own limits of 3 and 5 s, it drops the answers that two cores are too slow for.
_PATIENCE_S = 60.0
_STAGES = {
    frames.TranscriptionFrame: "heard_ms",
    frames.LLMContextFrame: "closed_ms",
    frames.LLMTextFrame: "first_text_ms",
    frames.TTSAudioRawFrame: "first_voice_ms",
}


class RawAudioSerializer(FrameSerializer):
    """Sends audio as raw PCM, and the timings as JSON."""

    async def serialize(self, frame: Any) -> str | bytes | None:
        if isinstance(frame, frames.OutputTransportMessageFrame) and "paused_ms" in frame.message:
            return json.dumps(frame.message)
        return frame.audio if isinstance(frame, frames.OutputAudioRawFrame) else None

    async def deserialize(self, data: bytes) -> Any:
        return frames.InputAudioRawFrame(audio=data, sample_rate=16_000, num_channels=1)


class StageTimer:
    """Records when each stage of a turn was reached."""

    def __init__(self) -> None:
        self.timings: dict[str, int] = {}
        self._began = 0.0

    def see(self, frame: Any) -> None:
        if isinstance(frame, frames.VADUserStoppedSpeakingFrame):
            self._began = frame.timestamp - frame.stop_secs
            self.timings = {"paused_ms": round(frame.stop_secs * 1000)}
        elif stage := _STAGES.get(type(frame)):
            self.timings.setdefault(stage, round((time.time() - self._began) * 1000))


class TimingProbe(FrameProcessor):
    """Passes frames to the `StageTimer`. The last probe also marks the end of each answer."""

    def __init__(self, stopwatch: StageTimer, *, is_last: bool = False) -> None:
        super().__init__(enable_direct_mode=True)
        self._stopwatch, self._is_last = stopwatch, is_last

    async def process_frame(self, frame: Any, direction: Any) -> None:
        await super().process_frame(frame, direction)
        if direction.name == "DOWNSTREAM" and not (
            isinstance(frame, frames.VADUserStoppedSpeakingFrame) and self._is_last
        ):
            self._stopwatch.see(frame)
        await self.push_frame(frame, direction)
        if self._is_last and isinstance(frame, frames.LLMFullResponseEndFrame):
            await self.push_frame(frames.OutputTransportMessageFrame(self._stopwatch.timings))


class NoAnswer(FrameProcessor):
    """Stands in for the answer, and only marks the close of each turn."""

    async def process_frame(self, frame: Any, direction: Any) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            frame = frames.OutputTransportMessageFrame({"paused_ms": 0})
        await self.push_frame(frame, direction)


def assistant(port: int, settings: dict[str, Any]) -> Any:
    transport = SingleClientWebsocketServerTransport(
        SingleClientWebsocketServerParams(
            audio_in_enabled=True, audio_out_enabled=True, serializer=RawAudioSerializer()
        ),
        host="127.0.0.1",
        port=port,
    )
    stt = WhisperSTTService(
        compute_type="int8", settings=WhisperSTTService.Settings(model=settings["whisper"])
    )
    llm = OpenAILLMService(
        api_key="none",
        base_url=settings["llm_url"],
        settings=OpenAILLMService.Settings(
            model="bundled",
            temperature=0.5,
            max_tokens=_MAX_TOKENS,
            system_instruction=settings["system"],
        ),
    )
    tts = KokoroTTSService(
        model_path=settings["kokoro"],
        voices_path=settings["voices"],
        settings=KokoroTTSService.Settings(voice=settings["voice"]),
        stop_frame_timeout_s=_PATIENCE_S,
    )
    # Tuned, the turn ends as soon as there is a transcript. Speech by the token would leave gaps.
    hasty = UserTurnStrategies(stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0)])
    turns = LLMUserAggregatorParams(
        vad_analyzer=SileroVADAnalyzer(),
        user_turn_strategies=hasty if settings["tuned"] else None,
        user_turn_stop_timeout=_PATIENCE_S,
    )
    context, watch = LLMContextAggregatorPair(LLMContext(), user_params=turns), StageTimer()
    stages = [
        *(
            transport.input(),
            stt,
            TimingProbe(watch),
            context.user(),
            TimingProbe(watch),
            llm,
            TimingProbe(watch),
            tts,
        ),
        *(TimingProbe(watch, is_last=True), transport.output(), context.assistant()),
    ]
    if not settings["answers"]:
        stages = [transport.input(), stt, context.user(), NoAnswer(), transport.output()]
    rates = PipelineParams(audio_in_sample_rate=16_000, audio_out_sample_rate=24_000)
    return PipelineWorker(Pipeline(stages), params=rates, idle_timeout_secs=None)


async def main(settings: dict[str, Any]) -> None:
    if settings["tuned"]:  # CTranslate2 would take four threads, however few the cores
        os.environ["OMP_NUM_THREADS"] = str(settings["threads"])
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    runner = WorkerRunner()
    await runner.add_workers(*(assistant(port, settings) for port in settings["ports"]))
    await runner.run()


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))
