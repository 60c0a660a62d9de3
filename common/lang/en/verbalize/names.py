"""Rules for abbreviations, Roman numerals, web addresses and Bible references."""

import re

from common.lang.en.bible_books import BOOKS
from common.lang.en.verbalize.numbers import cardinal, ordinal
from common.lang.en.verbalize.rule import any_of, rule

_TITLES = {
    **{"Mr": "Mister", "Mrs": "Missus", "Ms": "Miz", "Dr": "Doctor", "Prof": "Professor"},
    **{"St": "Saint", "Mt": "Mount", "Ft": "Fort", "Rev": "Reverend", "Gen": "General"},
    **{"Capt": "Captain", "Col": "Colonel", "Lt": "Lieutenant", "Sgt": "Sergeant"},
    **{"Gov": "Governor", "Sen": "Senator", "Pres": "President"},
}
_AFTER_A_NAME = {
    **{"St": "Street", "Dr": "Drive", "Ave": "Avenue", "Rd": "Road", "Blvd": "Boulevard"},
    **{"Jr": "Junior", "Sr": "Senior", "Co": "Company", "Inc": "Incorporated", "Ltd": "Limited"},
}
_SHORT = {
    **{"e.g": "for example", "i.e": "that is", "etc": "et cetera", "vs": "versus"},
    **{"approx": "approximately", "tsp": "teaspoon", "tbsp": "tablespoon"},
    **{"mph": "miles per hour"},
}
_ROMAN = r"(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})\b(?!['’][^s]|-[a-z]|\.[A-Z])"
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}
_NUMBERED = r"Chapter|Part|Act|Scene|Book|Volume|Section|Episode|War|Bowl|Type|Phase|Stage|Apollo"
# A lone I, V or X is a numeral only after one of these: not in "May I go?" or "Malcolm X".
_RULERS = (
    "Henry|Edward|George|Charles|James|Richard|William|Elizabeth|Mary|Louis|Philip|Napoleon|"
    "Alexander|Nicholas|Peter|Catherine|Frederick|Francis|Paul|Pius|Leo|Ramses|Darius"
)
_AFTER_THE_PRONOUN = r"(?! (?!(?:of|was|is|became|ruled|reigned|died|in|and|began|ended)\b)[a-z])"
_BOOK = any_of({title.lstrip("123 ") for title in BOOKS} | {"Psalms", "Song of Songs"})
_NUMBERED_BOOK = any_of({title[2:] for title in BOOKS if title[0].isdigit()})


def _value(numeral: str) -> int:
    values = [_ROMAN_DIGITS[letter] for letter in numeral]
    following = [*values[1:], 0]
    return sum(-one if one < after else one for one, after in zip(values, following, strict=True))


def _reference(found: re.Match[str]) -> str:
    book, chapter, verse, last_chapter, last = found.groups()
    said = f"{book} {'' if book.startswith('Psalm') else 'chapter '}{cardinal(chapter)},"
    if last_chapter:
        until = f"chapter {cardinal(last_chapter)}, verse {cardinal(last)}"
        return f"{said} verse {cardinal(verse)}, to {until}"
    if last:
        return f"{said} verses {cardinal(verse)} to {cardinal(last)}"
    return f"{said} verse {cardinal(verse)}"


def _web_address(found: re.Match[str]) -> str:
    return found["host"].removeprefix("www.").replace(".", " dot ")


def _regnal(found: re.Match[str]) -> str:
    return f"{found[1]} the {ordinal(_value(found[2])).title()}"


REFERENCES = (
    rule(r"\bhttps?://(?P<host>[\w-]+(?:\.[\w-]+)*)(?:\S*[\w/])?", _web_address),
    rule(r"(?<=[a-z]{2})\.(?=[a-z]{2})", " dot "),
    rule(
        rf"\b([123]) (?=(?:{_NUMBERED_BOOK})(?:,? (?:\d|chapter|has\b)))",
        lambda found: f"{ordinal(found[1]).title()} ",
    ),
    rule(
        rf"\b({_BOOK}) (\d{{1,3}}):(\d{{1,3}})(?:[-–](?:(\d{{1,3}}):)?(\d{{1,3}}))?\b"
        r"(?! ?[AaPp]\.?[Mm]\b)",
        _reference,
    ),
    rule(r"\bJob(?= chapter| \d)", "Jobe"),
)

RULES = (
    rule(
        rf"\b({any_of(_TITLES)})\b\.? (?=[A-Z])(?!(?:It|The|He|She|They|We|You|I)\b)",
        lambda found: f"{_TITLES[found[1]]} ",
    ),
    rule(
        rf"(?<=[\w&,] )({any_of(_AFTER_A_NAME)})\b(?:\.(?= [a-z]|[,'’]))?",
        lambda found: _AFTER_A_NAME[found[1]],
    ),
    rule(
        rf"\b({any_of(_SHORT)})\b(?:\.(?= ?[a-z,\d])|(?<=vs|\.g|\.e)\.)?",
        lambda found: _SHORT[found[1].lower()],
        re.IGNORECASE,
    ),
    rule(r"\bpp?\. ?(?=\d)", "page "),
    rule(
        rf"\b((?i:{_NUMBERED})(?= (?!I\b))|(?:{_NUMBERED})(?= I{_AFTER_THE_PRONOUN})) ({_ROMAN})",
        lambda found: f"{found[1]} {cardinal(_value(found[2]))}",
    ),
    rule(rf"\b({_RULERS}) (V\b(?!\. [A-Z])|X\b|I\b(?!['’][^s]){_AFTER_THE_PRONOUN})", _regnal),
    rule(rf"\b([A-Z][a-z]+) (?=[IVX]{{2}})(?!XXX)({_ROMAN})", _regnal),
    rule(r"\band/or\b", "and or"),
    # Before another word, the voices take the letter for the article.
    rule(r"\b((?i:letter|vitamin|plan|grade|type|capital)) A(?= \w)", r"\1 eigh"),
)
