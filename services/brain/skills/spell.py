"""The spell skill spells words, and answers questions about their letters."""

import re
import unicodedata
from string import ascii_uppercase
from typing import Annotated

from pydantic import Field

from common.cards import SpellingCard
from common.lang.en.verbalize.numbers import cardinal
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
    """Asks which word to spell."""

    verb = "which"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Which word shall I spell?", note={"asking": True})


class CountLetters(Action):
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


class EndLetter(Action):
    """Says a word's first or last letter."""

    verb = "end_letter"
    repeatable = True
    word: Word
    is_last: bool

    async def run(self, situation: Situation) -> Result:
        word = _in_words(self.word)
        verb, at = ("ends", -1) if self.is_last else ("starts", 0)
        return Result(sentence(f"{word} {verb} with the letter {_unaccented(word)[at].upper()}"))


class Alphabet(Action):
    """All of it, or the letter that comes before or after one."""

    verb = "alphabet"
    repeatable = True
    letter: str = ""
    way: str = ""

    async def run(self, situation: Situation) -> Result:
        if not (letter := self.letter.upper()):
            return Result(f"The alphabet has 26 letters: {', '.join(ascii_uppercase)}.")
        at = ascii_uppercase.index(letter) + (1 if self.way == "after" else -1)
        if not 0 <= at < len(ascii_uppercase):
            return Result(f"No letter comes {self.way} the letter {letter}.")
        other = ascii_uppercase[at]
        return Result(f"{self.way.title()} the letter {letter} comes the letter {other}.")


def _in_words(word: str) -> str:
    """Turns digits back into words, since Whisper writes "forty" as 40."""
    if not (plain := re.sub(r"\d+", lambda number: cardinal(number[0]), literal(word))):
        raise Cannot("I didn't catch the word. Please say it again.")
    return plain


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


_LEAD_IN = ASKING | words("""
    accurate always assist assistance best can't complete confused correct correctly dictionary
    don't dont english explain forgotten full having hello hi how'd how's i'd i'm inglenook instruct
    letter letters list never no oh on one people proper properly right should so someone standard
    struggling stuck supposed teach trouble uh um way well what's whats with
""")
_NAMED = r"(?:(?:the|this) (?:word|name|term|number) |word )"
_ASIDE = (
    r"(?: (?:please|for (?:me|us)|to me|out(?: loud)?|correctly|properly|right|again|thanks"
    r"|thank you|exactly|inglenook)){0,3}"
)
_WORD = rf"(?P<named>{_NAMED})?(?P<word>\S+(?: \S+){{0,2}}?)"
# "How do you write poetry?" asks for a lesson.
_WRITING = (
    r"(?:poetry|poems|songs|stories|books|essays|letters|numbers|fractions|music|code|cursive|neatly"
    r"|nicely|well|better|faster|backwards?|braille|\w+ese|one|it|that|this)\b"
)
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
        rf"(?P<lead>how(?: to|'d you| do \w+) )write (?=(?!{_WRITING})[^\d ]+{_ASIDE}$){_WORD}",
        rf"(?P<lead>is ){_WORD} spel(?:led|t) with(?: \S+){{1,6}}",
        rf"(?P<lead>.*?)\b(?:need|want|like|get|have) {_WORD} spel(?:led|t)",
    )
]
_COUNTING = re.compile(
    r"(?P<lead>.*?)\b(?:how many|(?:count the )?number of|count(?: all)?|find all)(?: times)?"
    r"(?! is (?!are|the letter))(?: (?:does|is|of))?(?: the)?"
    r" (?:letters|(?:letter )?(?P<letter>[a-z])(?:'s| ?s)?)"
    rf"(?: (?:are|is|there|can|do|you|find|appears?|used|occurs?|does))*(?: in)? {_WORD}"
    rf"(?: have| contain)?{_ASIDE}"
)
_HAS_A_LETTER = re.compile(rf"(?P<lead>)is there an? (?P<letter>[a-z]) in {_WORD}")
_NAMES_A_WORD = re.compile(r"\bletters?\b| in | do(?:es)? .* (?:have|contain)\b")
_END = r"(?P<end>start|begin|end|first|last)"
_END_LETTERS = [
    re.compile(rf"(?P<lead>.*?)\b{pattern}{_ASIDE}")
    for pattern in (
        rf"(?:what|which)(?: letter)?(?: does| do)? {_WORD} {_END}s? (?:with|in(?<=end in))",
        rf"the {_END} letter (?:of|in) {_WORD}",
        rf"does {_WORD} {_END} with (?:an? |the letter )?[a-z](?: or (?:an? )?[a-z])?",
    )
]
_ALPHABET = re.compile(
    r"(?:what|which)(?:'s the| is the)?(?: letter)?(?: comes| is)? (?P<way>after|before)"
    r" (?:the letter )?(?P<letter>[a-z])(?: in the alphabet)?"
    r"|(?:(?:can you )?(?:say|recite|tell me)|how many letters(?: are)?(?: there)? in) the alphabet"
)
_EXAMPLE = re.compile(r"\b(\w{1,20}) as in (?:\S+ ){0,5}\1\b.*")
_POINTING = ("that", "it", "this", "that word", "something")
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
        if _fits(found) and _NAMES_A_WORD.search(request):
            return CountLetters(word=found["word"], letter=found["letter"] or "")
        return _about_letters(request)
    return _about_letters(request) or _spelling(request)


def _about_letters(request: str) -> Action | None:
    if found := _ALPHABET.fullmatch(request.removesuffix(" please")):
        return Alphabet(**found.groupdict(""))
    for pattern in _END_LETTERS:
        found = pattern.fullmatch(request)
        if found and _fits(found) and " " not in found["word"] and found["word"] not in _POINTING:
            return EndLetter(word=found["word"], is_last=found["end"] in ("end", "last"))
    return None


def _spelling(request: str) -> Action | None:
    if not re.search("spel|letters|write", request):
        return None
    request = _EXAMPLE.sub(r"\1", request)
    for pattern in _SPELLINGS:
        if (found := pattern.fullmatch(request)) and _fits(found):
            if "spelling" in request and found["word"] in _ABOUT_SPELLING and " of " not in request:
                return None
            if found["word"] in _POINTING and not found["named"]:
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


SKILL = Skill("spell", match, (Spell, CountLetters), "spell words", follow_up, literal=True)
