"""Splits text into pieces to speak, while it is still being written."""

import re
from collections.abc import Callable

MAX_PIECE = 200

# Fewer words than this make a clause that sounds clipped.
_MIN_CLAUSE_WORDS = 3

_PHRASE_OPENER = re.compile(
    r"after|and|as|at|because|before|but|by|called|during|for|from|if|in|into|like|on|or|so|than"
    r"|that|through|to|until|using|when|where|which|while|who|with"
)
_NO_PAUSE_AFTER = re.compile(
    rf"(?i:{_PHRASE_OPENER.pattern}|an?|the|of|such|not|very|more|most|many|some|each|every|no"
    r"|its|their|your|his|her|our|my|this|these|those|they|we|you|he|she|it|is|are|was|were|can"
    r"|will|has|have|been|\w+['’](?:s|re|ve|ll))"
)
_PLAIN_WORD = re.compile(r"[a-z][a-z'’-]*")
# Markup is rewritten whole, and a sentence with "I" in it is checked whole, so neither is split.
_KEPT_WHOLE = re.compile(r"[*_`\[(<#\n]|\bI\b")
_LOOK_BACK = 3  # words, for a better place to take breath

# A mark, the closers that belong to it, a space, and the first character of what follows.
_BOUNDARY = re.compile(
    r"""(?P<mark>[.!?…]+|[,;:]|(?=\n))(?:["'”’)\]*_`]|\[\d{1,3}\])*"""
    r"(?P<gap>\s+)(?=(?P<next>\S))"
)
_LAST_WORD = re.compile(r"[\w.]*$")
_LIST_NUMBER = re.compile(r"\W*\d{1,2}")
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-HJ-Z]")
_BEFORE_A_NAME = re.compile(
    r"Mr|Mrs|Ms|Mx|Dr|Prof|St|Mt|Ft|Sr|Jr|Rev|Gen|Capt|Col|Lt|Sgt|Gov|Sen|Pres|vs|e\.g|i\.e"
)
_BEFORE_A_NUMBER = re.compile(
    r"No|(?i:p|pp|vol|ch|fig|approx|ca?|ft|lbs?|oz|hrs?|min"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
)
# "In 44 B.C." is too short to be a sentence.
_ENDS_WITH_AN_ERA = re.compile(r"(?:\S+ ){2}\S*\d (?:B\.C|A\.D|(?:B\.)?C\.E)$")
# After initials, as in "the U.S. Navy", only a word like these shows that a sentence has begun.
_SENTENCE_OPENER = re.compile(
    r"(?:A|And|But|He|How|I|If|In|It|She|So|That|The|Then|There|They|This|We|What|When|Why|You)\b"
)
_OPENER_LOOKAHEAD = len("There") + 1


class PieceSplitter:
    """Splits streamed text into pieces. They are the same however the text arrives."""

    def __init__(self, *, first_at_clause: bool = True, max_piece: int = MAX_PIECE) -> None:
        self._at_clause = first_at_clause
        self._max_piece = max_piece
        self._pending = ""

    def feed(self, text: str) -> list[str]:
        self._pending += text
        return self._cut(ended=False)

    def flush(self) -> list[str]:
        """Returns the remaining pieces, once the text has ended."""
        pieces = self._cut(ended=True)
        tail, self._pending = self._pending.strip(), ""
        self._at_clause = self._at_clause and not tail
        return [*pieces, tail] if tail else pieces

    @property
    def pending(self) -> int:
        """The characters that are in no piece yet."""
        return len(self._pending)

    def take_phrase(
        self, least_words: int, *, anywhere_from: int, may_stand: Callable[[str], bool] = bool
    ) -> str:
        """The start of the unfinished sentence, for a listener who cannot wait for its end.

        It ends at a clause or a phrase, or after most words once there are `anywhere_from`.
        """
        *words, unfinished = self._pending.split(" ")
        places = range(len(words), least_words - 1, -1)
        good = [at for at in places if _ends_phrase([*words, unfinished], at)]
        fair = [at for at in places if len(words) >= anywhere_from and _can_pause(words, at)]
        near = [at for at in good if at >= len(words) - _LOOK_BACK]
        phrase = " ".join(words[: next(iter(near or fair or good), 0)])
        if not (phrase and may_stand(phrase)):
            return ""
        self._pending = self._pending[len(phrase) :].lstrip()
        return phrase

    def _cut(self, *, ended: bool) -> list[str]:
        pieces = []
        self._pending = self._pending.lstrip()
        while length := self._first_piece_length(ended):
            pieces.append(self._pending[:length].rstrip())
            self._pending = self._pending[length:].lstrip()
            self._at_clause = False
        return pieces

    def _first_piece_length(self, ended: bool) -> int | None:
        # Only this much is ever searched, so text that came early cannot move a cut.
        window = self._pending[: self._max_piece + 1]
        last_clause = None
        for boundary in _BOUNDARY.finditer(window):
            before = window[: boundary.start()]
            if "\n" in boundary["gap"]:
                return boundary.start("gap")
            if boundary["mark"] in (",", ";", ":"):
                if len(before.split()) >= _MIN_CLAUSE_WORDS and boundary["next"].isalpha():
                    last_clause = boundary.start("gap")
                    if self._at_clause:
                        return last_clause
                continue
            after = self._pending[boundary.end() : boundary.end() + _OPENER_LOOKAHEAD]
            verdict = _is_full_stop(before, boundary["mark"], after, ended)
            if verdict is None:
                return None
            if verdict:
                return boundary.start("gap")
        if len(window) <= self._max_piece:
            return None
        last_space = window.rfind(" ")
        return last_clause or (last_space if last_space > 0 else self._max_piece)


def split_pieces(text: str, *, first_at_clause: bool = True) -> list[str]:
    splitter = PieceSplitter(first_at_clause=first_at_clause)
    return splitter.feed(text) + splitter.flush()


def ends_sentence(piece: str) -> bool:
    """Whether the piece ends a sentence, and is not a clause or a long sentence's start."""
    return piece.rstrip("\"'”’)]*_").endswith((".", "!", "?", "…"))


def _ends_phrase(words: list[str], at: int) -> bool:
    """Whether a clause or a phrase ends after so many of the words."""
    if words[at - 1].endswith((",", ";", ":")):
        return words[at - 1][:-1].isalpha()
    return bool(_PHRASE_OPENER.fullmatch(words[at])) and _can_pause(words, at)


def _can_pause(words: list[str], at: int) -> bool:
    """Whether a pause fits here: not in a name or an amount, which is rewritten whole."""
    last, is_amount = words[at - 1], any(map(str.isdigit, words[at - 2]))
    return (
        bool(_PLAIN_WORD.fullmatch(last))
        and not (is_amount or _NO_PAUSE_AFTER.fullmatch(last))
        and not _KEPT_WHOLE.search(" ".join(words[:at]))
    )


def _is_full_stop(before: str, mark: str, after: str, ended: bool) -> bool | None:
    """Whether the mark ends a sentence, or None if more text is needed to tell."""
    if after[0].islower() or after[0] in ".!?,":
        return False
    if mark != ".":
        return True
    if _LIST_NUMBER.fullmatch(before):
        return False
    word = _LAST_WORD.findall(before)[0]
    if _BEFORE_A_NAME.fullmatch(word) or (after[0].isdigit() and _BEFORE_A_NUMBER.fullmatch(word)):
        return False
    if not _INITIALS.fullmatch(word) or _ENDS_WITH_AN_ERA.search(before):
        return True
    if len(after) < _OPENER_LOOKAHEAD and not ended:
        return None
    return bool(_SENTENCE_OPENER.match(after)) and after[1:2] != "."
