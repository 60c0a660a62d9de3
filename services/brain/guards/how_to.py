"""Splits a numbered how-to, so that its first step is spoken and the rest go on a card."""

import re

from common.household.activity import Steps
from common.lang.en.rewrite import to_caption
from services.brain.language.grammar import sentences
from services.brain.language.normalise import normalise
from services.brain.skills.steps import LONGEST_STEP, MAX_STEPS

_HOW_TO = sentences(
    r"\b(?:recipes?|instructions|steps) (?:for|to)\b|\bstep by step\b|\b(?:walk|talk) me through\b",
    r"\b(?:give|tell|find|show|read) me .*\brecipe\b|^(?:\w+ ){1,3}recipe$",
    r"\bhow (?:to|(?:do|can|should|would) (?:i|you|we)) (?:make|cook|bake|boil|fry|roast|prepare"
    r"|build|draw|fold|tie|fix|repair|change|clean|wash|plant|grow|assemble|install|set up|brew)\b",
)
FIRST_STEP = "Step 1."

_MORE = "There is more, but it was too long for me."
_UNFINISHED = re.compile(r"(?i)(?:(?<=\s)|^)[*#_ ]*(?:s|st|ste|step ?)?\d{0,2}[.):]?[*_]*$")


def is_a_how_to(question: str) -> bool:
    return bool(_HOW_TO.search(normalise(question)))


def _marker(number: int) -> re.Pattern[str]:
    """Matches a step number at the start of a line or sentence, and not in "gas mark 2."."""
    return re.compile(
        rf"(?i)(?:(?<=[.!?:]) +|^|\n)[*#_ ]*"
        rf"(?:step {number}\b[.):]?|{number}[.):](?=[\s*]))[*_]*\s*"
    )


class StepsFilter:
    """Passes a streamed how-to up to the end of its first step, and collects all the steps."""

    def __init__(self, said: str, *, is_begun: bool = False) -> None:
        """`said` was spoken by an earlier try. `is_begun`: the model was given `FIRST_STEP`."""
        self._is_begun = is_begun
        self._said = said
        self.start_again()

    def start_again(self) -> None:
        self._text = f"{self._said} " if self._said else ""
        self._passed = len(self._shown(is_whole=True))
        self._text += FIRST_STEP * self._is_begun

    @property
    def has_begun(self) -> bool:
        return bool(self._starts())

    @property
    def is_keeping(self) -> bool:
        return len(self._starts()) > 1

    def feed(self, text: str, *, is_last: bool = False) -> str:
        self._text += text
        if self._is_begun:  # some servers send back the words that they were given
            self._text = self._text.replace(FIRST_STEP * 2, FIRST_STEP, 1)
        shown = self._shown(is_whole=is_last)
        fresh, self._passed = shown[self._passed :], max(self._passed, len(shown))
        return fresh

    def steps(self, title: str, *, cut_short: bool) -> Steps | None:
        starts = self._starts()
        ends = [*(start.start() for start in starts[1:]), len(self._text)]
        texts = [self._text[start.end() : end] for start, end in zip(starts, ends, strict=False)]
        if len(texts) < 2:
            return None
        # A remark after the list is no part of its last step.
        texts[-1] = texts[-1].strip().partition("\n\n")[0]
        whole = [*texts[:-1], _MORE] if cut_short else texts
        plain = (" ".join(map(to_caption, text.splitlines())).strip() for text in whole)
        return Steps(title=title, steps=[text[:LONGEST_STEP] for text in plain if text])

    def _starts(self) -> list[re.Match[str]]:
        starts: list[re.Match[str]] = []
        while len(starts) < MAX_STEPS and (
            found := _marker(len(starts) + 1).search(self._text, starts[-1].end() if starts else 0)
        ):
            starts.append(found)
        return starts

    def _shown(self, *, is_whole: bool) -> str:
        starts, text = self._starts()[:2], self._text
        end = starts[1].start() if starts[1:] else len(text)
        if not (starts[1:] or is_whole) and (unfinished := _UNFINISHED.search(text)):
            end = len(text[: unfinished.start()].rstrip())
        if not starts or end <= starts[0].end():
            return text[: min([end, *(start.start() for start in starts)])]
        first = f"{text[: starts[0].start()]}\nStep 1. {text[starts[0].end() : end]}"
        return f"{first}\n" if starts[1:] else first
