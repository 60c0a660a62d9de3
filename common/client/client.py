"""The client's public API: ask whole questions, or send and receive single frames."""

import asyncio
import itertools
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Self
from urllib.parse import urlsplit

from common import protocol
from common.audio import MIC_RATE, SAMPLE_BYTES, split_pcm
from common.client.link import ClientError, GatewayConnection, LinkTimeouts
from common.client.reply import ReplyBuilder, SpokenReply
from common.protocol import ClientFrame, ReplyAudio, Resume, ServerFrame

_LIVE_FRAME_S = 0.02


class Client:
    """One conversation with the gateway. Use it as `async with Client(url, token) as client`.

    `ask` and `ask_aloud` take a whole turn. `new_turn`, `send`, `receive` and `reply_to` give
    each frame to a caller that needs them.
    """

    def __init__(
        self,
        url: str,
        token: str,
        *,
        rate: int = MIC_RATE,
        zone: str | None = None,
        playback: bool = False,
        resume: Resume | None = None,
        patience_s: float | None = None,
        timeouts: LinkTimeouts | None = None,
    ) -> None:
        """With `playback`, the reply is paced by the `played` frames that the caller sends.

        By default the first connection must succeed at once, and a lost one is retried for ever.
        With `patience_s`, each is retried for that long.
        """
        self._patience_s = patience_s
        self._timeouts = timeouts or LinkTimeouts()
        parts = urlsplit(url)
        self._address = parts._replace(scheme=parts.scheme.replace("http", "ws"), path="/ws")
        self._hello = protocol.Hello(
            protocol=1, token=token, rate=rate, zone=zone, playback=playback, resume=resume
        )

    async def __aenter__(self) -> Self:
        self._connection = GatewayConnection(
            self._address.geturl(), self._hello, self._patience_s, self._timeouts
        )
        await self._connection.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()

    @property
    def session(self) -> str:
        return self._connection.session

    async def ask(self, text: str) -> SpokenReply:
        """Asks a typed question, of at most 1,500 characters."""
        if not 0 < len(text.strip()) <= protocol.MAX_QUESTION:
            limit = f"{protocol.MAX_QUESTION:,} characters"
            raise ClientError("bad_frame", f"A question needs some words, and at most {limit}.")
        async with self._turn() as turn:
            await self.send(protocol.Ask(turn=turn, text=text))
            return await self.reply_to(turn)

    async def ask_aloud(self, pcm: bytes, *, live: bool = False) -> SpokenReply:
        """Asks a spoken question, given as mono PCM16 at `rate`.

        It is sent at once and followed by `done`. If `live`, it is sent at the pace of speech and
        followed by silence, and the gateway decides where it ends.
        """
        async with self._turn() as turn:
            await self.send(protocol.Listen(turn=turn))
            if live:
                return await self._speak_live(turn, pcm)
            for frame in split_pcm(pcm, protocol.MAX_AUDIO_FRAME):
                await self.send(frame)
            await self.send(protocol.Done(turn=turn))
            return await self.reply_to(turn)

    async def act(self, action: str, **args: Any) -> protocol.Acted:
        """Runs a card action. Frames that come before its result are dropped."""
        key = secrets.token_hex(16)
        await self.send(protocol.Act(key=key, action=action, args=args))
        while not (isinstance(frame := await self.receive(), protocol.Acted) and frame.key == key):
            pass
        return frame

    async def reset(self) -> None:
        """Forgets the conversation."""
        await self.send(protocol.Reset())

    def new_turn(self) -> int:
        self._connection.next_turn += 1
        return self._connection.next_turn - 1

    async def send(self, frame: ClientFrame | bytes) -> None:
        await self._connection.send(frame)

    async def send_live(self, pcm: bytes) -> None:
        """Sends `pcm` at the pace of speech, and then silence until it is cancelled."""
        bytes_per_s = self._hello.rate * SAMPLE_BYTES
        size = round(self._hello.rate * _LIVE_FRAME_S) * SAMPLE_BYTES
        began = time.monotonic()
        for sent in itertools.count(step=size):
            # As from a microphone, a frame leaves once its last sample has been spoken.
            await asyncio.sleep(began + (sent + size) / bytes_per_s - time.monotonic())
            await self.send(pcm[sent : sent + size].ljust(size, b"\0"))

    async def receive(self) -> ServerFrame | ReplyAudio:
        """Returns the next frame. `Ready` marks a reconnection, and a cut-off piece restarts."""
        return await self._connection.receive()

    async def reply_to(self, turn: int, *, asked_at: float | None = None) -> SpokenReply:
        """Reads up to the turn's `end`. `asked_at`, on `time.monotonic`, defaults to now."""
        builder = ReplyBuilder(turn, asked_at or time.monotonic())
        while not (reply := builder.add(await self.receive())):
            pass
        return reply

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[int]:
        """Opens a turn, and cancels it if the caller gives up, so that no service works on."""
        turn = self.new_turn()
        try:
            yield turn
        except BaseException:
            with suppress(ClientError):
                await self.send(protocol.Cancel(turn=turn))
            raise

    async def _speak_live(self, turn: int, pcm: bytes) -> SpokenReply:
        last_word_at = time.monotonic() + len(pcm) / SAMPLE_BYTES / self._hello.rate
        sending = asyncio.create_task(self.send_live(pcm))
        try:
            return await self.reply_to(turn, asked_at=last_word_at)
        finally:
            sending.cancel()
            # A fatal error fails both, and `reply_to` has reported it.
            await asyncio.gather(sending, return_exceptions=True)
