"""The messages between the main machine and a host, besides those that the host forwards."""

from typing import Annotated

from pydantic import Field

from common.config.integrations import Hosted
from common.messages import Chunk, Reply, Request
from common.messages.stt import Transcribe
from common.messages.worker import Heartbeat
from common.speech.voice_library import FamilyVoice


class Join(Request):
    """A new host's request to join, sent to the command that printed the invitation."""

    key: str
    port: int
    services: Hosted


class Taken(Reply):
    """An empty acknowledgement of `Join`, which a host also sends when it has nothing to return."""


class CheckHost(Request):
    """The main machine's request to a host for its `HostState`."""


class HostState(Reply):
    """A host's reply to `CheckHost`, with its services' health and its voices."""

    pid: int
    beats: dict[str, Heartbeat]  # of the services that can be reached
    models: dict[str, str]
    voices: list[str]  # the stamps of the family's voices that it has


class AudioAhead(Request):
    """Whole windows of a question, which the gateway sends to a host while it is spoken."""

    pcm: bytes


class TranscribeAhead(Transcribe):
    """The gateway's `Transcribe` for a host. `pcm` follows the windows in `digests`."""

    digests: bytes


class PutVoiceFile(Request):
    """One block of a family voice's file, which the gateway copies to a host."""

    stamp: str
    path: str
    offset: Annotated[int, Field(ge=0)]
    data: bytes


class KeepVoices(Request):
    """The gateway's list of the voices that it has copied to a host. Any other is deleted."""

    voices: list[FamilyVoice]


class CallLlm(Request):
    """The brain's HTTP request to a host's language model. The response comes as `LlmBytes`."""

    method: str
    path: str
    body: bytes


class LlmBytes(Chunk):
    """A part of the language model's HTTP response, streamed by the host."""

    status: int
    data: bytes
