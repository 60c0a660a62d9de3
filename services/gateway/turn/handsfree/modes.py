"""What a device is listening for, from its `mic` frame and its settings."""

from dataclasses import dataclass
from typing import Any, Self

from common.protocol import Mic


@dataclass(frozen=True)
class MicModes:
    """Which ways of beginning a turn without a tap are switched on."""

    is_on: bool = False  # audio is taken between turns
    wake: bool = False
    open: bool = False  # any speech is a question
    follow_up: bool = False
    interrupt: bool = False
    cancel_echo: bool = True
    wake_word: str = ""
    usual_wait_ms: int = 0

    @classmethod
    def of(cls, mic: Mic, settings: dict[str, Any]) -> Self:
        if mic.mode == "tap" and not (mic.follow_up or mic.interrupt):
            return cls()
        is_hands_free, is_awake = mic.mode != "tap", not settings.get("wake_resting")
        follow_up = is_hands_free and settings.get("follow_up") is not False
        interrupt = mic.mode == "open" or (is_hands_free and bool(settings.get("interrupt")))
        return cls(
            is_on=True,
            wake=is_hands_free and is_awake,
            open=mic.mode == "open" and is_awake,
            follow_up=follow_up if mic.follow_up is None else mic.follow_up,
            interrupt=interrupt if mic.interrupt is None else mic.interrupt,
            cancel_echo=settings.get("cancel_echo", True),
            wake_word=settings.get("wake_word", ""),
            usual_wait_ms=settings["end_of_speech_ms"],
        )
