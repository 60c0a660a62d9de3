"""Turning a reply's text into audio, one piece ahead of its playback."""

from common.audio import VOICE_RATE
from common.lang.en.phrases import PHRASES, Phrase, PhraseAudio
from common.lang.en.rewrite import to_caption
from common.messages import Priority
from common.messages.tts import Synthesise
from common.protocol import PieceKind
from common.registry import VOICES
from services.gateway.turn.events import SpeechChunk, SpeechDone
from services.gateway.turn.io import TurnIO
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.speaking.reply import ReplyState, SynthesisBuffer
from services.gateway.turn.speaking.sender import PieceSender
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.speaking.text import ReplyText

# A piece is sent when less than this is unplayed. It is synthesised sooner, while the one before
# it is playing, since a voice on a CPU may need longer than this for a long sentence.
_LEAD = 3 * VOICE_RATE
# A half-made piece is held back for longer, since a crash of its voice would have it said twice.
_UNFINISHED_LEAD = VOICE_RATE
_STALL_S = 10.0
_FILLER_AFTER_S = 5.0
_VOICE_DEADLINE_S = 20.0  # leaves time for the next voice before the job times out


class ReplySpeaker:
    """Takes text as it is written, has each piece synthesised, and sends it when it is needed."""

    def __init__(
        self, turn: int, io: TurnIO, reply: ReplyState, playback: Playback, speech: SpeechSettings
    ) -> None:
        self.reply = reply
        self._turn = turn
        self._clock = io.clock
        self._jobs = io.jobs
        self._playback = playback
        self._speech = speech
        self._sender = PieceSender(turn, io.commands, playback)
        # Just after a restart no voice is connected yet, so the reply's own backend comes first.
        traits = VOICES.get(reply.backend or speech.backend)
        self._text = ReplyText(
            reply.pieces, whole_sentences=bool(traits and traits.whole_sentences)
        )
        self._job: int | None = None
        self._audio = SynthesisBuffer()  # of the first queued piece
        self._progress_at = io.clock.now

    @property
    def has_sent_everything(self) -> bool:
        return self.reply.text_is_complete and not self.reply.queue

    @property
    def playback_has_stalled(self) -> bool:
        return self._playback.unplayed > 0 and self._clock.now - self._progress_at >= _STALL_S

    def owns(self, job: int) -> bool:
        return job == self._job

    def write(self, text: str, *, ends_piece: bool) -> None:
        self.reply.queue += self._text.write(text, ends_piece=ends_piece)

    def end_text(self) -> None:
        self.reply.queue += self._text.end()
        self.reply.text_is_complete = True

    def restart_text(self) -> str:
        """Drops any text that is not yet in a piece, and returns the text that stands."""
        self._text.restart()
        return " ".join(self.reply.pieces)

    def end_with(self, phrase: Phrase) -> None:
        self.reply.queue.append(PHRASES[phrase])
        self.reply.text_is_complete = True

    def end_without_a_voice(self) -> None:
        """Gives up on the queued text, and plays the recorded apology if there is one."""
        if self._playback.has_open_piece:
            self._sender.close()
        self.reply.queue.clear()
        self.cancel_synthesis()
        self.reply.text_is_complete = True
        if PHRASES["apology"] in self._speech.phrases:
            self.end_with("apology")

    def on_speech(self, event: SpeechChunk | SpeechDone) -> None:
        self._audio.add(event.sound, is_last=isinstance(event, SpeechDone))
        self.reply.backend = event.sound.voice

    def note_progress(self) -> None:
        self._progress_at = self._clock.now

    def requeue_lost_audio(self, received: int) -> bool:
        """Queues the pieces that neither the client nor this gateway has. Returns whether any."""
        self._playback.played = min(self._playback.played, received)  # a part piece starts again
        if self._sender.can_resend(received):
            return False
        lost = self._playback.rewind(received)
        self.reply.queue[:0] = [one.text for one in lost if one.is_whole and one.kind == "answer"]
        self.cancel_synthesis()
        return True

    def resend(self, received: int) -> None:
        self._sender.resend(received)

    def free_audio(self) -> None:
        self._sender.free_audio()
        self.cancel_synthesis()

    def synthesise_next(self) -> bool:
        """Starts on the first queued piece, and returns whether any of its audio is ready."""
        if not self.reply.queue or self._audio.is_whole:
            return self._audio.is_whole
        if not self._audio.backend and (sound := self._speech.phrases.get(self.reply.queue[0])):
            self._jobs.abandon(self._job)
            self._audio.add(sound, is_last=True)
        elif not self._jobs.is_open(self._job):
            self._job = self._jobs.start(self._request())
        return bool(self._audio.unsent)

    def cancel_synthesis(self) -> None:
        self._jobs.abandon(self._job)
        self._audio = SynthesisBuffer()

    def send_due_audio(self) -> None:
        while self.synthesise_next() and self._may_send():
            self._send(to_caption(self.reply.queue[0]), "answer", self._audio.drain())
            if self._audio.is_whole:
                self._sender.close()
                del self.reply.queue[0]
                self._audio = SynthesisBuffer()

    def fill_silence(self) -> None:
        """Says "one moment", once in each long wait."""
        playback = self._playback
        # A client that reports no playback may still be playing anything that it was sent.
        is_playing = playback.unplayed if playback.paced else playback.sent
        last = playback.pieces[-1] if playback.pieces else None
        has_said_it = last and last.kind == "filler" and last.text != PHRASES["checking"]
        is_due = self._clock.now - self._progress_at >= _FILLER_AFTER_S
        if is_due and not is_playing and not has_said_it and not playback.has_open_piece:
            self._send_filler("one_moment")

    def announce_check(self) -> None:
        """Says "let me check", unless the turn has something else to say, or has said it."""
        if not self.reply.queue and not self._playback.pieces:
            self._send_filler("checking")

    def _request(self) -> Synthesise:
        reply = self.reply
        words = self._speech.spoken_form(reply.queue[0])
        goes_on = words[-1:].isalnum() and (len(reply.queue) > 1 or not reply.text_is_complete)
        return Synthesise(
            turn=self._turn,
            text=f"{words}," if goes_on else words,  # or the pitch falls, as at a full stop
            speed=self._speech.delivery.speed,
            stream=True,
            not_above=reply.backend,
            lead_s=self._playback.unplayed_s,
            paced=self._playback.paced,
            priority=Priority.NORMAL if self._playback.sent_text else Priority.URGENT,
            deadline_s=_VOICE_DEADLINE_S,
        )

    def _may_send(self) -> bool:
        lead = _LEAD if self._audio.is_whole else _UNFINISHED_LEAD
        return self._playback.has_open_piece or self._playback.unplayed < lead

    def _send_filler(self, phrase: Phrase) -> None:
        if sound := self._speech.phrases.get(PHRASES[phrase]):
            self._send(PHRASES[phrase], "filler", sound)
            self._sender.close()

    def _send(self, text: str, kind: PieceKind, sound: PhraseAudio) -> None:
        if not self._playback.unplayed:
            self.note_progress()
        if not self._playback.has_open_piece:
            self._sender.open(text, kind, sound.voice)
        self._sender.extend(self._speech.at_volume(sound).pcm)
