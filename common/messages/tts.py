"""Requests to the voices, and their replies."""

from typing import Annotated

from pydantic import Field

from common.messages import Chunk, Reply, Request


class Synthesise(Request):
    text: str
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    exact: bool = False  # the published model's own output
    stream: bool = False  # without it there is one reply, as a REQ socket needs
    lead_s: float = 0.0  # the sound that its listener has yet to play
    paced: bool = False  # someone plays it as it comes, so `lead_s` is known
    voice: str = ""  # one of the family's, or one of Kokoro's
    not_above: str = ""  # for the chain: the link that said the reply's last piece


class Convert(Request):
    """Speech at `VOICE_RATE`, to be given the family's `voice`."""

    pcm: bytes
    voice: str


class Design(Request):
    """`text`, from a speaker who is drawn anew each time."""

    text: str
    description: str = ""
    checkpoint: str = ""  # a fine-tuned model's folder


class PrepareVoice(Request):
    """Makes one of Kokoro's voices ready to stream, which is slow the first time."""

    voice: str
    deadline_s: float = 180.0


class VoicePrepared(Reply):
    pass


class SpeechPart(Chunk):
    pcm: bytes


class Speech(Reply):
    pcm: bytes  # what follows any parts
    link: str = ""  # from the chain: which of them said it
