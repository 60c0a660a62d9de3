"""Assembles a turn's reply from its frames."""

import time
from dataclasses import dataclass, field

from common import protocol
from common.audio import SAMPLE_BYTES
from common.cards import Card, Emotion
from common.client.link import ClientError
from common.client.resend_buffer import Incoming
from common.protocol import ActionSummary, Outcome, Piece, ReplyAudio


@dataclass
class SpokenReply:
    """Everything that the gateway sent back in one turn."""

    turn: int
    outcome: Outcome = "failed"
    heard: str = ""
    text: str = ""
    route: str | None = None
    deed: ActionSummary | None = None
    problem: str | None = None  # why it failed, or was cut short
    captions: list[str] = field(default_factory=list)  # the live ones, before `heard`
    pieces: list[Piece] = field(default_factory=list)
    pcm: bytes = field(default=b"", repr=False)  # mono PCM16 at 24 kHz, fillers included
    first_audio_ms: int | None = None  # from the end of the question to the answer's first frame
    timings: dict[str, int] = field(default_factory=dict)
    emotion: Emotion | None = None
    cards: list[Card] = field(default_factory=list)

    @property
    def voice(self) -> str | None:
        return next((piece.voice for piece in self.pieces if piece.kind == "answer"), None)


class ReplyBuilder:
    """Collects one turn's frames into a `SpokenReply`."""

    def __init__(self, turn: int, asked_at: float) -> None:
        self._reply = SpokenReply(turn)
        self._asked_at = asked_at
        self._audio = bytearray()
        self._start = 0  # past 0 only if the caller took the first frames itself

    def add(self, frame: Incoming) -> SpokenReply | None:
        """Returns the reply once it is whole."""
        reply = self._reply
        if getattr(frame, "turn", None) not in (reply.turn, None):
            return None
        match frame:
            case protocol.Ready(resend=True):
                self._rewind(0)
                reply.problem = None
            case protocol.Heard():
                self._caption(frame)
            case protocol.Show():
                reply.emotion, reply.cards = frame.emotion, frame.cards
            case Piece():
                self._rewind(frame.offset)  # a piece that was cut off starts again
                reply.pieces.append(frame)
            case ReplyAudio():
                self._add_audio(frame)
            case protocol.Error() if frame.code in protocol.TURN_NOTES:
                reply.problem = frame.message
            case protocol.Error():
                raise ClientError(frame.code, frame.message)
            case protocol.End():
                self._rewind(frame.samples)
                reply.outcome, reply.route, reply.text = frame.outcome, frame.route, frame.text
                reply.timings, reply.pcm = frame.timings, bytes(self._audio)
                reply.deed = frame.deed
                return reply
        return None

    def _caption(self, heard: protocol.Heard) -> None:
        if heard.final:
            self._reply.heard = heard.text
        else:
            self._reply.captions.append(heard.text)

    def _add_audio(self, audio: ReplyAudio) -> None:
        reply = self._reply
        is_filler = reply.pieces and reply.pieces[-1].kind == "filler"
        if reply.first_audio_ms is None and not is_filler:
            reply.first_audio_ms = round((time.monotonic() - self._asked_at) * 1000)
        if not self._audio:
            self._start = audio.offset
        self._audio += audio.pcm

    def _rewind(self, offset: int) -> None:
        self._reply.pieces = [piece for piece in self._reply.pieces if piece.offset < offset]
        del self._audio[max(offset - self._start, 0) * SAMPLE_BYTES :]
