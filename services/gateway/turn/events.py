"""The events that a conversation handles. A frame from the client is one too."""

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
    """A client has connected to the session, perhaps to resume a turn."""

    paced: bool
    resume: Resume | None = None


@dataclass(frozen=True)
class Detached:
    """The client's socket has closed."""


@dataclass(frozen=True)
class Configured:
    """The device's settings, or the household's, have changed."""

    settings: dict[str, Any]  # the device's and the household's, as `sync` gives them


@dataclass(frozen=True)
class BoardUpdated:
    """The household's scheduled items and lists, as this device is to see them."""

    deadlines: list[ScheduledItem]
    lists: list[ItemList]


@dataclass(frozen=True)
class Notification:
    """Something to say unasked. It is offered again and again until it has been heard."""

    key: str
    cause: Cause
    text: str


@dataclass(frozen=True)
class CardActionDone:
    """The brain's answer to a tap on a card."""

    answer: Answer


@dataclass(frozen=True)
class Tick:
    """Time has passed, so a timeout may be due."""


@dataclass(frozen=True)
class MicAudio:
    """Audio from the client's microphone."""

    pcm: bytes  # at MIC_RATE


@dataclass(frozen=True)
class PlayedAt:
    """A `played` report, with its position in the microphone's audio."""

    turn: int
    samples: int
    ahead: int  # samples past the end of the last `MicAudio`
    is_exact: bool = False  # the client gave the position; else it is when the report came


@dataclass(frozen=True)
class Scored:
    """The VAD's speech scores for some of a question's audio."""

    stream: int
    offset: int
    scores: list[float]


@dataclass(frozen=True)
class JobEvent:
    """Progress on, or the result of, a request to another service."""

    job: int


@dataclass(frozen=True)
class Transcribed(JobEvent):
    """The words that speech to text heard."""

    text: str


@dataclass(frozen=True)
class AnswerChunk(JobEvent):
    """More of the answer's text."""

    route: str
    text: str
    ends_piece: bool = False
    emotion: Emotion | None = None


@dataclass(frozen=True)
class CheckStarted(JobEvent):
    """The brain is waiting for something outside the house."""


@dataclass(frozen=True)
class Answered(JobEvent):
    """The brain's whole answer."""

    answer: Answer


@dataclass(frozen=True)
class SpeechChunk(JobEvent):
    """Some of a piece's audio."""

    sound: PhraseAudio


@dataclass(frozen=True)
class SpeechDone(JobEvent):
    """The rest of a piece's audio, which may be all of it."""

    sound: PhraseAudio


@dataclass(frozen=True)
class JobFailed(JobEvent):
    """A request has failed."""

    reason: str
    code: FailureCode = "failed"
    lost: str | None = None  # the service that died while it had the job


Progress = AnswerChunk | CheckStarted | SpeechChunk  # the job goes on after these
ClientEvent = Listen | Ask | Done | Cancel | Played | Reset | Ping | Mic | MicAudio
MicrophoneEvent = MicAudio | Scored | RoomScores | PlayedAt
HouseholdEvent = Configured | BoardUpdated | Notification | CardActionDone
Event = ClientEvent | HouseholdEvent | MicrophoneEvent | Attached | Detached | Tick | JobEvent
