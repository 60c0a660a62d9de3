"""The Bible skill reads the King James text word for word."""

import re
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import Field

from common.cards import VerseCard
from services.brain.knowledge import scripture
from services.brain.knowledge.scripture import Verse, adjacent_verse
from services.brain.language.bible_references import read_reference
from services.brain.language.grammar import ASKING, sentences, take, words
from services.brain.language.normalise import normalise
from services.brain.language.wording import counted
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_LONGEST = 200
_PART = 900  # characters; about a minute of speech

Count = Annotated[int, Field(ge=0, le=999_999)]


class ReadPassage(Action):
    """Read from the Bible. Leave out the verse for a whole chapter."""

    verb = "read"
    repeatable = True
    book: Annotated[str, Field(max_length=80)]
    chapter: Count
    verse: Count | None = None
    last_verse: Count | None = None
    last_chapter: Count | None = None

    async def run(self, situation: Situation) -> Result:
        if not (book := scripture.find_book(normalise(self.book), loosely=True)):
            raise Cannot("I don't know that book of the Bible.")
        if book in scripture.APOCRYPHA:
            raise Cannot(f"{book} is in the Apocrypha. I only have the 66 books.")
        first = _checked(book, self.chapter, 1 if self.verse is None else self.verse)
        if self.verse is None:
            return _read(first, _end_of_chapter(first))
        chapter = self.chapter if self.last_chapter is None else self.last_chapter
        last = _checked(book, chapter, self.verse if self.last_verse is None else self.last_verse)
        if last < first:
            raise Cannot("Those verses run backwards. Please say the first one first.")
        return _read(first, last)


class ReadOn(Action):
    """Go on from the last Bible reading."""

    verb = "next"
    repeatable = True
    to: Literal["verse", "previous verse", "chapter", "part"] = "verse"

    async def run(self, situation: Situation) -> Result:
        if not situation.note:
            raise Cannot("Tell me where to start, such as Psalm 23.")
        began, ended, goal = (Verse(*situation.note[key]) for key in ("began", "ended", "goal"))
        start = _end_of_chapter(ended) if self.to == "chapter" else ended
        is_back = self.to == "previous verse"
        first = adjacent_verse(began, -1) if is_back else adjacent_verse(start, 1)
        if not first:
            raise Cannot(f"That's the {'start' if is_back else 'end'} of the Bible.")
        if self.to == "part" and ended != goal:
            return _read(first, goal)
        return _read(first, _end_of_chapter(first) if self.to in ("chapter", "part") else first)


def _checked(book: str, chapter: int, verse: int) -> Verse:
    counts = scripture.verse_counts(book)
    if not 1 <= chapter <= len(counts):
        if book == "Psalm":
            raise Cannot(f"There's no Psalm {chapter}. There are {len(counts)} psalms.")
        chapters = counted(len(counts), "chapter")
        raise Cannot(f"There's no chapter {chapter}. {book} has only {chapters}.")
    if not 1 <= verse <= counts[chapter - 1]:
        name = f"{book} {'' if book == 'Psalm' else 'chapter '}{chapter}"
        raise Cannot(f"There's no verse {verse}. {name} has only {counts[chapter - 1]} verses.")
    return Verse(book, chapter, verse)


def _end_of_chapter(verse: Verse) -> Verse:
    return verse._replace(verse=scripture.verse_counts(verse.book)[verse.chapter - 1])


def _read(first: Verse, goal: Verse) -> Result:
    """Reads towards `goal`, for about a minute or to the end of the chapter."""
    last, text = first, scripture.text_of(first)
    while last != goal and last != _end_of_chapter(last):
        following = last._replace(verse=last.verse + 1)
        if len(text) + len(scripture.text_of(following)) >= _PART:
            break
        last, text = following, f"{text} {scripture.text_of(following)}"
    cited = f"{first.book} {first.chapter}:{first.verse}{f'-{last.verse}' if last != first else ''}"
    more = '\nSay "go on" to hear more.' if last != goal else ""
    note = {"began": list(first), "ended": list(last), "goal": list(goal)}
    return Result(f"{cited}.\n{text}{more}", note=note, card=VerseCard(reference=cited, text=text))


_BEFORE = ASKING | words("""
    aloud bible from in open passage quote reading recite says scripture turn verse words
""")
_SOURCE = re.compile(
    r"\b(?:(?:in|from|of) )?(?:the )?(?:(?:holy |king james )?bible|king james(?: version)?|kjv)"
    r"(?: verses?(?! \d))?\b"
)
_AFTER = re.compile(r"(?: (?:says?|is|to (?:me|us)|out loud|aloud|again|now|for us)){1,4}$")
_MOVE = sentences(
    r"(?:(?:read|say|what is|go to|go back to|go on to)(?: me| us)? )?(?:the )?"
    r"(?:(?P<back>previous verse|verse before(?: that)?)|(?:next|following)"
    r" (?P<unit>verse|chapter)|verse after(?: that)?)"
)
_GO_ON = sentences(
    r"go on|carry on|continue(?: reading)?|keep (?:going|reading)|read (?:on|more|the rest)"
    r"|(?:the )?next part|more"
)


def match(request: str) -> Action | None:
    if move := _MOVE.fullmatch(request):
        if move["back"]:
            return ReadOn(to="previous verse")
        return ReadOn(to="chapter" if move["unit"] == "chapter" else "verse")
    if len(request) > _LONGEST or not re.search(r"\d|second", request):
        return None
    source, rest = take(_SOURCE, request)
    split = _AFTER.sub("", rest).split()
    lead = len(list(takewhile(_BEFORE.__contains__, split)))
    # "I John" and "Am 3:3" start with everyday words.
    starts = [lead - 1] if split[lead - 1 : lead] == ["i"] else [lead, max(lead - 1, 0)]
    for at in starts:
        if reference := read_reference(" ".join(split[at:]), is_scripture=bool(source)):
            return ReadPassage(**reference._asdict())
    return None


def follow_up(request: str, note: Note) -> Action | None:
    has_more = note["ended"] != note["goal"]
    if _GO_ON.fullmatch(request) or (has_more and request in ("yes", "next")):
        return ReadOn(to="part" if has_more else "verse")
    if request in ("next", "next 1", "the next 1"):
        return ReadOn()
    if verse := re.fullmatch(r"(?:(?:what|how) about |read )?verse (\d{1,3})", request):
        return ReadPassage(book=note["ended"][0], chapter=note["ended"][1], verse=int(verse[1]))
    return None


SKILL = Skill("bible", match, (ReadPassage, ReadOn), "read from the Bible", follow_up)
