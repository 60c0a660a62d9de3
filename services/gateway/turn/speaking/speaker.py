"""The second half of a turn: text in as it is written, pieces of sound out as they are needed."""

from collections import deque

from common.audio import VOICE_RATE
from common.lang.en.phrases import PHRASES, Phrase, PhraseAudio
from common.lang.en.rewrite import for_the_eye
from common.messages import Priority
from common.messages.tts import Synthesise
from common.protocol import PieceKind
from services.gateway.turn.jobs import Orders
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.speaking.sender import PieceSender
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.speaking.text import ReplyText
from services.gateway.turn.state import SpeakingSnapshot
from services.gateway.turn.take import SynthesisBuffer

# A piece is sent when less than this is unplayed. It is made sooner, while the one before it is
# playing, since a voice on a CPU may need longer than this for a long sentence.
_LEAD = 3 * VOICE_RATE
# One that is still being made is held back for longer, since a crash would have it said twice.
_UNFINISHED_LEAD = VOICE_RATE
_STALL_S = 10.0
_FILLER_AFTER_S = 5.0
_VOICE_DEADLINE_S = 20.0  # leaves the next voice time within the job's patience


class ReplySpeaker:
    def __init__(
        self, turn: int, orders: Orders, playback: Playback, manner: SpeechSettings
    ) -> None:
        self._turn = turn
        self._orders = orders
        self._playback = playback
        self._manner = manner
        self._ready_made = manner.ready_made
        self._sending = PieceSender(turn, orders, playback)
        self._script = ReplyText([], whole_sentences=manner.whole_sentences)
        self._link = ""  # of the last piece; a reply never goes back up the chain
        self._waiting: deque[str] = deque()  # a piece stays here until all of it has been sent
        self.text_over = False
        self._job: int | None = None
        self._take = SynthesisBuffer()  # of the first piece that is waiting
        self._progress_at = orders.now

    def snapshot(self) -> SpeakingSnapshot:
        return SpeakingSnapshot(
            written=self._script.pieces,
            waiting=list(self._waiting),
            text_over=self.text_over,
            link=self._link,
        )

    def restore(self, saved: SpeakingSnapshot) -> None:
        # The links may not be connected yet, so the last one tells how to cut.
        self._script = ReplyText(saved.written, whole_sentences=saved.link == "omni")
        self._waiting, self.text_over = deque(saved.waiting), saved.text_over
        self._link = saved.link

    @property
    def finished(self) -> bool:
        return self.text_over and not self._waiting

    @property
    def stalled(self) -> bool:
        return self._playback.unplayed > 0 and self._orders.now - self._progress_at >= _STALL_S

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
        if self._playback.has_open_piece:
            self._sending.close()
        self._waiting.clear()
        self.stop_making()
        self.text_over = True
        if PHRASES["apology"] in self._ready_made:
            self.end_with("apology")

    def on_sound(self, sound: PhraseAudio, *, is_last: bool) -> None:
        self._take.add(sound, is_last=is_last)
        self._link = sound.voice

    def note_progress(self) -> None:
        self._progress_at = self._orders.now

    def take_back(self, received: int) -> bool:
        """Queues again what the client lacks, if its sound was shed or died with a gateway."""
        self._playback.played = min(self._playback.played, received)  # a torn piece starts again
        if self._sending.has_all_after(received):
            return False
        lost = [piece for piece in self._playback.take_back(received) if piece.is_whole]
        self._waiting.extendleft(piece.text for piece in reversed(lost) if piece.kind == "answer")
        self.stop_making()
        return True

    def send_again(self, received: int) -> None:
        self._sending.send_again(received)

    def shed_sound(self) -> None:
        self._sending.shed_sound()
        self.stop_making()

    def make(self) -> bool:
        """Has the next piece made, and returns whether any of it is there to send."""
        if not self._waiting or self._take.is_whole:
            return self._take.is_whole
        if not self._take.voice and (sound := self._ready_made.get(self._waiting[0])):
            self._orders.abandon(self._job)
            self._take.add(sound, is_last=True)
        elif not self._orders.is_open(self._job):
            self._job = self._orders.start(self._request())
        return bool(self._take.unsent)

    def stop_making(self) -> None:
        self._orders.abandon(self._job)
        self._take = SynthesisBuffer()

    def advance(self) -> None:
        while self.make() and self._may_send():
            take = self._take
            self._send(for_the_eye(self._waiting[0]), "answer", take.hand_over())
            if take.is_whole:
                self._sending.close()
                self._waiting.popleft()
                self._take = SynthesisBuffer()

    def fill_silence(self) -> None:
        """Says "one moment", once in each long wait."""
        playback = self._playback
        # What a client with no playback was sent may still be sounding, for all that is known.
        sounding = playback.unplayed if playback.paced else playback.sent
        last = playback.pieces[-1] if playback.pieces else None
        said = last and last.kind == "filler" and last.text != PHRASES["checking"]
        due = self._orders.now - self._progress_at >= _FILLER_AFTER_S
        if due and not sounding and not said and not playback.has_open_piece:
            self._fill("one_moment")

    def announce_check(self) -> None:
        """Says "let me check", unless the turn has something else to say, or has said it."""
        if not self._waiting and not self._playback.pieces:
            self._fill("checking")

    def _request(self) -> Synthesise:
        words = self._manner.words_for(self._waiting[0])
        goes_on = words[-1:].isalnum() and (len(self._waiting) > 1 or not self.text_over)
        return Synthesise(
            turn=self._turn,
            text=f"{words}," if goes_on else words,  # or the voice falls, as at a full stop
            speed=self._manner.delivery.speed,
            stream=True,
            not_above=self._link,
            lead_s=self._playback.unplayed_s,
            paced=self._playback.paced,
            priority=Priority.NORMAL if self._playback.sent_text else Priority.URGENT,
            deadline_s=_VOICE_DEADLINE_S,
        )

    def _may_send(self) -> bool:
        lead = _LEAD if self._take.is_whole else _UNFINISHED_LEAD
        return self._playback.has_open_piece or self._playback.unplayed < lead

    def _fill(self, phrase: Phrase) -> None:
        if sound := self._ready_made.get(PHRASES[phrase]):
            self._send(PHRASES[phrase], "filler", sound)
            self._sending.close()

    def _send(self, text: str, kind: PieceKind, sound: PhraseAudio) -> None:
        if not self._playback.unplayed:
            self.note_progress()
        if not self._playback.has_open_piece:
            self._sending.open(text, kind, sound.voice)
        self._sending.extend(self._manner.at_volume(sound).pcm)
