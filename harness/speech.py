"""Synthesises questions in a home's own voice, and has the home transcribe them."""

import asyncio

import numpy as np

from common import protocol
from common.audio import MIC_RATE, SAMPLE_BYTES, VOICE_RATE, Samples, from_pcm, resample, to_pcm
from common.bus.requester import Requester
from common.config.reader import load_config
from common.messages.stt import Transcribe, Transcript
from common.messages.tts import Speech, Synthesise
from common.registry import OPTIONAL_SERVICES
from common.storage.home import Home
from inglenook import Client

_SOUNDING = 0.005  # of full scale
_FRAME = MIC_RATE // 50 * SAMPLE_BYTES


async def speak(home: Home, text: str, *, which_voice: int = 0) -> bytes:
    """Returns the question, spoken in one of the home's built-in voices."""
    services = load_config(home.config_file).voice_services
    service = [name for name in services if name not in OPTIONAL_SERVICES][which_voice]
    async with Requester(home, service) as voice:
        return as_question(from_pcm((await voice.call(Synthesise(text=text), Speech)).pcm))


def as_question(voiced: Samples) -> bytes:
    """As a microphone would send it. It ends on its last sounding sample."""
    last = np.flatnonzero(np.abs(voiced) > _SOUNDING)[-1]
    return to_pcm(resample(voiced[:last], VOICE_RATE, MIC_RATE))


def seconds_of(question: bytes) -> float:
    return len(question) / SAMPLE_BYTES / MIC_RATE


async def transcribe(home: Home, sound: bytes) -> str:
    """What Whisper's ordinary path hears in a voice's sound."""
    pcm = to_pcm(resample(from_pcm(sound), VOICE_RATE, MIC_RATE))
    async with Requester(home, "stt") as stt:
        return (await stt.call(Transcribe(pcm=pcm, mode="exact", deadline_s=120), Transcript)).text


async def hear(client: Client, pcm: bytes, live: bool) -> str:
    """The final transcript, or nothing. The turn is cancelled before it is answered."""
    turn = client.new_turn()
    await client.send(protocol.Listen(turn=turn))
    sending = asyncio.create_task(client.send_live(pcm) if live else _send(client, turn, pcm))
    heard = ""
    while not isinstance(frame := await client.receive(), protocol.End):
        if isinstance(frame, protocol.Heard) and frame.final:
            heard = frame.text
            await client.send(protocol.Cancel(turn=turn))
    sending.cancel()
    return heard


async def _send(client: Client, turn: int, pcm: bytes) -> None:
    for start in range(0, len(pcm), _FRAME):
        await client.send(pcm[start : start + _FRAME])
    await client.send(protocol.Done(turn=turn))
