"""A typed client for the socket at `/ws`."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from common import protocol
from common.audio import MIC_RATE, SAMPLE_BYTES
from common.errors import UserError
from common.protocol import ClientFrame, Outcome, Piece, ReplyAudio, Resume, ServerFrame

_LIVE_FRAME_S = 0.02


class ClientError(UserError):
    """The gateway refused a frame, or could not be reached (`code` is then `disconnected`)."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass
class Reply:
    """All that came back in one turn."""

    turn: int
    outcome: Outcome = "failed"
    heard: str = ""
    text: str = ""
    route: str | None = None
    problem: str | None = None  # why it failed
    captions: list[str] = field(default_factory=list)  # the live ones, before `heard`
    pieces: list[Piece] = field(default_factory=list)
    pcm: bytes = field(default=b"", repr=False)  # mono PCM16 at 24 kHz
    first_audio_ms: int | None = None  # from the end of the question to the first audio frame
    timings: dict[str, int] = field(default_factory=dict)

    @property
    def voice(self) -> str | None:
        return self.pieces[0].voice if self.pieces else None


class Client:
    """One conversation. Use it as `async with Client(url, token) as client`.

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
    ) -> None:
        """With `playback`, the reply is paced by the `played` frames that the caller sends."""
        parts = urlsplit(url)
        self._address = parts._replace(scheme=parts.scheme.replace("http", "ws"), path="/ws")
        self._hello = protocol.Hello(
            protocol=1, token=token, rate=rate, zone=zone, playback=playback, resume=resume
        )

    async def __aenter__(self) -> Self:
        address = self._address.geturl()
        try:
            self._socket = await connect(address, compression=None, proxy=None)
        except (OSError, WebSocketException) as error:
            message = f"Could not connect to {address} ({error}). See `inglenook status`."
            raise ClientError("disconnected", message) from None
        try:
            await self.send(self._hello)
            while not isinstance(frame := await self.receive(), protocol.Ready):
                if isinstance(frame, protocol.Error):
                    raise ClientError(frame.code, frame.message)
        except BaseException:
            await self._socket.close()
            raise
        self.session = frame.session
        self._next_turn = frame.next_turn
        return self

    async def __aexit__(self, *_: object) -> None:
        # The closing handshake waits behind any frames that are still unread.
        async def discard() -> None:
            with suppress(ConnectionClosed):
                async for _ in self._socket:
                    pass

        await asyncio.gather(self._socket.close(), discard())

    async def ask(self, text: str) -> Reply:
        """A typed question, of at most 1,500 characters."""
        if not 0 < len(text.strip()) <= protocol.MAX_QUESTION:
            limit = f"{protocol.MAX_QUESTION:,} characters"
            raise ClientError("bad_frame", f"A question needs some words, and at most {limit}.")
        async with self._turn() as turn:
            await self.send(protocol.Ask(turn=turn, text=text))
            return await self.reply_to(turn)

    async def ask_aloud(self, pcm: bytes, *, live: bool = False) -> Reply:
        """A spoken question, as mono PCM16 at `rate`.

        It is sent at once and followed by `done`. If `live`, it is sent at the pace of speech and
        followed by silence, and the gateway decides where it ends.
        """
        async with self._turn() as turn:
            await self.send(protocol.Listen(turn=turn))
            if live:
                return await self._speak_live(turn, pcm)
            for start in range(0, len(pcm), protocol.MAX_AUDIO_FRAME):
                await self.send(pcm[start : start + protocol.MAX_AUDIO_FRAME])
            await self.send(protocol.Done(turn=turn))
            return await self.reply_to(turn)

    async def reset(self) -> None:
        """Forgets the conversation."""
        await self.send(protocol.Reset())

    def new_turn(self) -> int:
        self._next_turn += 1
        return self._next_turn - 1

    async def send(self, frame: ClientFrame | bytes) -> None:
        try:
            await self._socket.send(frame if isinstance(frame, bytes) else frame.to_json())
        except ConnectionClosed as closed:
            raise _disconnected(closed) from None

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
        while True:
            try:
                data = await self._socket.recv()
            except ConnectionClosed as closed:
                raise _disconnected(closed) from None
            if isinstance(data, bytes):
                return ReplyAudio.from_bytes(data)
            if frame := protocol.parse(data, protocol.SERVER_FRAMES):
                return frame

    async def reply_to(self, turn: int, *, asked_at: float | None = None) -> Reply:
        """Reads up to the turn's `end`. `asked_at`, on `time.monotonic`, defaults to now."""
        asked_at = asked_at or time.monotonic()
        reply, audio = Reply(turn), bytearray()
        while True:
            frame = await self.receive()
            if getattr(frame, "turn", None) not in (turn, None):
                continue
            if isinstance(frame, ReplyAudio):
                if not audio:
                    reply.first_audio_ms = round((time.monotonic() - asked_at) * 1000)
                audio += frame.pcm
            elif isinstance(frame, protocol.End):
                reply.outcome, reply.route, reply.text = frame.outcome, frame.route, frame.text
                reply.timings, reply.pcm = frame.timings, bytes(audio)
                return reply
            else:
                _note(reply, frame)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[int]:
        """A turn that its caller gives up on is cancelled, so that no stage works on for it."""
        turn = self.new_turn()
        try:
            yield turn
        except BaseException:
            with suppress(ClientError):
                await self.send(protocol.Cancel(turn=turn))
            raise

    async def _speak_live(self, turn: int, pcm: bytes) -> Reply:
        last_word_at = time.monotonic() + len(pcm) / SAMPLE_BYTES / self._hello.rate
        sending = asyncio.create_task(self.send_live(pcm))
        try:
            return await self.reply_to(turn, asked_at=last_word_at)
        finally:
            sending.cancel()
            # A lost socket fails both, and `reply_to` has reported it.
            await asyncio.gather(sending, return_exceptions=True)


def _note(reply: Reply, frame: ServerFrame) -> None:
    match frame:
        case protocol.Heard(final=True):
            reply.heard = frame.text
        case protocol.Heard():
            reply.captions.append(frame.text)
        case Piece():
            reply.pieces.append(frame)
        case protocol.Error(code=protocol.TURN_FAILED):
            reply.problem = frame.message
        case protocol.Error():
            raise ClientError(frame.code, frame.message)


def _disconnected(closed: ConnectionClosed) -> ClientError:
    if closed.rcvd and closed.rcvd.code == protocol.CLOSE_REPLACED:
        return ClientError("replaced", "This session was resumed on another socket.")
    return ClientError("disconnected", "The gateway closed the socket. See `inglenook status`.")
