"""What can happen to a conversation. The client's frames are events as they are."""

from dataclasses import dataclass
from typing import Any

from common.cards import Emotion
from common.household.board import ItemList, ScheduledItem
from common.lang.en.phrases import PhraseAudio
from common.messages.brain import Answer
from common.messages.vad import RoomScores
from common.messages.worker import FailureCode
from common.protocol import Ask, Cancel, Cause, Done, Listen, Mic, Ping, Played, Reset, Resume


@dataclass(frozen=True)
class Attached:
    paced: bool
    resume: Resume | None = None


@dataclass(frozen=True)
class Detached:
    pass


@dataclass(frozen=True)
class Configured:
    settings: dict[str, Any]  # the device's and the household's, as `sync` gives them


@dataclass(frozen=True)
class BoardUpdated:
    """The household's board, as this device is to see it."""

    deadlines: list[ScheduledItem]
    lists: list[ItemList]


@dataclass(frozen=True)
class Notification:
    """Something to say unasked. It is offered again and again, until there is a lull."""

    key: str
    cause: Cause
    text: str


@dataclass(frozen=True)
class CardActionDone:
    """The result of a touch on a card."""

    answer: Answer


@dataclass(frozen=True)
class Tick:
    pass


@dataclass(frozen=True)
class MicAudio:
    pcm: bytes  # at MIC_RATE


@dataclass(frozen=True)
class PlayedAt:
    """A `played` report, placed in the microphone's audio."""

    turn: int
    samples: int
    ahead: int  # of the last `MicAudio`, in its samples
    is_exact: bool = False  # by the client's own count, and not by the report's arrival


@dataclass(frozen=True)
class Scored:
    stream: int
    offset: int
    scores: list[float]


@dataclass(frozen=True)
class JobEvent:
    job: int


@dataclass(frozen=True)
class Transcribed(JobEvent):
    text: str


@dataclass(frozen=True)
class AnswerChunk(JobEvent):
    """More of the answer. Another event of its job follows."""

    route: str
    text: str
    ends_piece: bool = False
    emotion: Emotion | None = None


@dataclass(frozen=True)
class CheckStarted(JobEvent):
    """Another event of its job follows."""


@dataclass(frozen=True)
class Answered(JobEvent):
    answer: Answer


@dataclass(frozen=True)
class SpeechChunk(JobEvent):
    """Part of a piece. Another event of its job follows."""

    sound: PhraseAudio


@dataclass(frozen=True)
class SpeechDone(JobEvent):
    """A piece, or the last of it."""

    sound: PhraseAudio


@dataclass(frozen=True)
class JobFailed(JobEvent):
    reason: str
    code: FailureCode = "failed"
    lost: str | None = None  # the service that died while it had the job


Progress = AnswerChunk | CheckStarted | SpeechChunk
ClientEvent = Listen | Ask | Done | Cancel | Played | Reset | Ping | Mic | MicAudio
MicrophoneEvent = Scored | RoomScores | PlayedAt
HouseholdEvent = Configured | BoardUpdated | Notification | CardActionDone
Event = ClientEvent | HouseholdEvent | MicrophoneEvent | Attached | Detached | Tick | JobEvent
