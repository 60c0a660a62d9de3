"""Starts Inglenook for the comparison, and connects to it."""

import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bench.race.system import RunningSystem
from bench.support import processes_of, running
from common import protocol
from common.lang.en.phrases import PHRASES
from inglenook import Client
from inglenook.clients import local_client

_NO_ANSWERS = (PHRASES["apology"], PHRASES["busy"])


class InglenookTransport:
    """Carries turns over Inglenook's own protocol."""

    def __init__(self, client: Client) -> None:
        self.timings: dict[str, int] = {}
        self.route: str | None = None
        self.was_answered = False
        self.action: str | None = None
        self.pieces: list[tuple[float, str]] = []  # when each of the answer's began, and its text
        self._client = client
        self._turn = 0

    async def begin(self) -> None:
        self._turn, self.pieces, self.was_answered = self._client.new_turn(), [], False
        await self._client.send(protocol.Listen(turn=self._turn))

    async def send(self, pcm: bytes) -> None:
        await self._client.send(pcm)

    async def report(self, played: int) -> None:
        await self._client.send(protocol.Played(turn=self._turn, samples=played))

    async def cancel(self) -> None:
        await self._client.send(protocol.Cancel(turn=self._turn))

    async def closing(self) -> None:
        """Returns when the turn closes, and ends it."""
        while not isinstance(frame := await self._client.receive(), protocol.End):
            if isinstance(frame, protocol.State) and frame.state == "thinking":
                await self.cancel()

    async def answer(self) -> AsyncIterator[tuple[bytes, bool]]:
        is_filler = False
        while not isinstance(frame := await self._client.receive(), protocol.End):
            if isinstance(frame, protocol.Piece):
                is_filler = frame.kind == "filler" or frame.text in _NO_ANSWERS
                self.pieces += [] if is_filler else [(time.monotonic(), frame.text)]
            elif isinstance(frame, protocol.ReplyAudio):
                yield frame.pcm, is_filler
        self.timings, self.route = frame.timings, frame.route
        self.was_answered = frame.outcome == "answered"
        self.action = frame.deed.action if frame.deed else None


@asynccontextmanager
async def start_inglenook(
    devices: int, *, own_whisper: bool = False
) -> AsyncIterator[RunningSystem[InglenookTransport]]:
    with running({"INGLENOOK_STT__MODEL": ""} if own_whisper else {}) as home:
        async with AsyncExitStack() as stack:
            clients = [local_client(home, playback=True) for _ in range(devices)]
            transports = [
                InglenookTransport(await stack.enter_async_context(one)) for one in clients
            ]
            yield RunningSystem(transports, processes_of(home))
