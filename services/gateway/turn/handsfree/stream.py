"""An open microphone's audio, on its way through the VAD."""

from collections import deque
from itertools import islice
from typing import NamedTuple

from common.audio import MIC_RATE, SAMPLE_BYTES, VAD_WINDOW, WINDOW_BYTES, split_pcm
from common.messages.vad import RoomFrame, RoomScores
from services.gateway.turn.commands import CommandBuffer
from services.gateway.turn.handsfree.played_track import PlayedTrack
from services.gateway.turn.listening.vad_timeout import VadTimeout
from services.gateway.turn.timing import Clock

BATCH = MIC_RATE // VAD_WINDOW  # windows
HELD_S = 4

_STREAM_ID = "0"  # the streams of single questions count from 1
_AWAIT_REPORT = 6  # windows; the first `played` tells when a reply began to sound


class ScoredWindow(NamedTuple):
    """One VAD window of audio, with the echo taken out, and its scores."""

    pcm: bytes
    speech: float = 0.0
    wake: float = 0.0
    over_echo: bool | None = None  # None while the speaker is silent


class OpenMicStream:
    """Sends an open microphone's audio to the VAD, and holds the last few scored seconds."""

    def __init__(self, clock: Clock, commands: CommandBuffer, played: PlayedTrack) -> None:
        self.received = 0
        self.processed = 0  # the end of the last window that `take` gave
        self.wake_cutoff: float | None = 1.0  # None if the wake word has no model
        self._clock = clock
        self._commands = commands
        self._played = played
        self._unsent = bytearray()
        self._awaited: deque[tuple[float, bytes]] = deque()  # with the time that each was sent
        self._scored: deque[ScoredWindow] = deque()
        self._held: deque[bytes] = deque(maxlen=HELD_S * BATCH)
        self._vad = VadTimeout()

    @property
    def unprocessed(self) -> bytes:
        later = [*(one.pcm for one in self._scored), *(pcm for _, pcm in self._awaited)]
        return b"".join(later) + self._unsent

    def add(self, pcm: bytes) -> None:
        self._unsent += pcm
        self.received += len(pcm) // SAMPLE_BYTES

    def publish(self, *, wake: bool, cancel_echo: bool) -> None:
        ready = len(self._unsent) // WINDOW_BYTES - (
            _AWAIT_REPORT if self._played.is_starting else 0
        )
        for left in range(ready, 0, -BATCH):
            offset, size = self.received - len(self._unsent) // SAMPLE_BYTES, min(left, BATCH)
            pcm = bytes(self._unsent[: size * WINDOW_BYTES])
            del self._unsent[: size * WINDOW_BYTES]
            self._awaited += ((self._clock.now, one) for one in split_pcm(pcm, WINDOW_BYTES))
            played = self._played.during(offset, size * VAD_WINDOW)
            frame = RoomFrame(
                stream=_STREAM_ID,
                offset=offset,
                pcm=pcm,
                played=played,
                wake=wake,
                cancel_echo=cancel_echo,
            )
            self._commands.emit(frame)

    def on_scores(self, scores: RoomScores) -> None:
        if scores.stream != _STREAM_ID:
            return
        self._vad.note_reply()
        self.wake_cutoff = scores.wake_cutoff if scores.wake else None
        while self._awaited and self._next_offset < scores.offset:
            self._pass_unscored()  # these were lost, as when the VAD restarts
        cleaned = split_pcm(scores.pcm, WINDOW_BYTES)
        for at in range((self._next_offset - scores.offset) // VAD_WINDOW, len(scores.speech)):
            if self._awaited:
                self._vad.note_score(self._clock.now)
                _, raw = self._awaited.popleft()
                wake = scores.wake[at] if scores.wake else 0.0
                over_echo = scores.over_echo[at] if scores.over_echo else None
                pcm = cleaned[at] if cleaned else raw
                self._scored.append(ScoredWindow(pcm, scores.speech[at], wake, over_echo))

    def pass_overdue(self) -> None:
        """Lets audio through unscored if the VAD is down, so that a question can go on."""
        while self._awaited and self._vad.has_expired(self._awaited[0][0], self._clock.now):
            self._pass_unscored()

    def take(self) -> ScoredWindow | None:
        if not self._scored:
            return None
        window = self._scored.popleft()
        self._held.append(window.pcm)
        self.processed += VAD_WINDOW
        return window

    def earliest(self, start: int) -> int:
        """The start of the window at `start`, or of the oldest audio that is still held."""
        return max(start // VAD_WINDOW * VAD_WINDOW, self.processed - len(self._held) * VAD_WINDOW)

    def since(self, start: int) -> bytes:
        windows = (self.processed - self.earliest(start)) // VAD_WINDOW
        return b"".join(islice(self._held, len(self._held) - max(windows, 0), None))

    def clear(self) -> None:
        self.received = self.processed = self._next_offset + len(self._awaited) * VAD_WINDOW
        for audio in (self._unsent, self._awaited, self._scored, self._held):
            audio.clear()

    @property
    def _next_offset(self) -> int:
        return self.processed + len(self._scored) * VAD_WINDOW

    def _pass_unscored(self) -> None:
        self._scored.append(ScoredWindow(self._awaited.popleft()[1]))
