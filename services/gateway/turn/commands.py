"""The commands that a conversation gives its session. A frame for the client is one too."""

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
    """Send some of a question's audio to the VAD."""

    stream: int
    offset: int
    pcm: bytes


@dataclass(frozen=True)
class StartJob:
    """Send a request to another service."""

    job: int
    request: StageRequest
    after_crash: bool = False  # a worker died while it had this request


@dataclass(frozen=True)
class ReleaseJob:
    """Let a held request take effect."""

    job: int


@dataclass(frozen=True)
class AbandonJob:
    """Cancel a request, and report nothing more of it."""

    job: int


@dataclass(frozen=True)
class DropUnsentAudio:
    """Remove a turn's audio from the frames that are waiting to go to the client."""

    turn: int


@dataclass(frozen=True)
class SaveSnapshot:
    """Write the journal. This comes before the frames, so no client is ahead of the journal."""

    snapshot: ConversationSnapshot
    forgot: bool  # the history was wiped, so the last snapshot must go even if this write fails


JobCommand = StartJob | ReleaseJob | AbandonJob
VadCommand = ScoreAudio | RoomFrame
Command = (
    ServerFrame | ReplyAudio | VadCommand | Prime | JobCommand | DropUnsentAudio | SaveSnapshot
)


class CommandBuffer:
    """Collects the commands that follow from one event."""

    def __init__(self) -> None:
        self._commands: list[Command] = []

    def emit(self, *commands: Command) -> None:
        self._commands += commands

    def drain(self) -> list[Command]:
        commands, self._commands = self._commands, []
        return commands
