"""Finds the place that a request names."""

import re
from collections.abc import Set

from services.brain.knowledge.places import LONGEST_NAME, find_place
from services.brain.language.days import MONTHS
from services.brain.language.grammar import unwrap, words

_MAX_WORDS = 6
_LEADS_TO_A_PLACE = r"(?:in|at|for|on|of|near|around)"
_NO_PLACE = words("""
    afternoon autumn bed chinese days english evening fall french general german heaven her here his
    hour hours italian japanese military mine minute minutes morning my night numbers our seconds
    space spanish spring summer their winter words your
""") | set(MONTHS)


def split_place(text: str, vocabulary: Set[str], *, known_only: bool) -> tuple[str, str] | None:
    """Returns the place, if any, and the other words, or None if unknown words are no place.

    After a plain "in", a name need not be known, unless `known_only`: the skill will say so.
    """
    name = unwrap(text, vocabulary)
    if not name:
        return "", text
    split = name.split()
    is_words = all(word.isalpha() and word not in _NO_PLACE for word in split)
    before, _, after = f" {text} ".partition(f" {name} ")
    lead = re.search(rf" {_LEADS_TO_A_PLACE}(?: the)?$", before)
    if not lead or not is_words or len(split) > _MAX_WORDS:
        return None
    if after.strip() in ("or", "me", "ok", "us"):  # as in "Portland, ME"
        name, after = f"{name} {after.strip()}", ""
    plainly_a_name = lead[0] == " in" and not known_only and vocabulary.isdisjoint(split)
    if len(name) > LONGEST_NAME or not (plainly_a_name or find_place(name)):
        return None
    return name, f"{before[: lead.start()]} {after}".strip()
