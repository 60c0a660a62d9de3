"""Keeps what the client must send again after a lost connection or a gateway restart."""

import secrets

from common import protocol
from common.audio import SAMPLE_BYTES
from common.protocol import Ask, Cancel, Done, Listen, Played, Reset, Resume

Outgoing = protocol.ClientFrame | bytes
Incoming = protocol.ServerFrame | protocol.ReplyAudio


class ResendBuffer:
    """Tracks the frames in both directions, to know what a new connection must resend."""

    def __init__(self, rate: int, resume: Resume | None) -> None:
        self.session = resume.session if resume else None
        self.turn = resume.turn if resume else None  # until its `end`
        self._received = (resume.received if resume else None) or 0
        self._last_turn = -1
        self._key: str | None = None
        self._frames: list[Outgoing] = []  # all of the turn, from its opening
        self._most_audio = (protocol.MAX_UTTERANCE_S + 1) * rate * SAMPLE_BYTES
        self._audio_room = 0
        self._played: Played | None = None
        self._mic: list[protocol.Mic] = []  # a new connection starts in tap mode
        self._acts: dict[str, protocol.Act] = {}  # until their `acted`
        self._reset_after: int | None = None  # the turn before a reset that may not have arrived

    @property
    def resume_point(self) -> Resume | None:
        if self.session is None:
            return None
        return Resume(session=self.session, turn=self.turn, received=self._received)

    def on_send(self, frame: Outgoing) -> Outgoing:
        """Returns the frame to send. A turn is given a key that will outlast its session."""
        match frame:
            case Listen() | Ask() if frame.turn > self._last_turn:
                self._key = frame.key or secrets.token_hex(16)
                frame = frame.model_copy(update={"key": self._key})
                self.turn = self._last_turn = frame.turn
                self._frames, self._received = [frame], 0
                self._audio_room = self._most_audio if isinstance(frame, Listen) else 0
            case bytes() if self._audio_room > 0:
                self._frames.append(frame)
                self._audio_room -= len(frame)
            case Done() if frame.turn == self.turn:
                self._frames.append(frame)
                self._audio_room = 0
            case Cancel() if frame.turn == self.turn:
                self._withdraw_question()
            case Reset():
                self._reset_after = self._last_turn
                self._withdraw_question()
            case Played():
                self._played = frame
            case protocol.Act():
                self._acts[frame.key] = frame
            case protocol.Mic():
                self._mic = [frame]
        return frame

    def on_receive(self, frame: Incoming) -> None:
        if isinstance(frame, protocol.Acted):
            self._acts.pop(frame.key, None)
        if isinstance(frame, protocol.Begin) and frame.cause in protocol.LISTENING_CAUSES:
            self._follow(frame)
        if self.turn is None or getattr(frame, "turn", None) != self.turn:
            return
        if self._reset_after is not None and self.turn > self._reset_after:
            self._reset_after = None
        match frame:
            case protocol.Heard(final=True) if self._is_ours and not self._is_cancelled:
                text = frame.text[: protocol.MAX_QUESTION]
                self._replace([Ask(turn=self.turn, text=text, key=self._key)])
            case protocol.PieceEnd():
                self._received = frame.offset
            case protocol.End():
                self.turn = None
                self._replace([])

    def on_ready(self, ready: protocol.Ready, asked: Resume | None) -> list[Outgoing]:
        """Returns the frames to resend on a new connection, whose hello had `asked`."""
        lost = ready.resend or asked is None or asked.turn != self.turn
        frames: list[Outgoing] = [*self._mic, *self._acts.values()]
        played = self._played if ready.session == self.session else None
        if played and not ready.next_turn <= played.turn < protocol.FIRST_SERVER_TURN:
            frames.append(self._whole_pieces_of(played))
        if self._reset_after is not None and (lost or self._reset_after == self._last_turn):
            frames.append(Reset())
        self.session = ready.session
        if lost:
            self._received, self._played = 0, None
            return frames + self._frames
        return frames + [frame for frame in self._frames if isinstance(frame, Done | Cancel)]

    def _follow(self, begin: protocol.Begin) -> None:
        """Tracks a turn that the server began. If its question is lost, it is cancelled."""
        if not self._is_ours:  # a tap wins
            self.turn, self._received = begin.turn, 0
            self._replace([])

    @property
    def _is_ours(self) -> bool:
        return self.turn is not None and self.turn < protocol.FIRST_SERVER_TURN

    @property
    def _is_cancelled(self) -> bool:
        return bool(self._frames) and isinstance(self._frames[-1], Cancel)

    def _whole_pieces_of(self, played: Played) -> Played:
        if played.turn != self.turn or played.final:
            return played
        return Played(turn=played.turn, samples=min(played.samples, self._received))

    def _withdraw_question(self) -> None:
        """The turn still gets its `end`, but its words are never sent again."""
        if self.turn is not None:
            opening = [Listen(turn=self.turn, key=self._key)] if self._is_ours else []
            self._replace([*opening, Cancel(turn=self.turn)])

    def _replace(self, frames: list[Outgoing]) -> None:
        self._frames, self._audio_room = frames, 0
