"""The second half of a turn: text in as it is written, pieces of sound out as they are needed."""

from collections import deque

from common.audio import SAMPLE_BYTES, VOICE_RATE
from common.messages import Priority, Synthesise
from common.protocol import Piece, PieceEnd, PieceKind, ReplyAudio
from common.speech.phrases import PHRASES, Phrase, Voiced
from common.speech.rewrite import for_the_eye
from services.gateway.turn.manner import Manner
from services.gateway.turn.orders import Orders
from services.gateway.turn.playback import Playback, Said
from services.gateway.turn.script import Script
from services.gateway.turn.snapshot import SpeakingSnapshot

# A piece is sent when less than this is unplayed. It is made sooner, while the one before it is
# playing, since a voice on a CPU may need longer than this for a long sentence.
_LEAD = 3 * VOICE_RATE
_FRAME = VOICE_RATE // 5  # a control message never waits behind more audio than this
_STALL_S = 10.0
_FILLER_AFTER_S = 5.0
_VOICE_DEADLINE_S = 20.0  # leaves the next voice time within the job's patience


class Speaking:
    def __init__(self, turn: int, orders: Orders, playback: Playback, manner: Manner) -> None:
        self._turn = turn
        self._orders = orders
        self._playback = playback
        self._manner = manner
        self._ready_made = manner.ready_made
        self._script = Script([])
        self._waiting: deque[str] = deque()
        self.text_over = False
        self._job: int | None = None
        self._made: Voiced | None = None  # the sound of the first piece that is waiting
        self._sounds: dict[int, Voiced] = {}  # of the pieces that were sent, by offset
        self._progress_at = orders.now

    def snapshot(self) -> SpeakingSnapshot:
        return SpeakingSnapshot(
            written=self._script.pieces, waiting=list(self._waiting), text_over=self.text_over
        )

    def restore(self, saved: SpeakingSnapshot) -> None:
        self._script, self._waiting = Script(saved.written), deque(saved.waiting)
        self.text_over = saved.text_over

    @property
    def finished(self) -> bool:
        return self.text_over and not self._waiting

    @property
    def stalled(self) -> bool:
        return self._playback.unplayed > 0 and self._orders.now - self._progress_at >= _STALL_S

    @property
    def next_sound(self) -> Voiced | None:
        return (self._made or self._ready_made.get(self._waiting[0])) if self._waiting else None

    def owns(self, job: int) -> bool:
        return job == self._job

    def write(self, text: str, *, ends_piece: bool) -> None:
        self._waiting += self._script.write(text, ends_piece=ends_piece)

    def end_text(self) -> None:
        self._waiting += self._script.end()
        self.text_over = True

    def resume_text(self) -> str:
        """Drops what was not yet cut into pieces, and returns what the next try goes on from."""
        self._script.resume()
        return " ".join(self._script.pieces)

    def end_with(self, phrase: Phrase) -> None:
        self._waiting.append(PHRASES[phrase])
        self.text_over = True

    def end_with_no_voice(self) -> None:
        self._waiting.clear()
        self.text_over = True
        if PHRASES["apology"] in self._ready_made:
            self.end_with("apology")

    def on_spoken(self, sound: Voiced) -> None:
        self._made = sound

    def note_progress(self) -> None:
        self._progress_at = self._orders.now

    def take_back(self, received: int) -> bool:
        """Queues again what the client lacks, if its sound died with an earlier gateway."""
        self._playback.played = min(self._playback.played, received)  # a torn piece starts again
        if all(offset in self._sounds for offset, _ in self._unreceived(received)):
            return False
        lost = self._playback.take_back(received)
        self._waiting.extendleft(piece.text for piece in reversed(lost) if piece.kind == "answer")
        self._orders.abandon(self._job)
        self._made = None
        return True

    def send_again(self, received: int) -> None:
        for offset, piece in self._unreceived(received):
            self._send(offset, piece)

    def advance(self) -> None:
        while (sound := self.next_sound) and self._playback.unplayed < _LEAD:
            self._orders.abandon(self._job)
            self._made = None
            self._release(for_the_eye(self._waiting.popleft()), "answer", sound)
        if self._waiting and not self.next_sound and not self._orders.is_open(self._job):
            request = Synthesise(
                turn=self._turn,
                text=self._manner.words_for(self._waiting[0]),
                speed=self._manner.speed,
                priority=Priority.NORMAL if self._playback.sent_text else Priority.URGENT,
                deadline_s=_VOICE_DEADLINE_S,
            )
            self._job = self._orders.start(request)

    def fill_silence(self) -> None:
        """Says "one moment", once in each long wait."""
        playback, text = self._playback, PHRASES["one_moment"]
        # What a client with no playback was sent may still be sounding, for all that is known.
        sounding = playback.unplayed if playback.paced else playback.sent
        last = playback.pieces[-1] if playback.pieces else None
        said = last and last.kind == "filler" and last.text != PHRASES["checking"]
        due = self._orders.now - self._progress_at >= _FILLER_AFTER_S
        if due and not sounding and not said and text in self._ready_made:
            self._release(text, "filler", self._ready_made[text])

    def announce_check(self) -> None:
        """Says "let me check", unless the turn has something else to say, or has said it."""
        text = PHRASES["checking"]
        if not self._waiting and not self._playback.pieces and text in self._ready_made:
            self._release(text, "filler", self._ready_made[text])

    def _unreceived(self, received: int) -> list[tuple[int, Said]]:
        offset, pieces = 0, []
        for piece in self._playback.pieces:
            if offset + piece.samples > received:
                pieces.append((offset, piece))
            offset += piece.samples
        return pieces

    def _release(self, text: str, kind: PieceKind, sound: Voiced) -> None:
        if not self._playback.unplayed:
            self.note_progress()
        offset, piece = self._playback.sent, Said(text, len(sound.pcm) // SAMPLE_BYTES, kind)
        self._playback.add(piece)
        self._sounds[offset] = self._manner.at_volume(sound)
        self._send(offset, piece)

    def _send(self, offset: int, piece: Said) -> None:
        sound = self._sounds[offset]
        self._orders.give(
            Piece(
                turn=self._turn, offset=offset, text=piece.text, kind=piece.kind, voice=sound.voice
            )
        )
        for start in range(0, piece.samples, _FRAME):
            frame = sound.pcm[start * SAMPLE_BYTES : (start + _FRAME) * SAMPLE_BYTES]
            self._orders.give(ReplyAudio(self._turn, offset + start, frame))
        self._orders.give(PieceEnd(turn=self._turn, offset=offset + piece.samples))
