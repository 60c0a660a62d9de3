"""What a conversation asks of the world. A frame for the client is a command as it is."""

from dataclasses import dataclass

from common.messages import Synthesise, Think, Transcribe
from common.protocol import ReplyAudio, ServerFrame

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


@dataclass(frozen=True)
class AbandonJob:
    job: int


@dataclass(frozen=True)
class DropUnsentAudio:
    turn: int


Command = ServerFrame | ReplyAudio | ScoreAudio | StartJob | AbandonJob | DropUnsentAudio
