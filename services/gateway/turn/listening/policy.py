"""How a question is listened for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from common.audio import MIC_RATE


class SpeechSegment(NamedTuple):
    """Some words, and where their speech lies in the question's audio."""

    words: str
    start: int
    end: int
    is_caption: bool = False  # the speaker had not paused


@dataclass(frozen=True)
class ListenPolicy:
    """The defaults are for a tap. Places are in samples."""

    give_up_after: int = 8 * MIC_RATE  # a small child may take a while to begin
    deaf_until: int = 0  # speech that is over by here is no part of the question
    name_ends: int = 0
    caption_every_s: float = 0.7
    sift: Callable[[SpeechSegment], str] = lambda stretch: stretch.words  # keeps what is asked
    dismisses: Callable[[str], bool] = lambda _: False  # the turn then ends with no answer
