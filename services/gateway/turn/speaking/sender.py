"""Sending a reply's audio to the client."""

from dataclasses import replace

from common.audio import SAMPLE_BYTES, VOICE_RATE
from common.lang.en.phrases import PhraseAudio
from common.protocol import Piece, PieceEnd, PieceKind, ReplyAudio
from services.gateway.turn.commands import CommandBuffer
from services.gateway.turn.speaking.playback import Playback, SentPiece

_FRAME = VOICE_RATE // 5  # a control message never waits behind more audio than this


class PieceSender:
    """Turns pieces into frames, and keeps their audio in case the connection drops."""

    def __init__(self, turn: int, commands: CommandBuffer, playback: Playback) -> None:
        self._turn = turn
        self._commands = commands
        self._playback = playback
        self._sounds: dict[int, PhraseAudio] = {}  # by offset

    def open(self, text: str, kind: PieceKind, voice: str) -> None:
        offset, piece = self._playback.sent, SentPiece(text, 0, kind, is_whole=False)
        self._playback.add(piece)
        self._sounds[offset] = PhraseAudio(voice, b"")
        self._send_header(offset, piece)

    def extend(self, pcm: bytes) -> None:
        start = self._playback.sent - self._playback.pieces[-1].samples
        self._sounds[start] = replace(self._sounds[start], pcm=self._sounds[start].pcm + pcm)
        self._send(self._playback.sent, pcm)
        self._playback.extend(len(pcm) // SAMPLE_BYTES)

    def close(self) -> None:
        self._playback.close()
        self._commands.emit(PieceEnd(turn=self._turn, offset=self._playback.sent))

    def free_audio(self) -> None:
        self._sounds.clear()

    def can_resend(self, received: int) -> bool:
        return all(offset in self._sounds for offset, _ in self._unreceived(received))

    def resend(self, received: int) -> None:
        for offset, piece in self._unreceived(received):
            self._send_header(offset, piece)
            self._send(offset, self._sounds[offset].pcm)
            if piece.is_whole:
                self._commands.emit(PieceEnd(turn=self._turn, offset=offset + piece.samples))

    def _unreceived(self, received: int) -> list[tuple[int, SentPiece]]:
        offset, pieces = 0, []
        for piece in self._playback.pieces:
            if offset + piece.samples > received:
                pieces.append((offset, piece))
            offset += piece.samples
        return pieces

    def _send_header(self, offset: int, piece: SentPiece) -> None:
        voice = self._sounds[offset].voice
        self._commands.emit(
            Piece(turn=self._turn, offset=offset, text=piece.text, kind=piece.kind, voice=voice)
        )

    def _send(self, offset: int, pcm: bytes) -> None:
        for start in range(0, len(pcm) // SAMPLE_BYTES, _FRAME):
            frame = pcm[start * SAMPLE_BYTES : (start + _FRAME) * SAMPLE_BYTES]
            self._commands.emit(ReplyAudio(self._turn, offset + start, frame))
