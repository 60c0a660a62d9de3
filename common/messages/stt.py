"""Requests to speech to text, and their replies."""

from typing import Literal

from common.messages import Reply, Request


class Transcribe(Request):
    pcm: bytes
    mode: Literal["final", "caption", "exact"] = "final"


class Transcript(Reply):
    text: str
