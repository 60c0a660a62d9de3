"""The second half of a turn: text in as it is written, pieces of sound out as they are needed."""

from collections import deque

from common.audio import SAMPLE_BYTES, VOICE_RATE
from common.messages import Priority, Synthesise
from common.protocol import Piece, PieceEnd, ReplyAudio
from common.speech.pieces import Cutter
from common.speech.rewrite import for_the_ear, for_the_eye
from services.gateway.turn.events import Spoken
from services.gateway.turn.orders import Orders
from services.gateway.turn.playback import Playback

# A piece is sent when less than this is unplayed. It is made sooner, while the one before it is
# playing, since a voice on a CPU may need longer than this for a long sentence.
_LEAD = 3 * VOICE_RATE
_FRAME = VOICE_RATE // 5  # a control message never waits behind more audio than this
_STALL_S = 10.0
_VOICE_DEADLINE_S = 20.0  # leaves the next voice time within the job's patience


class Speaking:
    def __init__(self, turn: int, orders: Orders, playback: Playback) -> None:
        self._turn = turn
        self._orders = orders
        self._playback = playback
        self._cutter = Cutter()
        self._waiting: deque[str] = deque()
        self._text_over = False
        self._job: int | None = None
        self._made: Spoken | None = None  # the sound of the first piece that is waiting
        self._sent: list[tuple[Piece, bytes]] = []
        self._progress_at = orders.now

    @property
    def finished(self) -> bool:
        return self._text_over and not self._waiting

    @property
    def stalled(self) -> bool:
        return self._playback.unplayed > 0 and self._orders.now - self._progress_at >= _STALL_S

    def owns(self, job: int) -> bool:
        return job == self._job

    def write(self, text: str) -> None:
        self._queue(self._cutter.feed(text))

    def end_text(self, *, cut_short: bool = False) -> None:
        rest = self._cutter.flush()
        if cut_short and (self._sent or self._waiting):
            rest = [piece for piece in rest if piece.rstrip("\"'”’)")[-1:] in ".!?"]
        self._queue(rest)
        self._text_over = True

    def on_spoken(self, spoken: Spoken) -> None:
        self._made = spoken

    def note_progress(self) -> None:
        self._progress_at = self._orders.now

    def send_again(self, received: int) -> None:
        for piece, pcm in self._sent:
            if piece.offset + len(pcm) // SAMPLE_BYTES > received:
                self._send(piece, pcm)

    def advance(self) -> None:
        if self._made and self._playback.unplayed < _LEAD:
            self._release(self._made)
        if self._waiting and not self._made and not self._orders.is_open(self._job):
            request = Synthesise(
                turn=self._turn,
                text=for_the_ear(self._waiting[0]),
                priority=Priority.NORMAL if self._sent else Priority.URGENT,
                deadline_s=_VOICE_DEADLINE_S,
            )
            self._job = self._orders.start(request)

    def _queue(self, pieces: list[str]) -> None:
        self._waiting.extend(piece for piece in pieces if for_the_ear(piece))

    def _release(self, spoken: Spoken) -> None:
        self._made = None
        if not self._playback.unplayed:
            self.note_progress()
        text = for_the_eye(self._waiting.popleft())
        piece = Piece(turn=self._turn, offset=self._playback.sent, text=text, voice=spoken.voice)
        self._playback.add(text, len(spoken.pcm) // SAMPLE_BYTES)
        self._sent.append((piece, spoken.pcm))
        self._send(piece, spoken.pcm)

    def _send(self, piece: Piece, pcm: bytes) -> None:
        samples = len(pcm) // SAMPLE_BYTES
        self._orders.give(piece)
        for start in range(0, samples, _FRAME):
            frame = pcm[start * SAMPLE_BYTES : (start + _FRAME) * SAMPLE_BYTES]
            self._orders.give(ReplyAudio(self._turn, piece.offset + start, frame))
        self._orders.give(PieceEnd(turn=self._turn, offset=piece.offset + samples))
