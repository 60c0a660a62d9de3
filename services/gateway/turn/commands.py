"""What a conversation asks of the world. A frame for the client is a command as it is."""

from dataclasses import dataclass

from common.messages.brain import Prime, Think
from common.messages.stt import Transcribe
from common.messages.tts import Synthesise
from common.messages.vad import RoomFrame
from common.protocol import ReplyAudio, ServerFrame
from services.gateway.turn.state import ConversationSnapshot

StageRequest = Transcribe | Think | Synthesise


@dataclass(frozen=True)
class ScoreAudio:
    stream: int
    offset: int
    pcm: bytes


@dataclass(frozen=True)
class StartJob:
    job: int
    request: StageRequest
    suspect: bool = False  # a worker has died while it had this


@dataclass(frozen=True)
class ReleaseJob:
    job: int


@dataclass(frozen=True)
class AbandonJob:
    job: int


@dataclass(frozen=True)
class DropUnsentAudio:
    turn: int


@dataclass(frozen=True)
class SaveSnapshot:
    """It comes before the frames that it accounts for, so no client is ahead of the journal."""

    snapshot: ConversationSnapshot
    forgot: bool  # earlier ones must not outlast this


JobCommand = StartJob | ReleaseJob | AbandonJob
VadCommand = ScoreAudio | RoomFrame
Command = (
    ServerFrame | ReplyAudio | VadCommand | Prime | JobCommand | DropUnsentAudio | SaveSnapshot
)
