"""What travels between the box and a host, besides the requests that the host hands on."""

from typing import Annotated

from pydantic import Field

from common.config.integrations import Hosted
from common.messages import Chunk, Reply, Request
from common.messages.stt import Transcribe
from common.messages.worker import Heartbeat
from common.speech.voice_library import FamilyVoice


class Join(Request):
    """To the command that printed an invitation."""

    key: str
    port: int
    services: Hosted


class Joined(Reply):
    pass


class CheckHost(Request):
    pass


class HostState(Reply):
    pid: int
    beats: dict[str, Heartbeat]  # of the services that can be reached
    models: dict[str, str]
    voices: list[str]  # the stamps of the family's voices that it has


class AudioAhead(Request):
    """Whole windows of a question that is still being asked."""

    pcm: bytes


class TranscribeAhead(Transcribe):
    """`pcm` is what follows the windows that were sent ahead."""

    digests: bytes


class PutVoiceFile(Request):
    stamp: str
    path: str
    offset: Annotated[int, Field(ge=0)]
    data: bytes


class KeepVoices(Request):
    """Their files have been sent, and any other voice is to go."""

    voices: list[FamilyVoice]


class CallLlm(Request):
    """One HTTP request to the host's bundled server. The response comes as `LlmBytes`."""

    method: str
    path: str
    body: bytes


class LlmBytes(Chunk):
    status: int
    data: bytes
