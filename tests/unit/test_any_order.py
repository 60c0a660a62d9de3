"""The conversation under any order of events, with repeats, losses and restarts."""

from collections import Counter

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from common import protocol
from common.audio import MIC_RATE, VAD_WINDOW
from common.lang.en.phrases import PhraseAudio
from common.messages.brain import Answer, Think
from common.messages.stt import Transcribe
from services.gateway.turn import events
from services.gateway.turn.commands import AbandonJob, SaveSnapshot, ScoreAudio, StartJob
from services.gateway.turn.conversation import Conversation
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.state import ConversationSnapshot
from tests.support.scene import READY_MADE

ANY = st.integers(0, 1000)
FAULTS = st.sampled_from(
    [
        ("unavailable", None),
        ("unavailable", "a"),
        ("unavailable", "b"),
        ("failed", None),
        ("busy", None),
    ]
)


class AnyOrder(RuleBasedStateMachine):
    """Every text and sound that a stage gives is marked with the turn that asked for it."""

    @initialize(paced=st.booleans(), ready_made=st.sampled_from([READY_MADE, {}]))
    def connect(self, paced, ready_made):
        self.paced, self.ready_made = paced, ready_made
        self.now, self.turn, self.received, self.words = 0.0, 0, 0, 0
        self.ends = Counter()
        self.opening = None
        self.new_gateway()
        self.send(events.Attached(paced))

    def new_gateway(self):
        self.conversation = Conversation("session", lambda: SpeechSettings(self.ready_made))
        self.started, self.running, self.scorings, self.past = [], set(), [], []

    def send(self, event, *, reaches_client=True):
        for command in self.conversation.handle(event, self.now):
            if isinstance(command, SaveSnapshot):
                self.kept = command.snapshot.model_dump_json()
            elif isinstance(command, StartJob):
                assert command.request.turn == self.turn
                self.started.append(command)
                self.running.add(command.job)
            elif isinstance(command, AbandonJob):
                self.running.remove(command.job)
            elif isinstance(command, ScoreAudio):
                self.scorings.append(command)
            elif reaches_client:
                self.check(command)

    def check(self, frame):
        if isinstance(frame, protocol.Ready):
            self.resend = frame.resend
        elif isinstance(frame, protocol.End):
            self.ends[frame.turn] += 1
            assert self.ends[frame.turn] == 1
            if frame.turn == self.turn and frame.outcome != "cancelled":
                assert frame.samples == self.received
        elif isinstance(frame, protocol.Heard | protocol.Piece | protocol.ReplyAudio):
            assert (frame.turn, self.ends[frame.turn]) == (self.turn, 0)
            self.check_content(frame)
        elif isinstance(frame, protocol.PieceEnd):
            self.received = frame.offset

    def check_content(self, frame):
        if isinstance(frame, protocol.ReplyAudio):
            assert set(frame.pcm) <= {0, self.turn}
            return
        assert all(word.startswith(f"T{self.turn}x") for word in frame.text.split() if "x" in word)
        if isinstance(frame, protocol.Piece):
            assert frame.offset == self.received

    def word(self, turn):
        self.words += 1
        return f"T{turn}x{self.words}."

    # The client

    @rule(typed=st.booleans())
    def open_turn(self, typed):
        self.turn, self.received = self.turn + 1, 0
        typing = protocol.Ask(turn=self.turn, text=self.word(self.turn))
        self.opening = typing if typed else protocol.Listen(turn=self.turn)
        self.send(self.opening)

    @rule(level=st.sampled_from([0, 5000]), seconds=st.sampled_from([0.1, 1]))
    def audio(self, level, seconds):
        self.send(events.MicAudio(np.full(int(seconds * MIC_RATE), level, "<i2").tobytes()))

    @rule(
        kind=st.sampled_from([protocol.Done, protocol.Done, protocol.Cancel]),
        back=st.integers(0, 2),
    )
    def steer(self, kind, back):
        self.send(kind(turn=max(self.turn - back, 0)))

    @rule(back=st.integers(0, 1), samples=st.integers(0, 200_000), final=st.booleans())
    def played(self, back, samples, final):
        self.send(protocol.Played(turn=max(self.turn - back, 0), samples=samples, final=final))

    @precondition(lambda self: self.opening)
    @rule(event=st.sampled_from([None, protocol.Ping(), protocol.Ping(), protocol.Reset()]))
    def other_frame(self, event):
        self.send(event or self.opening)

    # The stages. Any job that was ever started may answer, at any time and any number of times.

    @precondition(lambda self: self.started)
    @rule(
        which=st.integers(0, 2) | ANY,
        whole=st.booleans(),
        arrives=st.booleans(),
        crash=st.booleans(),
    )
    def result(self, which, whole, arrives, crash):
        """If its frames do not arrive, the link has died, and perhaps the gateway too."""
        start = self.started[-1 - which % len(self.started)]
        job, turn = start.job, start.request.turn
        if isinstance(start.request, Transcribe):
            event = events.Transcribed(job, self.word(turn) if whole else "")
        elif not isinstance(start.request, Think):
            sound = PhraseAudio("scripted", bytes([turn]) * 96_000, continues=bool(which % 2))
            event = (events.SpeechDone if whole else events.SpeechChunk)(job, sound)
        elif whole:
            event = events.Answered(job, Answer(route="llm", text=""))
        else:
            event = events.AnswerChunk(job, "llm", f"{self.word(turn)} {self.word(turn)} ")
        self.deliver(event, reaches_client=arrives)
        if not arrives:
            self.reconnect(crash)

    @precondition(lambda self: self.started)
    @rule(which=st.integers(0, 2) | ANY, fault=FAULTS)
    def failure(self, which, fault):
        self.deliver(events.JobFailed(self.started[-1 - which % len(self.started)].job, "", *fault))

    @precondition(lambda self: self.past)
    @rule(which=ANY)
    def repeat(self, which):
        self.deliver(self.past[which % len(self.past)])

    @precondition(lambda self: self.scorings)
    @rule(which=ANY, score=st.sampled_from([0.0, 1.0]))
    def scores(self, which, score):
        audio = self.scorings[which % len(self.scorings)]
        windows = len(audio.pcm) // 2 // VAD_WINDOW
        self.send(events.Scored(audio.stream, audio.offset, [score] * windows))

    def deliver(self, event, **options):
        self.past.append(event)
        if not isinstance(event, events.Progress):
            self.running.discard(event.job)
        self.send(event, **options)

    # Time, the link and the gateway

    @rule(seconds=st.sampled_from([0.1, 0.1, 0.5, 3, 12, 31]))
    def wait(self, seconds):
        self.now += seconds
        self.send(events.Tick())

    @rule(crash=st.booleans())
    def reconnect(self, crash):
        if crash:
            self.new_gateway()
            self.conversation.restore(
                ConversationSnapshot.model_validate_json(self.kept), self.now, 0
            )
        else:
            self.send(events.Detached(), reaches_client=False)
        waiting_for = self.turn if self.turn and not self.ends[self.turn] else None
        place = protocol.Resume(session="session", turn=waiting_for, received=self.received)
        self.send(events.Attached(self.paced, place))
        if self.resend:
            assert isinstance(self.opening, protocol.Listen)
            self.received = 0
            self.send(self.opening)

    def teardown(self):
        """With nothing more from anyone, the deadlines alone must end the turn."""
        for _ in range(60):
            self.wait(5)
        assert [self.ends[turn] for turn in range(1, self.turn + 1)] == [1] * self.turn
        assert not self.running
        assert not self.conversation.is_active


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(
    max_examples=300, stateful_step_count=60, deadline=None, derandomize=True, database=None
)
