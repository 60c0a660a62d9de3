"""A turn's phases and state, and the snapshot from which a new gateway resumes a conversation."""

from enum import Enum
from typing import Any, Self

from pydantic import BaseModel, Field

from common.cards import Card, Emotion
from common.household.activity import ScreenActivity
from common.messages.brain import Delivery, Exchange
from common.protocol import LISTENING_CAUSES, ActionSummary, Cause, End, Error
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.speaking.reply import ReplyState
from services.gateway.turn.timing import Stopwatch


class Phase(Enum):
    """Where a turn is. It moves down this list, skipping what it does not need.

    The one way back is when a client resumes and lacks audio that has to be made again.
    """

    NEW = "new"
    LISTENING = "listening"  # microphone audio is coming in
    TRANSCRIBING = "transcribing"  # the question is over, and its words are not known yet
    THINKING = "thinking"  # the brain has the question
    CHECKING = "checking"  # the brain is waiting for something outside the house
    SPEAKING = "speaking"  # audio is being made and sent
    DRAINING = "draining"  # `end` has been sent, and the client is playing the last of the audio
    DONE = "done"


class TurnState(BaseModel):
    """Everything about a turn that must survive a crash of the gateway. It holds no audio."""

    number: int
    key: str  # the brain's ledger does each action once for each key
    phase: Phase
    playback: Playback
    cause: Cause | None = None  # why the server began the turn; None if the client did
    question: str | None = None
    audio_cut_off: bool = False  # the question's audio stopped coming, as when the Wi-Fi drops
    asked_at: str = ""
    route: str | None = None
    action: ActionSummary | None = None
    emotion: Emotion | None = None
    cards: list[Card] = []
    reply: ReplyState = Field(default_factory=ReplyState)
    error: Error | None = None
    keep_in_history: bool = True
    stopwatch: Stopwatch = Field(default_factory=Stopwatch)
    end: End | None = None

    @property
    def is_active(self) -> bool:
        return self.phase not in (Phase.NEW, Phase.DONE)

    @property
    def is_notification(self) -> bool:
        return self.cause is not None and self.cause not in LISTENING_CAUSES

    @property
    def was_answered(self) -> bool:
        """Whether it has ended with an answer, and all of that answer has been played."""
        return bool(self.end and self.end.outcome == "answered" and not self.playback.unplayed)

    def snapshot(self) -> Self:
        """A copy, without any half-made piece: the next gateway makes that one again."""
        copy = self.model_copy(deep=True)
        if self.playback.has_open_piece and not self.end:
            copy.playback.rewind(self.playback.sent - self.playback.pieces[-1].samples)
        return copy


class ConversationSnapshot(BaseModel):
    """A conversation as it is saved in the journal."""

    saved_at: float  # by the clock of the gateway that saved it
    active_at: float
    next_turn: int
    next_server_turn: int
    lost_question: int | None  # a hands-free turn whose audio the client must send again
    history: list[Exchange]  # before `turn`
    turn: TurnState | None
    dialogue: dict[str, Any]
    delivery: Delivery
    ongoing: ScreenActivity
    delivered: list[str]  # the keys of the notifications that have been spoken
