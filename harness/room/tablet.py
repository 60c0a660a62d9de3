"""Simulates a hands-free device on the real WebSocket."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import TypeVar

import numpy as np

from common import protocol
from common.audio import MIC_RATE, VOICE_RATE, Samples, from_pcm, to_pcm
from common.protocol import Begin, Duck, End, Frame, Heard, Mic, Played, ReplyAudio, State
from harness.room.acoustics import BLOCK, RoomAudio, sampled
from inglenook import Client

F = TypeVar("F", bound=Frame)

_REPORT_EVERY = 5  # blocks


class Tablet:
    """A client that plays, pauses and reports its progress as the page does."""

    def __init__(self, client: Client, air: RoomAudio) -> None:
        self.client = client
        self.air = air
        self.frames: list[tuple[float, Frame]] = []
        self.turn = -1
        self.is_done = True  # the turn has ended, and all that will be played of it has been
        self.is_held = False  # as a speaker is that runs behind the server
        self._reply = np.zeros(0, np.float32)
        self._place = 0.0
        self._has_ended = self._is_over_on_the_box = self._is_ducked = False
        self._blocks_played = self._sent = 0

    @property
    def played_s(self) -> float:
        return self._place / VOICE_RATE

    def all(self, kind: type[F]) -> list[F]:
        return [frame for _, frame in self.frames if isinstance(frame, kind)]

    @property
    def questions(self) -> list[str]:
        """Those of the turns that the server began."""
        heard = (one for one in self.all(Heard) if one.turn >= protocol.FIRST_SERVER_TURN)
        return [one.text for one in heard if one.final]

    def say(self, sound: Samples) -> float:
        """Returns when it begins: the next block holds what has sounded since the last."""
        self.air.add(sound, BLOCK)
        return self._block_at + BLOCK / MIC_RATE

    async def ask(self, text: str = "") -> None:
        """Typed, or with no text, a tap."""
        self._open(self.client.new_turn())
        opening = protocol.Ask(turn=self.turn, text=text) if text else None
        await self.client.send(opening or protocol.Listen(turn=self.turn))

    async def cancel(self) -> None:
        if not self.is_done:
            self.is_done = True
            await self.client.send(protocol.Cancel(turn=self.turn))

    async def until(self, condition: Callable[[], object], within_s: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(within_s):
                while not condition():  # noqa: ASYNC110 - it changes with each block
                    await asyncio.sleep(BLOCK / MIC_RATE)
        return bool(condition())

    async def sound(self) -> None:
        began = self._block_at = time.monotonic()
        for count in itertools.count(1):
            await asyncio.sleep(began + count * BLOCK / MIC_RATE - time.monotonic())
            self._block_at, played = began + count * BLOCK / MIC_RATE, self._play()
            await self.client.send(to_pcm(self.air.hear(played)))
            self._sent += BLOCK
            await self._report(is_playing=played is not None)

    async def receive(self) -> None:
        while True:
            frame = await self.client.receive()
            if isinstance(frame, ReplyAudio):
                if frame.turn == self.turn:
                    self._reply = np.concatenate([self._reply[: frame.offset], from_pcm(frame.pcm)])
                continue
            if isinstance(frame, Begin) and not (self.is_done or self._is_over_on_the_box):
                continue  # a tap wins
            self.frames.append((time.monotonic(), frame))
            if isinstance(frame, Begin):
                self._open(frame.turn)
            elif isinstance(frame, State) and frame.turn == self.turn:
                self._is_over_on_the_box = frame.state == "idle"
            elif isinstance(frame, Duck):
                self._is_ducked = frame.on
            elif isinstance(frame, End) and frame.turn == self.turn:
                self._has_ended = True
                self.is_done |= frame.outcome == "cancelled" or not frame.samples

    def _open(self, turn: int) -> None:
        self.turn, self._reply, self._place = turn, self._reply[:0], 0.0
        self.is_done = self._has_ended = self._is_over_on_the_box = False

    def _play(self) -> Samples | None:
        if self.is_done or self.is_held or self._is_ducked or self._place >= len(self._reply):
            return None
        drift_ppm = self.air.echo.drift_ppm if self.air.echo else 0
        step = VOICE_RATE / MIC_RATE * (1 + drift_ppm / 1e6)
        places = self._place + step * np.arange(BLOCK)
        self._place = min(self._place + step * BLOCK, len(self._reply))
        return sampled(self._reply, places)

    async def _report(self, *, is_playing: bool) -> None:
        was_playing = self._blocks_played > 0
        self._blocks_played = self._blocks_played + 1 if is_playing else 0
        is_final = not self.is_done and self._has_ended and self._place >= len(self._reply)
        self.is_done |= is_final
        if is_final or self._blocks_played % _REPORT_EVERY == 1 or (was_playing and not is_playing):
            samples = int(self._place)
            await self.client.send(
                Played(turn=self.turn, samples=samples, final=is_final, mic_offset=self._sent)
            )


@asynccontextmanager
async def tablet_in(
    air: RoomAudio, opening: AbstractAsyncContextManager[Client], mic: Mic
) -> AsyncIterator[Tablet]:
    """The client must have `playback`."""
    async with opening as client, asyncio.TaskGroup() as group:
        await client.send(mic)
        tablet = Tablet(client, air)
        tasks = [group.create_task(work) for work in (tablet.sound(), tablet.receive())]
        await asyncio.sleep(0)
        yield tablet
        for task in tasks:
            task.cancel()
