"""Decides whether a transcript is real. Whisper finds words in a bark, a sneeze or a song.

There is no list of suspect phrases, since people do say "thank you". Instead, unless Silero is sure
that it heard speech, Whisper has to be sure of the words.
"""

import re
from dataclasses import dataclass

# Barks, sneezes and cries can lift Silero past its threshold of 0.5, but seldom past these.
_SURELY_SPEECH = 0.95
_LIKELY_SPEECH = 0.9

# The mean log probability of a token. _SURE is Whisper's own line for a failed decode.
_NOT_RANDOM = -3.0
_SURE = -1.0
_BEYOND_LUCK = -0.7
_SURE_OF_A_REPEAT = -0.4  # a repeat scores well just for being one
_NO_SPEECH = 0.6  # also Whisper's own

_SENTENCE_WORDS = 4  # different ones; a noise gives a word or two, or those again and again
_MAX_WORDS_PER_S = 8  # twice a quick talker's pace

_REPEATED_PHRASE = re.compile(r"\b(\w+(?: \w+){1,30}) \1\b")


@dataclass(frozen=True)
class Decoding:
    """The text of one run of Whisper, and its confidence."""

    text: str
    seconds: float
    log_probability: float
    no_speech_probability: float
    finished: bool  # False if it was stopped at its token limit

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.text.lower().replace("'", ""))

    @property
    def ran_away(self) -> bool:
        return not self.finished or len(self.words) > _MAX_WORDS_PER_S * max(self.seconds, 1)

    @property
    def repeats_a_phrase(self) -> bool:
        return bool(_REPEATED_PHRASE.search(" ".join(self.words)))

    @property
    def is_mostly_repeats(self) -> bool:
        return 2 * len(set(self.words)) <= len(self.words)


def needs_full_window(decoding: Decoding, speech_score: float) -> bool:
    """Whether Whisper repeated itself, as it does when its window is too short."""
    return speech_score >= _LIKELY_SPEECH and (decoding.ran_away or decoding.repeats_a_phrase)


def is_in_doubt(decoding: Decoding, speech_score: float) -> bool:
    return decoding.log_probability < _BEYOND_LUCK or not is_real_speech(decoding, speech_score)


def choose_transcript(first: Decoding, shifted: Decoding, speech_score: float) -> str:
    """Compares two decodings. Hallucinations change when the clip is shifted; speech does not."""
    said = [one for one in (first, shifted) if is_real_speech(one, speech_score)]
    if not said:
        return ""
    best = max(said, key=lambda one: one.log_probability)
    holds = len(said) == 2 or first.words == shifted.words or _is_surely_speech(best, speech_score)
    return best.text if holds else ""


def is_real_speech(decoding: Decoding, speech_score: float) -> bool:
    if decoding.ran_away or not decoding.words:
        return False
    if _is_surely_speech(decoding, speech_score):
        return decoding.log_probability > _NOT_RANDOM
    floor = _SURE_OF_A_REPEAT if decoding.is_mostly_repeats else _SURE
    return decoding.log_probability > floor and decoding.no_speech_probability < _NO_SPEECH


def _is_surely_speech(decoding: Decoding, speech_score: float) -> bool:
    is_long = len(set(decoding.words)) >= _SENTENCE_WORDS
    is_sentence = is_long and decoding.no_speech_probability < _NO_SPEECH
    return speech_score >= (_LIKELY_SPEECH if is_sentence else _SURELY_SPEECH)
