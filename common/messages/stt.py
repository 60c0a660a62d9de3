"""The requests to the speech-to-text service, and its replies."""

from typing import Literal

from common.messages import Reply, Request


class Transcribe(Request):
    """A request to stt for the words in 16 kHz audio, from the gateway or the command line.

    The bridge sends it by way of the gateway.
    """

    pcm: bytes
    mode: Literal["final", "caption", "exact"] = "final"


class Transcript(Reply):
    """The reply from stt to `Transcribe`. `text` is empty if there was only noise."""

    text: str
