"""Passes the model's text through every guard, and releases it a piece at a time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from common.cards import Emotion
from common.speech.pieces import PieceSplitter, ends_sentence
from services.brain.guards import unsafe_text
from services.brain.guards.claims import NOT_DONE, claims_an_action, may_become_a_claim
from services.brain.guards.emotion import EmotionFilter
from services.brain.guards.how_to import StepsFilter
from services.brain.guards.pacing import Pacer
from services.brain.guards.reasoning import ReasoningFilter
from services.brain.guards.repetition import RepetitionDetector
from services.brain.guards.tool_text import ToolTextFilter
from services.brain.skill import ToolCall

_UNSURE = re.compile(
    r"(?i)^[^\"“]*\bI(?:['’]m| am)? (?:really |actually )?(?:not (?:sure|certain)|unsure"
    r"|(?:don['’]t|do not) know|(?:don['’]t|do not|can['’]t|cannot) (?:have |provide |check )?"
    r"(?:any |the )?(?:access|information|real-time|current|latest|up-to-date|browse))"
)


@dataclass
class GuardPipeline:
    """Filters one completion. Nothing is released after a piece has been refused."""

    say: Callable[[str, Emotion | None], None]
    reasoning: ReasoningFilter
    tool_names: Sequence[str]
    repetition: RepetitionDetector
    sentences_left: int
    ordered: bool  # the user asked for an action
    searched: bool  # a search did run
    informed: bool  # a tool reported the state of the house, which the model may pass on
    how_to: StepsFilter | None
    can_search: bool
    speed: float

    def __post_init__(self) -> None:
        self.is_unsure = False  # it began to say that it does not know, and a search may help
        self._sentence = ""  # so far
        # What follows an order or a search is judged in whole sentences.
        self._pacer = None if self.ordered or self.searched else Pacer(self.speed)
        names = "".join(f"|{one.replace('_', '[_.]')}" for one in self.tool_names)
        self._code = re.compile(rf"\b[a-z]+[_.]\w+\(|\b(?:tool_calls?{names})\b|\"\w+\": |}}")
        self._start_filters()

    def _start_filters(self) -> None:
        self.refusal = ""  # what to say in place of the rest
        self._tags, self._tool_text = EmotionFilter(), ToolTextFilter()
        self._splitter = PieceSplitter(first_at_clause=False)

    @property
    def is_finished(self) -> bool:
        # A how-to's later steps are not spoken, so they do not count.
        return self.sentences_left <= 0 and not (self.how_to and self.how_to.has_begun)

    def calls(self) -> list[ToolCall]:
        return self._tool_text.calls()

    def feed(self, text: str) -> None:
        was_open = self.reasoning.was_open
        speakable = self.reasoning.feed(text)
        if self.reasoning.was_open and not was_open:
            self._start_filters()
            if self.how_to:
                self.how_to.start_again()
        self._split(self._tags.feed(speakable))

    def close(self, *, cut_short: bool, has_spoken: bool) -> None:
        """Releases the rest. A cut-off sentence is dropped, unless nothing else was said."""
        if not cut_short:
            self._split(self._tags.feed(self.reasoning.flush()) + self._tags.flush(), is_last=True)
        rest = self._splitter.flush()
        self._release(list(filter(ends_sentence, rest)) if cut_short and has_spoken else rest)

    def _split(self, text: str, *, is_last: bool = False) -> None:
        text = self._tool_text.feed(text)
        if self.how_to:
            text = self.how_to.feed(text, is_last=is_last)
        self._release(self._splitter.feed(text))
        if self.how_to and self.how_to.is_keeping:
            self._release(self._splitter.flush())
        elif self._pacer and not is_last:
            phrase = self._pacer.phrase_due(self._splitter, self._is_safe_early)
            self._release([phrase] if phrase else [], ends_sentences=False)

    def _is_safe_early(self, phrase: str) -> bool:
        start = f"{self._sentence} {phrase}"
        return not (may_become_a_claim(start) or self._claims(start))

    def _claims(self, sentence: str) -> bool:
        return claims_an_action(sentence, self.ordered, self.searched, self.informed)

    def _refusal_of(self, sentence: str) -> str:
        is_unsafe = unsafe_text.is_hazardous if self.searched else unsafe_text.is_a_hazardous_step
        if (self.searched or self.how_to) and is_unsafe(sentence):
            return unsafe_text.NOT_SAFE
        if unsafe_text.is_profane(sentence):
            return unsafe_text.NOT_FOR_CHILDREN
        return NOT_DONE if self._claims(sentence) else ""

    def _release(self, pieces: list[str], *, ends_sentences: bool = True) -> None:
        for piece in pieces:
            if self.refusal or self.is_finished:
                return
            if self._code.search(piece) or not any(map(str.isalnum, piece)):
                continue
            self._sentence = f"{self._sentence} {piece}"
            self.is_unsure = self.can_search and bool(_UNSURE.search(self._sentence))
            if self.is_unsure or self.repetition.catches(piece):
                self.sentences_left, self.how_to = 0, None
                return
            self.refusal = self._refusal_of(self._sentence)
            if not self.refusal:
                self.say(piece, self._tags.emotion)
                self.sentences_left -= ends_sentence(piece)
                if self._pacer:
                    self._pacer.note_said(piece)
            if ends_sentences and not piece.endswith(","):
                self._sentence = ""
