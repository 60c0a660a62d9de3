"""The requests to the text-to-speech services, and their replies."""

from typing import Annotated

from pydantic import Field

from common.messages import Chunk, Reply, Request


class Synthesise(Request):
    """The gateway's request that a voice service speak `text`. The reply is `Speech`.

    The bridge and the command line send it to the gateway, which then chooses the backend.
    """

    text: str
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    exact: bool = False  # the published model's own output
    stream: bool = False  # without it there is one reply, as a REQ socket needs
    lead_s: float = 0.0  # the sound that its listener has yet to play
    paced: bool = False  # someone plays it as it comes, so `lead_s` is known
    voice: str = ""  # one of the family's, or one of Kokoro's
    not_above: str = ""  # for the chain: the backend that said the reply's last piece


class Convert(Request):
    """The gateway's request that tts_rvc turn speech at `VOICE_RATE` into a family `voice`."""

    pcm: bytes
    voice: str


class Design(Request):
    """The command line's request that tts_omni speak `text` in a newly invented voice."""

    text: str
    description: str = ""
    checkpoint: str = ""  # a fine-tuned model's folder


class PrepareVoice(Request):
    """The gateway's request to make a built-in voice ready to stream, slow at first."""

    voice: str
    deadline_s: float = 180.0


class VoicePrepared(Reply):
    """The reply to `PrepareVoice`."""


class SpeechPart(Chunk):
    """The next audio of a piece, streamed by a voice service."""

    pcm: bytes


class Speech(Reply):
    """A voice service's final reply, with PCM16 audio at `VOICE_RATE`."""

    pcm: bytes  # what follows any parts
    link: str = ""  # from the chain: the backend that said it
