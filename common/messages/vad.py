"""What the gateway and the VAD exchange about a question's audio, and an open microphone's."""

from common.messages import Message, Reply, Request


class MicFrame(Message):
    """Whole VAD windows of one utterance."""

    stream: str
    offset: int
    pcm: bytes


class SpeechScores(Message):
    stream: str
    offset: int
    scores: list[float]


class RoomFrame(Message):
    """Whole VAD windows of a microphone that stays open."""

    stream: str
    offset: int
    pcm: bytes
    played: bytes = b""  # what left the speaker meanwhile, sample for sample; empty for silence
    wake: bool = False  # whether to listen for the wake word
    cancel_echo: bool = True


class RoomScores(Message):
    """Each series has an entry for each window, or is empty."""

    stream: str
    offset: int
    speech: tuple[float, ...]
    wake: tuple[float, ...] = ()  # empty if the wake word has no model, or was not asked for
    wake_cutoff: float = 1.0  # its model's own
    over_echo: tuple[bool, ...] = ()  # something besides the speaker; empty while that is silent
    pcm: bytes = b""  # with the echo taken out; empty if it needed no change


class FindSpeech(Request):
    pcm: bytes


class SpeechFound(Reply):
    spans: list[tuple[float, float]]
