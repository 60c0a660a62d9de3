"""Helpers for matching a request, by a whole-sentence pattern or by a vocabulary."""

import re
from collections.abc import Mapping, Set
from typing import TypeVar

T = TypeVar("T")


def sentences(*patterns: str) -> re.Pattern[str]:
    """Compiles alternatives. Use `fullmatch`, so that no skill takes a question by a few words."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


def compile_each(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in patterns]


def rewrites(*rules: tuple[str, T]) -> list[tuple[re.Pattern[str], T]]:
    """Compiles the pattern in each (pattern, replacement) pair."""
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


def first_said(options: Mapping[T, re.Pattern[str]], request: str) -> T | None:
    return next((option for option, said in options.items() if said.fullmatch(request)), None)


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# The words that any request may be wrapped in.
ASKING = words("""
    a able about actually advise again ai also am an and announce answer any appreciate are ask
    asking be been being brief by can cannot check confirm could curious describe details determine
    display do does enlighten exact exactly figure fill find for forget forgot gather get getting
    give giving go going gotta guess happen has have hear help hey how i idea identify if info
    inform information interested is it just kindly knew know learn let like look looking love may
    me mind name need needed needing not notify now obtain of offer ok okay out overview please
    possible provide pull quick quickly read really recall recap relay remember remind report
    request rundown say see share show some speak state summary sure tell telling that the there
    think this to trying u unsure up update us used verify want wanted wanting was we were what
    whether which will wish wonder wondering would ya you your
""")

# A question about a thing, which may hold a verb and still order nothing.
WONDERING = r"\bwhat is an?\b|^(?:why|who|where|should)\b"


def is_made_of(text: str, vocabulary: Set[str]) -> bool:
    return all(word in vocabulary for word in text.split())


def take(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    """Returns the first match of `pattern`, or an empty string, and the text without it."""
    if not (found := pattern.search(text)):
        return "", text
    return found[0], " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())


def unwrap(text: str, vocabulary: Set[str]) -> str:
    """Strips the words of `vocabulary` from both ends of `text`."""
    split = text.split()
    inner = [at for at, word in enumerate(split) if word not in vocabulary]
    return " ".join(split[inner[0] : inner[-1] + 1]) if inner else ""
