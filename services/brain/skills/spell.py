"""Spelling a word, and counting its letters."""

import re
import unicodedata
from typing import Annotated

from pydantic import Field

from common.cards import SpellingCard
from common.speech.ear.numbers import cardinal
from services.brain.language.grammar import ASKING, is_made_of, sentences, words
from services.brain.language.normalise import literal
from services.brain.language.wording import counted, sentence
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_LONGEST = 60
_MARKS = {"'": "apostrophe", "-": "hyphen", " ": "space"}
_HOW_OFTEN = {0: "never comes", 1: "comes once", 2: "comes twice"}

Word = Annotated[str, Field(min_length=1, max_length=_LONGEST)]


class Spell(Action):
    """Spell a word aloud."""

    verb = "word"
    repeatable = True
    word: Word

    async def run(self, situation: Situation) -> Result:
        word = _in_words(self.word)
        letters = ", ".join(_MARKS.get(letter, letter.upper()) for letter in _unaccented(word))
        said = sentence(f"{word} is spelled: {letters}")
        return Result(said, note={}, card=SpellingCard(word=word))


class AskWhich(Action):
    verb = "which"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Which word shall I spell?", note={"asking": True})


class Count(Action):
    """Count a word's letters, or how often one letter comes in it."""

    verb = "count"
    repeatable = True
    word: Word
    letter: Annotated[str, Field(max_length=1)] = ""

    async def run(self, situation: Situation) -> Result:
        word = _in_words(self.word)
        letters = list(filter(str.isalpha, _unaccented(word)))
        if not self.letter:
            return Result(sentence(f"{word} has {counted(len(letters), 'letter')}"))
        count = letters.count(self.letter.lower())
        times = _HOW_OFTEN.get(count, f"comes {count} times")
        return Result(f"In {word}, the letter {self.letter.upper()} {times}.")


def _in_words(word: str) -> str:
    """Whisper writes "forty" as 40."""
    if not (plain := re.sub(r"\d+", lambda number: cardinal(number[0]), literal(word))):
        raise Cannot("I didn't catch the word. Please say it again.")
    return plain


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


_LEAD_IN = ASKING | words("""
    accurate always assist assistance best can't complete confused correct correctly dictionary
    don't dont english explain forgotten full having hello hi how's i'd i'm inglenook instruct
    letter letters list never no oh on one people proper properly right should so someone standard
    struggling stuck supposed teach trouble uh um way well what's whats with
""")
_NAMED = r"(?:(?:the|this) (?:word|name|term|number) |word )"
_ASIDE = (
    r"(?: (?:please|for (?:me|us)|to me|out(?: loud)?|correctly|properly|right|again|thanks"
    r"|thank you|exactly|inglenook)){0,3}"
)
_WORD = rf"(?P<named>{_NAMED})?(?P<word>\S+(?: \S+){{0,2}}?)"
_SPELLINGS = [
    re.compile(pattern + _ASIDE)
    for pattern in (
        rf"(?P<lead>.*?)\b(?:spell(?: out)?(?: for me)?|spelling(?: (?:of|for))?) {_WORD}",
        rf"(?P<lead>.*?)\bhow(?:'s| is| should| would| does| do you think)? {_WORD}"
        r"(?: is| be| should be| get)?(?: \w+ly)? spel(?:led|t)",
        rf"(?P<lead>){_WORD} (?:is|should be|gets) spel(?:led|t) (?:how|like what|what way)",
        rf"(?P<lead>what is |what's |give me |tell me ){_WORD}(?:'s)? spelling",
        rf"(?P<lead>.*?)\bletters (?:are )?(?:in|of|for|make up) {_WORD}",
        rf"(?P<lead>.*?\bhow (?:to|do \w+) )write (?=the word ){_WORD}",
        rf"(?P<lead>.*?)\b(?:need|want|like|get|have) {_WORD} spel(?:led|t)",
    )
]
_COUNTING = re.compile(
    r"(?P<lead>.*?)\b(?:how many|(?:count the )?number of|count(?: all)?|find all)(?: times)?"
    r"(?: (?:does|is|of))?(?: the)?"
    r" (?:letters|(?:letter )?(?P<letter>[a-z])(?:'s| ?s)?)"
    rf"(?: (?:are|is|there|can|do|you|find|appears?|used|occurs?|does))*(?: in)? {_WORD}"
    rf"(?: have| contain)?{_ASIDE}"
)
_HAS_A_LETTER = re.compile(rf"(?P<lead>)is there an? (?P<letter>[a-z]) in {_WORD}")
_NO_WORD = sentences(
    r".*\b(?:my|your|his|her|in|of|is|a|an|backwards?|with|to|for|the|and) .*",
    r".+ (?:backwards?|bee|test|words?|check|like)",
    r"(?:the )?alphabet",
)
_ASKS_HOW = re.compile(
    r"\b(?:how (?:to|(?:do |would |should |can )?(?:you|i|we))|(?:can|could|would) you|way to)"
    r"(?: \w+ly| please)? $"
)
_ABOUT_SPELLING = ("bee", "test", "homework", "practice", "words", "list", "check", "lesson")


def match(request: str) -> Action | None:
    if found := _COUNTING.fullmatch(request) or _HAS_A_LETTER.fullmatch(request):
        return Count(word=found["word"], letter=found["letter"] or "") if _fits(found) else None
    if not re.search("spel|letters|write", request):
        return None
    for pattern in _SPELLINGS:
        if (found := pattern.fullmatch(request)) and _fits(found):
            if "spelling" in request and found["word"] in _ABOUT_SPELLING and " of " not in request:
                return None
            points_elsewhere = found["word"] in ("that", "it", "this", "that word", "something")
            if points_elsewhere and not found["named"]:
                return AskWhich()
            return Spell(word=found["word"])
    return None


def _fits(found: re.Match[str]) -> bool:
    word, lead = found["word"], re.sub(r"^(?:hey|hi|okay|ok) \S+", "", found["lead"])  # and a name
    return (
        len(word) <= _LONGEST
        and (_ASKS_HOW.search(found["lead"]) or is_made_of(lead, _LEAD_IN))
        and not re.search(r"\b(?:a|any) spell\b", found[0])
        and (word == "that word" or not _NO_WORD.fullmatch(word))
    )


def follow_up(request: str, note: Note) -> Action | None:
    lead = r"(?:the word )?" if note.get("asking") else r"(?:and |what about |how about )+"
    found = re.fullmatch(rf"{lead}(\S{{1,{_LONGEST}}})(?: please)?", request)
    return Spell(word=found[1]) if found else None


SKILL = Skill("spell", match, (Spell, Count), "spell words", follow_up, literal=True)
