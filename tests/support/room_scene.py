"""A `Scene` whose microphone stays open. Its VAD wakes to any word that starts like Alexa."""

import numpy as np

from common.audio import VAD_WINDOW
from common.household.board import ScheduledItem
from common.messages.vad import RoomFrame, RoomScores
from common.protocol import Begin, Duck, Mic, Played
from services.gateway.turn import events
from tests.support.scene import FIRST_LEVEL, STEP_S, Scene

SETTINGS = {"end_of_speech_ms": 450, "wake_word": "Alexa"}


class RoomScene(Scene):
    def __init__(self, mode="wake", *, paced=True, arbiter=None, settings=(), **switches):
        self.wake_score = 0.99
        self.has_model = True
        self.obeys_ducks = True
        self._last_level = 0
        self._mic = Mic(mode=mode, **switches)
        self._settings = SETTINGS | dict(settings)
        super().__init__(paced=paced, arbiter=arbiter)
        self.open_microphone()
        self.pause(0.5)

    def open_microphone(self):
        self.send(events.Configured(self._settings))
        self.send(self._mic)

    def ring(self):
        timer = ScheduledItem(
            id=1, kind="timer", device="1", name="", due=0, here=True, ringing=True
        )
        self.send(events.BoardUpdated([timer], []))

    def until(self, condition, within_s=60):
        """In a silent room."""
        for _ in range(round(within_s / STEP_S)):
            if condition():
                return
            self.pause(STEP_S)
        raise AssertionError("it never happened")

    def finish(self):
        """Returns the turn's `end` once it has been played, before any follow-up is over."""
        turn = self.turn
        self.until(lambda: self.turn != turn or (self.end and self._played == self._received))
        return self.end_of(turn)

    def play(self, seconds):
        self.until(lambda: self._played >= seconds * 24_000)

    @property
    def causes(self):
        return [begin.cause for begin in self.all(Begin)]

    @property
    def ducks(self):
        return [duck.on for duck in self.all(Duck)]

    def send(self, event):
        if isinstance(event, Played):
            super().send(events.PlayedAt(event.turn, event.samples, 0))
        before = len(self.given)
        super().send(event)
        for _, command in self.given[before:]:
            if isinstance(command, Duck):
                self.playing = self._paced and not (command.on and self.obeys_ducks)
            elif isinstance(command, RoomFrame) and not self.vad_away:
                self._later(0, self._score_room(command))

    def _score_room(self, frame):
        windows = np.frombuffer(frame.pcm, "<i2").reshape(-1, VAD_WINDOW)
        wake = [self._wake_score(int(window[-1])) for window in windows]
        return RoomScores(
            stream=frame.stream,
            offset=frame.offset,
            speech=[0.99 if window.any() else 0.01 for window in windows],
            wake=wake if frame.wake and self.has_model else (),
            wake_cutoff=0.9,
            over_echo=[window.any() for window in windows] if frame.played else (),
        )

    def _wake_score(self, level):
        ended, self._last_level = self._last_level, level
        word = self._vocabulary[ended - FIRST_LEVEL] if ended and ended != level else ""
        return self.wake_score if word.lower().startswith(("alex", "elect")) else 0.0
