"""A conversation on a virtual clock, with scripted stages and a scripted page.

A spoken word is a stretch of one sample value. The scripted VAD and STT read the very audio that
they are sent, so audio that is lost, repeated or out of order shows in the transcript.
"""

import heapq
import itertools

import numpy as np

from common.audio import MIC_RATE, VAD_WINDOW, VOICE_RATE
from common.lang.en.phrases import PHRASES, PhraseAudio
from common.messages.brain import Answer, Effect, Think
from common.messages.stt import Transcribe
from common.messages.tts import Synthesise
from common.protocol import (
    Ask,
    Begin,
    End,
    Heard,
    Listen,
    PieceEnd,
    Played,
    Ready,
    ReplyAudio,
    Resume,
)
from services.gateway.turn import events
from services.gateway.turn.commands import AbandonJob, SaveSnapshot, ScoreAudio, StartJob
from services.gateway.turn.conversation import Conversation
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.state import ConversationSnapshot

STEP_S = 0.02
WORD_S = 0.3
COUGH = "(cough)"
FIRST_LEVEL = 5000
_STEP = round(STEP_S * MIC_RATE)
READY_MADE = {text: PhraseAudio("ready-made", bytes(2 * VOICE_RATE)) for text in PHRASES.values()}


class Scene:
    def __init__(self, *, paced=True, usual_wait_ms=450, retry=True, arbiter=None):
        self.now = 1000.0
        self.given = []  # (time, command)
        self.answers = {}
        self.delay_s = {Transcribe: 0.1, Think: 0.1, Synthesise: 0.1}
        self.word_delay_s = 0.02
        self.voice_s_per_word = 0.0
        self.voice = "scripted"
        self.chosen_backend = ""
        self.streams = False  # whether the voice gives each word as it is made
        self.route, self.action = "llm", None
        self.emotion, self.cards = None, []
        self.broken = set()
        self.away = set()  # kinds of request whose service is not running
        self.ready_made = dict(READY_MADE)
        self.begins_again = False  # whether the brain ignores what was said before
        self.vad_away = False
        self.playing = paced
        self.turn = self._asked = 0
        self.gaps_s = 0.0
        self._received = self._whole = self._played = 0
        self._paced = paced
        self._vocabulary = []
        self._due = []
        self._order = itertools.count()
        self._new_gateway = lambda: Conversation(
            "session",
            lambda: SpeechSettings(self.ready_made, backend=self.chosen_backend),
            usual_wait_ms,
            retry=retry,
            arbiter=arbiter,
        )
        self._conversation = self._new_gateway()
        self.send(events.Attached(paced))

    # What the person does

    def tap(self):
        self.send(Listen(turn=self._new_turn()))

    def type(self, text):
        self.send(Ask(turn=self._new_turn(), text=text))

    def say(self, text):
        for word in text.split():
            self._vocabulary.append(word)
            self._stream(FIRST_LEVEL + len(self._vocabulary) - 1, WORD_S)

    def pause(self, seconds):
        self._stream(0, seconds)

    def wait(self, seconds):
        """Time passes, and no audio comes."""
        for _ in range(round(seconds / STEP_S)):
            self._step()

    def skip(self, seconds):
        self.now += seconds
        self.send(events.Tick())

    def finish(self):
        """Waits for the turn's end and for its playback, and returns the `end`."""
        for _ in range(round(200 / STEP_S)):
            if self.end and not (self.playing and self._played < self._received):
                return self.end
            self._step()
        raise AssertionError("the turn never ended")

    def exchange(self, text):
        self.type(text)
        return self.finish()

    def send(self, event):
        for command in self._conversation.handle(event, self.now):
            self.given.append((self.now, command))
            if isinstance(command, ScoreAudio) and not self.vad_away:
                self._score(command)
            elif isinstance(command, StartJob):
                self._start(command.job, command.request)
            elif isinstance(command, Begin):
                self.turn, self._received, self._whole, self._played = command.turn, 0, 0, 0
            elif isinstance(command, ReplyAudio) and command.turn == self.turn:
                self._received = command.offset + len(command.pcm) // 2
            elif isinstance(command, PieceEnd) and command.turn == self.turn:
                self._whole = command.offset

    # What goes wrong

    def kill(self, kind, service):
        """Ends the work on every request of `kind`."""
        jobs = {start.job for start in self.all(StartJob) if isinstance(start.request, kind)}
        self._due = [due for due in self._due if getattr(due[-1], "job", None) not in jobs]
        heapq.heapify(self._due)
        for job in jobs:
            self.send(events.JobFailed(job, f"{service} died.", "unavailable", service))

    def kill_gateway(self, *, for_s=1.0):
        """The next one has only what was last kept, as it comes back from JSON."""
        kept = ConversationSnapshot.model_validate_json(
            self.all(SaveSnapshot)[-1].snapshot.model_dump_json()
        )
        self.now += for_s
        self._due.clear()
        self._conversation = self._new_gateway()
        self._conversation.restore(kept, self.now, for_s)

    def resume(self, received=None):
        """Returns the `ready`."""
        self._received = self._whole = self._whole if received is None else received
        self._played = min(self._played, self._whole)
        self.send(events.Detached())
        place = Resume(session="session", turn=self.turn, received=self._whole)
        self.send(events.Attached(self._paced, place))
        return self.all(Ready)[-1]

    # What came of it

    def all(self, kind):
        return [command for _, command in self.given if isinstance(command, kind)]

    def when(self, kind, /, **fields):
        return next(
            time
            for time, command in self.given
            if isinstance(command, kind)
            and all(getattr(command, name) == value for name, value in fields.items())
        )

    def requests(self, kind):
        return [start.request for start in self.all(StartJob) if isinstance(start.request, kind)]

    def abandoned(self):
        jobs = {command.job for command in self.all(AbandonJob)}
        return [start.request for start in self.all(StartJob) if start.job in jobs]

    @property
    def end(self):
        return self.end_of(self.turn)

    def end_of(self, turn):
        ends = (command for _, command in reversed(self.given) if isinstance(command, End))
        return next((end for end in ends if end.turn == turn), None)

    @property
    def heard(self):
        return [heard.text for heard in self.all(Heard) if heard.final]

    @property
    def history(self):
        """As the brain was last given it."""
        return [(one.question, one.answer) for one in self.requests(Think)[-1].history]

    # The scripts. An abandoned job still sends its result, as a real one may.

    def _new_turn(self):
        self.turn = self._asked = self._asked + 1
        self._received = self._whole = self._played = 0
        return self.turn

    def _stream(self, level, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.send(events.MicAudio(np.full(_STEP, level, "<i2").tobytes()))
            self._step()

    def _step(self):
        self.now += STEP_S
        while self._due and self._due[0][0] <= self.now:
            self.send(heapq.heappop(self._due)[-1])
        if self.playing and self._played < self._received:
            self._played = min(self._received, self._played + round(STEP_S * VOICE_RATE))
            self.send(Played(turn=self.turn, samples=self._played))
        elif self.playing and self._received and not self.end:
            self.gaps_s += STEP_S
        self.send(events.Tick())

    def _later(self, seconds, event):
        heapq.heappush(self._due, (self.now + seconds, next(self._order), event))

    def _score(self, audio):
        windows = np.frombuffer(audio.pcm, "<i2").reshape(-1, VAD_WINDOW)
        scores = [0.99 if window.any() else 0.01 for window in windows]
        self._later(0, events.Scored(audio.stream, audio.offset, scores))

    def _start(self, job, request):
        delay = self.delay_s[type(request)]
        if type(request) in self.broken:
            self._later(delay, events.JobFailed(job, "It broke."))
        elif type(request) in self.away:
            self._later(0, events.JobFailed(job, "It is not running.", "unavailable"))
        elif isinstance(request, Transcribe):
            self._later(delay, events.Transcribed(job, self._transcribe(request.pcm)))
        elif isinstance(request, Think):
            self._think(job, request.text, "" if self.begins_again else request.said, delay)
        else:
            self._speak(job, len(request.text.split()), delay)

    def _speak(self, job, words, delay):
        word, parts = bytes(round(WORD_S * VOICE_RATE) * 2), words - 1 if self.streams else 0
        for at in range(parts):
            part = events.SpeechChunk(job, PhraseAudio(self.voice, word, continues=at > 0))
            self._later(delay + (at + 1) * self.voice_s_per_word, part)
        rest = PhraseAudio(self.voice, word * (words - parts), continues=parts > 0)
        self._later(delay + words * self.voice_s_per_word, events.SpeechDone(job, rest))

    def _transcribe(self, pcm):
        runs = [
            (level, len(list(run))) for level, run in itertools.groupby(memoryview(pcm).cast("h"))
        ]
        whole = [level for level, length in runs if level and length > WORD_S * MIC_RATE / 2]
        words = [self._vocabulary[level - FIRST_LEVEL] for level in whole]
        return " ".join(word for word in words if word != COUGH)

    def _think(self, job, question, said, delay):
        text = self.answers.get(question, "All right.").removeprefix(said)
        for word in text.split():
            self._later(
                delay, events.AnswerChunk(job, self.route, f"{word} ", emotion=self.emotion)
            )
            delay += self.word_delay_s
        effects = [Effect(kind="forget")] if question == "start over" else []
        answer = Answer(
            route=self.route, text=text, effects=effects, cards=self.cards, action=self.action
        )
        self._later(delay, events.Answered(job, answer))
