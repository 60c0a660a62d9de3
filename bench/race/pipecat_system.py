"""Starts Pipecat for the comparison, with its own virtual environment and LLM server."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil
from websockets.asyncio.client import ClientConnection, connect

from bench.race.system import RunningSystem
from common.config.persona import Persona
from common.config.reader import load_config
from common.models import store
from common.runtime import hardware
from common.storage.home import Home
from services.brain.llm import prompt

FOLDER = Path("build/race")
ROLES = ("stt", "llm", "tts_kokoro")

_REQUIREMENT = "pipecat-ai[whisper,kokoro,websocket]==1.15.*"
_BOT = Path(__file__).with_name("pipecat_bot.py")
_READY_S = 120
_CLIP_S = 45


class PipecatTransport:
    """Carries raw audio in both directions. The only text frame marks the end of an answer."""

    route: str | None = "llm"

    def __init__(self, connection: ClientConnection) -> None:
        self.timings: dict[str, int] = {}
        self._connection = connection

    async def begin(self) -> None:
        self.timings = {}

    async def send(self, pcm: bytes) -> None:
        await self._connection.send(pcm)

    async def report(self, played: int) -> None:
        """Pipecat paces itself."""

    async def closing(self) -> None:
        """Returns when the turn closes, if the bot gives no answers."""
        with suppress(TimeoutError):  # it heard no words
            async with asyncio.timeout(_CLIP_S):
                await self._connection.recv()

    async def answer(self) -> AsyncIterator[tuple[bytes, bool]]:
        while isinstance(frame := await self._connection.recv(), bytes):
            yield frame, False
        self.timings = json.loads(frame)


class Pipecat:
    """Installs and starts the Pipecat bot."""

    def __init__(self, folder: Path, home: Home) -> None:
        """It is given the models of `home`."""
        config = load_config(home.config_file)
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._python = folder / "venv" / "bin" / "python"
        self._voice = config.tts_kokoro.voice
        self._models = {role: store.require(role, home, config) for role in ROLES}

    def install(self) -> None:
        if not self._python.exists():
            subprocess.run([sys.executable, "-m", "venv", self._python.parents[1]], check=True)
        subprocess.run([self._python, "-m", "pip", "install", "--quiet", _REQUIREMENT], check=True)
        styles = self._models["tts_kokoro"].folder / "voices" / f"{self._voice}.bin"
        voices = {self._voice: np.fromfile(styles, np.float32).reshape(-1, 1, 256)}
        np.savez(self._folder / "voices.npz", allow_pickle=False, **voices)

    @asynccontextmanager
    async def start(
        self, devices: int, *, tuned: bool, answers: bool = True
    ) -> AsyncIterator[RunningSystem[PipecatTransport]]:
        llm_port, *ports = _free_ports(devices + 1)
        settings = {
            "ports": ports,
            "tuned": tuned,
            "answers": answers,
            "threads": hardware.inference_threads(),
            "whisper": str(self._models["stt"].weights.parent),
            "kokoro": str(self._models["tts_kokoro"].weights),
            "voices": str(self._folder / "voices.npz"),
            "voice": self._voice,
            "llm_url": f"http://127.0.0.1:{llm_port}/v1",
            "system": prompt.system(Persona())["content"],
        }
        weights = str(self._models["llm"].weights)
        with (
            self._process("llm", sys.executable, "-m", "bench.race.llm", weights, llm_port) as llm,
            self._process("bot", self._python, "-P", _BOT, json.dumps(settings)) as bot,
        ):
            async with AsyncExitStack() as stack:
                async with asyncio.timeout(_READY_S):
                    await _wait_for_llm(llm_port)
                    connections = [
                        await stack.enter_async_context(await _reach(one)) for one in ports
                    ]
                yield RunningSystem(
                    [PipecatTransport(connection) for connection in connections], [llm, bot]
                )

    @contextmanager
    def _process(self, name: str, *command: object) -> Iterator[psutil.Process]:
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        with (self._folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen([*map(str, command)], stdout=log, stderr=log, env=offline)
            try:
                yield psutil.Process(process.pid)
            finally:
                process.kill()
                process.wait()


def _free_ports(count: int) -> list[int]:
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in held]
    for one in held:
        one.close()
    return ports


async def _wait_for_llm(port: int) -> None:
    async with httpx.AsyncClient(trust_env=False) as http:
        while True:
            with suppress(httpx.TransportError):
                if (await http.get(f"http://127.0.0.1:{port}/health")).is_success:
                    return
            await asyncio.sleep(0.2)


async def _reach(port: int) -> ClientConnection:
    while True:
        with suppress(OSError):
            return await connect(f"ws://127.0.0.1:{port}", proxy=None, ping_interval=None)
        await asyncio.sleep(0.2)
