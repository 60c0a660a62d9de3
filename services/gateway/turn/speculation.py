"""Starting on the answer during a pause, in case the question is already over."""

from common.cards import Emotion
from common.messages.brain import Answer, Think
from services.gateway.turn import events
from services.gateway.turn.jobs import JobTracker
from services.gateway.turn.speaking.speaker import ReplySpeaker


class SpeculativeAnswer:
    """The answer to a draft transcript, and its first audio, kept back from the client.

    The brain holds the request, so no action is taken. The turn adopts the answer if the draft
    turns out to be the whole question, and abandons it if not.
    """

    def __init__(self, request: Think, speaker: ReplySpeaker, jobs: JobTracker) -> None:
        self.question = request.text
        self.speaker = speaker
        self.think_job = jobs.start(request.model_copy(update={"held": True}))
        self.route: str | None = None
        self.emotion: Emotion | None = None
        self.answer: Answer | None = None
        self.has_failed = False
        self._jobs = jobs

    @property
    def is_for_a_skill(self) -> bool:
        return self.route not in (None, "llm")

    def owns(self, job: int) -> bool:
        return job == self.think_job or self.speaker.owns(job)

    def on_job(self, event: events.JobEvent) -> None:
        match event:
            case events.AnswerChunk():
                self.route, self.emotion = event.route, self.emotion or event.emotion
                self.speaker.write(event.text, ends_piece=event.ends_piece)
            case events.Answered():
                self.answer = event.answer
                if not event.answer.effects:  # an effect may change the pace of the speech
                    self.speaker.end_text()
            case events.SpeechChunk() | events.SpeechDone():
                self.speaker.on_speech(event)
            case events.JobFailed():
                self.has_failed = True  # the turn will ask afresh

    def advance(self) -> None:
        if not self.has_failed:
            self.speaker.synthesise_next()

    def abandon(self) -> None:
        self._jobs.abandon(self.think_job)
        self.speaker.cancel_synthesis()
