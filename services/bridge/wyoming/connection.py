"""Reads and writes Wyoming events, with the size and time limits that the protocol lacks."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

from pydantic import TypeAdapter, ValidationError
from wyoming.audio import AudioChunk, AudioChunkConverter
from wyoming.event import Event, Eventable, async_read_event, async_write_event

from common.audio import SAMPLE_BYTES, VOICE_RATE, MicResampler
from common.protocol import MAX_AUDIO_FRAME, MAX_RATE, MIN_RATE
from common.runtime.errors import UserError

T = TypeVar("T")

MAX_LINE = 64 * 1024  # for a stream's `limit`
VOICE_FORMAT = VOICE_RATE, SAMPLE_BYTES, 1
_REST_OF_EVENT_S = 5.0
_WRITE_S = 30.0


class BadEvent(UserError):
    """Raised for an event that breaks the protocol or a limit."""


class WyomingConnection:
    """One TCP connection that carries Wyoming events."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def read(self, timeout_s: float) -> Event | None:
        """Returns None once the peer has closed, or has been silent for `timeout_s`."""
        try:
            async with asyncio.timeout(timeout_s):
                if not (first := await self._reader.read(1)):
                    return None
        except TimeoutError:
            return None
        try:
            async with asyncio.timeout(_REST_OF_EVENT_S):
                with _malformed():
                    limited = cast(asyncio.StreamReader, _LimitedReader(first, self._reader))
                    event = await async_read_event(limited)
        except (TimeoutError, asyncio.IncompleteReadError):
            raise BadEvent("An event was cut short.") from None
        if not (event and isinstance(event.type, str) and isinstance(event.data, dict)):
            raise BadEvent(f"An event starts with a line of JSON, of at most {MAX_LINE:,} bytes.")
        return event

    async def write(self, *events: Eventable) -> None:
        async with asyncio.timeout(_WRITE_S):
            for event in events:
                await async_write_event(event.event(), self._writer)

    def close(self) -> None:
        transport = self._writer.transport
        transport.abort() if transport.get_write_buffer_size() else transport.close()


class _LimitedReader:
    """Limits reads, because the library reads whatever length an event claims to have."""

    def __init__(self, first: bytes, reader: asyncio.StreamReader) -> None:
        self._first = first
        self._reader = reader

    async def readline(self) -> bytes:
        return self._first if self._first == b"\n" else self._first + await self._reader.readline()

    async def readexactly(self, size: int) -> bytes:
        if size > MAX_AUDIO_FRAME:
            raise BadEvent(f"An event's data or payload holds at most {MAX_AUDIO_FRAME:,} bytes.")
        return await self._reader.readexactly(size)


def read_field(event: Event, kind: TypeAdapter[T], *path: str) -> T:
    """Returns a validated field, since the library checks no types. A missing field is None."""
    value: object = event.data
    with _malformed():
        for name in path:
            value = None if value is None else cast(dict[str, object], value).get(name)
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        raise BadEvent(f"{event.type}: {'.'.join(path)}: {error.errors()[0]['msg']}.") from None


class MicConverter:
    """Converts Wyoming audio chunks to PCM16 mono at `MIC_RATE`."""

    def __init__(self) -> None:
        self._rate = 0
        self._resampler = MicResampler(MIN_RATE)

    def feed(self, event: Event) -> bytes:
        rate, width, channels = (event.data.get(key) for key in ("rate", "width", "channels"))
        is_whole = all(type(one) is int for one in (rate, width, channels))
        if not (is_whole and rate in range(MIN_RATE, MAX_RATE + 1)):
            rates = f"{MIN_RATE} to {MAX_RATE}"
            raise BadEvent(f"Audio needs a width, channels, and a rate of {rates}.")
        chunk = AudioChunk.from_event(event)
        if width not in (2, 3, 4) or channels not in (1, 2):
            raise BadEvent("Audio has samples of 2 to 4 bytes, and one or two channels.")
        if len(chunk.audio) % (chunk.width * chunk.channels):
            raise BadEvent("An audio chunk must hold whole samples.")
        if chunk.rate != self._rate:
            self._rate, self._resampler = chunk.rate, MicResampler(chunk.rate)
        plain = AudioChunkConverter(width=SAMPLE_BYTES, channels=1).convert(chunk)
        return self._resampler.feed(bytes(plain.audio))

    def flush(self) -> bytes:
        return self._resampler.flush()


@contextmanager
def _malformed() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise BadEvent("That is not a Wyoming event.") from None
