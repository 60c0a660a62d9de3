"""The messages that carry microphone audio to the VAD service, and its scores back."""

from common.messages import Message, Reply, Request


class MicFrame(Message):
    """An event from the gateway with whole VAD windows of one question."""

    stream: str
    offset: int
    pcm: bytes


class SpeechScores(Message):
    """An event from the VAD with a speech score for each window of a `MicFrame`."""

    stream: str
    offset: int
    scores: list[float]


class RoomFrame(Message):
    """An event from the gateway with whole VAD windows of a microphone that stays open."""

    stream: str
    offset: int
    pcm: bytes
    played: bytes = b""  # what left the speaker meanwhile, sample for sample; empty for silence
    wake: bool = False  # whether to listen for the wake word
    cancel_echo: bool = True


class RoomScores(Message):
    """An event from the VAD that scores a `RoomFrame`: an entry a window, or an empty series."""

    stream: str
    offset: int
    speech: tuple[float, ...]
    wake: tuple[float, ...] = ()  # empty if the wake word has no model, or was not asked for
    wake_cutoff: float = 1.0  # its model's own
    over_echo: tuple[bool, ...] = ()  # something besides the speaker; empty while that is silent
    pcm: bytes = b""  # with the echo taken out; empty if it needed no change


class FindSpeech(Request):
    """The command line's request that the VAD find the speech in a recording."""

    pcm: bytes


class SpeechFound(Reply):
    """The VAD's reply to `FindSpeech`, with each span's start and end in seconds."""

    spans: list[tuple[float, float]]
