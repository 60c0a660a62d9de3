"""Parses Bible references, as they are said and as Whisper writes them."""

import re
from typing import NamedTuple

from services.brain.knowledge.scripture import APOCRYPHA, find_book, verse_counts
from services.brain.language.grammar import rewrites
from services.brain.language.numerals import NTH

_THROUGH = r"(?:-|to|through(?: to)?|thru|till|until|and)"
_VERSE = r"(?:verses?|versus|vs?)"
_REWORDINGS = rewrites(
    (r"\bsecond (?=chapter|verse|psalm)", "2nd "),
    (rf"(?:the )?{NTH} (chapter|verse|psalm)\b", r"\2 \1"),
    (
        r"^(verses? [^a-z]+(?:[a-z]+ \d+)??) (?:of|in|from) (chapter \d+) (?:of|in|from) (.+)",
        r"\3 \2 \1",
    ),
    (
        r"^((?:chapter|verses?) \d+(?: (?:verses?|to|through|and|-) \d+)*) (?:of|in|from) (.+)",
        r"\2 \1",
    ),
    (r"(?<=psalm) number\b", ""),
    (r"\b(psalms?) 1 (\d\d)(?= verse| 1 \d\d$)", r"\1 1\2"),
    (r"\b(verses?|psalms? 119) 1 (\d\d)\b", r"\1 1\2"),
    (r"\bcolon\b", "verse"),
    (r"(chapter \d+) and (?=verse)", r"\1 "),
)
_REFERENCE = re.compile(
    r"(?P<book>(?:the )?(?:[1-4](?:st|nd|rd|th)? )?[a-z][a-z ]{0,60}?"
    rf"(?: [1-4](?:st|nd|rd|th)? (?!(?:{_VERSE}|{_THROUGH}) )[a-z]+)?)"
    rf" (?P<worded>chapters? )?(?:(?P<chapter>\d{{1,6}})|(?={_VERSE}))"
    rf"(?:(?P<mark>[:.]| ?{_VERSE} | - | )(?P<verse>\d{{1,4}}))?(?: (?P<third>\d{{1,3}}))?"
    rf"(?: {_THROUGH} (?:(?:chapter )?(?P<last_chapter>\d{{1,3}})(?::| {_VERSE} )|{_VERSE} )?"
    rf"(?P<last>\d{{1,4}}))?"
)


class BibleReference(NamedTuple):
    """A chapter, a verse or a range of verses."""

    book: str
    chapter: int
    verse: int | None = None
    last_verse: int | None = None
    last_chapter: int | None = None


def read_reference(text: str, *, is_scripture: bool) -> BibleReference | None:
    """Parses a reference. With `is_scripture`, the book's name may be misspelled."""
    for pattern, plain in _REWORDINGS:
        text = pattern.sub(plain, text)
    if not (found := _REFERENCE.fullmatch(text)):
        return None
    mark = (found["mark"] or "").strip()
    cited = mark == ":" or mark.startswith("v")
    book = find_book(found["book"], loosely=is_scripture or cited)
    if not book and found["worded"] and cited and " " not in found["book"]:
        return BibleReference(found["book"], 1)  # the skill says that there is no such book
    if not book or (found["book"] in ("song", "songs", "wisdom") and not (is_scripture or mark)):
        return None
    numbers = [found[name] for name in ("chapter", "verse", "third") if found[name]]
    last = int(found["last"]) if found["last"] else None
    last_chapter = int(found["last_chapter"]) if found["last_chapter"] else None
    if book in APOCRYPHA:
        return BibleReference(book, int(numbers[0]) if numbers else 1)
    counts = verse_counts(book)
    if not found["chapter"]:
        is_a_verse = numbers and len(counts) == 1
        return BibleReference(book, 1, int(numbers[0]), last) if is_a_verse else None
    names_a_chapter = found["worded"] or cited or mark == "."
    # "Jude 5" is a verse, since the book has one chapter, and "Jude 1" is that chapter.
    if len(counts) == 1 and not names_a_chapter and (numbers[0] != "1" or last or mark == "-"):
        return BibleReference(book, 1, int(numbers[0]), int(numbers[1]) if numbers[1:] else last)
    if last and len(numbers) == 1 and int(numbers[0]) <= last <= len(counts):
        return BibleReference(book, int(numbers[0]), 1, counts[last - 1], last)
    readings = _readings(numbers, book, may_split=not (found["worded"] or cited))
    real = [one for one in readings if _exists(one, counts)]
    chapter, verse = (real or readings)[0]
    return BibleReference(book, chapter, verse, last, last_chapter)


def _readings(numbers: list[str], book: str, *, may_split: bool) -> list[tuple[int, int | None]]:
    """Returns the possible (chapter, verse) pairs, likeliest first: "John 316" may be 3:16."""
    first, *rest = numbers
    if len(rest) == 2:
        return [(int(first + rest[0]), int(rest[1])), (int(first), int(rest[0] + rest[1]))]
    if rest:
        joined = [(int(first + rest[0]), None)] if may_split and book == "Psalm" else []
        plain = [(int(first), int(rest[0]))]
        return [*joined, *plain] if rest[0].startswith("0") else [*plain, *joined]
    chapter_digits = 3 if book == "Psalm" else 2
    splits = range(1, len(first)) if may_split and len(first) > chapter_digits else ()
    split = [(int(first[:at]), int(first[at:])) for at in splits if first[at] != "0"]
    return [(int(first), None), *split]


def _exists(reading: tuple[int, int | None], counts: list[int]) -> bool:
    chapter, verse = reading
    return 1 <= chapter <= len(counts) and (verse is None or 1 <= verse <= counts[chapter - 1])
