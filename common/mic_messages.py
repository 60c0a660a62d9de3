"""What the gateway and the VAD exchange about a microphone that stays open."""

from common.messages import Message


class RoomFrame(Message):
    """Whole VAD windows."""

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
