"""Scores the routing and the speech text on public data, and prints each miss. Nothing need run.

python -m bench.text routes|timers|books|normalisation|boundaries PATH
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import yaml

from bench.support import report
from common.lang.en.bible_books import BOOKS
from common.lang.en.rewrite import to_spoken
from common.messages.brain import Think
from common.protocol import MAX_QUESTION
from common.speech.pieces import PieceSplitter
from harness.lone_brain import lone_brain
from services.brain.skill import ActionCall

_OWNERS = {
    **{"time": "clock", "date": "clock", "weather": "weather", "spelling": "spell"},
    **{"flip_coin": "chance", "roll_dice": "chance", "calculator": "math"},
    **{"measurement_conversion": "convert", "timer": "timer", "alarm": "alarm"},
    **dict.fromkeys(("shopping_list", "shopping_list_update"), "list"),
    **dict.fromkeys(("todo_list", "todo_list_update"), "list"),
    **dict.fromkeys(("reminder", "reminder_update"), "reminder"),
    **dict.fromkeys(("play_music", "next_song", "what_song"), "media"),
}
_TIMER_VERBS = {
    **{"StartTimer": "start", "IncreaseTimer": "add", "DecreaseTimer": "subtract"},
    **{"CancelTimer": "cancel", "CancelAllTimers": "cancel", "TimerStatus": "status"},
    **{"PauseTimer": "pause", "UnpauseTimer": "resume"},
}
_SECONDS = {"hours": 3600, "minutes": 60, "seconds": 1}
_OSIS = """
    Gen Exod Lev Num Deut Josh Judg Ruth 1Sam 2Sam 1Kgs 2Kgs 1Chr 2Chr Ezra Neh Esth Job Ps Prov
    Eccl Song Isa Jer Lam Ezek Dan Hos Joel Amos Obad Jonah Mic Nah Hab Zeph Hag Zech Mal Matt Mark
    Luke John Acts Rom 1Cor 2Cor Gal Eph Phil Col 1Thess 2Thess 1Tim 2Tim Titus Phlm Heb Jas 1Pet
    2Pet 1John 2John 3John Jude Rev
"""


def _route(text: str) -> tuple[ActionCall | None, float]:
    """And the milliseconds that it took."""
    brain, began = lone_brain(), time.perf_counter()
    call = brain.owner_of(Think(text=text))
    return call, (time.perf_counter() - began) * 1000


def routes(file: Path) -> None:
    """CLINC150 as JSON lines, each with `text` and `intent`."""
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    asked, owned, taken = Counter[str](), Counter[str](), Counter[str]()
    times = []
    for row in rows:
        call, ms = _route(row["text"])
        times.append(ms)
        skill, intent = call.skill.name if call else None, row["intent"]
        asked[intent if intent in _OWNERS else "other"] += 1
        if skill != _OWNERS.get(intent):
            report(**row, route=skill)
        if skill and intent not in _OWNERS:
            taken[skill] += 1
        elif skill and skill == _OWNERS[intent]:
            owned[intent] += 1
    report(asked=asked, owned=owned, taken=taken)
    report(p95_ms=round(sorted(times)[int(0.95 * len(times))], 2))
    joined = " ".join(row["text"] for row in rows)
    for size in (MAX_QUESTION // 4, MAX_QUESTION // 2, MAX_QUESTION):
        starts = range(0, len(joined) - size, len(joined) // 200)
        long = sorted(_route(joined[at : at + size])[1] for at in starts)
        report(characters=size, median_ms=round(long[len(long) // 2], 1))


def timers(folder: Path) -> None:
    """Home Assistant's test sentences, less those with an area or a delayed command."""
    counts = Counter[str]()
    for intent, verb in _TIMER_VERBS.items():
        files = sorted((folder / f"Hass{intent}").glob("*.yaml"))
        for case in (one for file in files for one in yaml.safe_load(file.read_text())["tests"]):
            slots = case.get("slots", {})
            if slots.keys() & {"area", "conversation_command"}:
                continue
            length, chosen = (
                sum(slots.get(f"{prefix}{unit}", 0) * size for unit, size in _SECONDS.items())
                for prefix in ("", "start_")
            )
            words = f"{chosen} seconds" if chosen else slots.get("name", "")
            for sentence in case["sentences"]:
                call, _ = _route(sentence)
                args = call.action.model_dump() if call else {}
                named = (args.get("name") or args.get("which", "")).replace("all", "").strip()
                got = call and call.name, args.get("seconds") or 0, named
                counts[
                    "right" if (same := got == (f"timer.{verb}", length, words)) else "wrong"
                ] += 1
                if not same:
                    report(sentence=sentence, got=got)
    report(**counts)


def books(file: Path) -> None:
    """Lines of OSIS codes, a tab, and a spelling. Other books must not be read as one of the 66."""
    titles, counts = dict(zip(_OSIS.split(), BOOKS, strict=True)), Counter[str]()
    for codes, name in (line.split("\t") for line in file.read_text().splitlines()):
        call, _ = _route(f"Read {name} 1:1")
        book = call.action.model_dump().get("book") if call else None
        wanted = [titles[code] for code in codes.split(",") if code in titles]
        right = book in wanted if wanted else book not in BOOKS
        counts[f"{'canon' if wanted else 'apocrypha'} {'right' if right else 'wrong'}"] += 1
        if not right:
            report(name=name, wanted=codes, got=book)
    report(**counts)


def normalisation(folder: Path) -> None:
    """NeMo's `written~spoken` lines. Case, punctuation and "and" are not compared."""

    def plain(text: str) -> list[str]:
        joined = re.sub(r"\b([ap])-([md])\b", r"\1\2", text.lower())
        return [word for word in re.findall(r"[\w']+", joined) if word != "and"]

    right, asked = Counter[str](), Counter[str]()
    for file in sorted(folder.glob("test_cases_*.txt")):
        kind = file.stem.removeprefix("test_cases_")
        for written, spoken in (line.split("~") for line in file.read_text().splitlines()):
            asked[kind] += 1
            right[kind] += (same := plain(to_spoken(written)) == plain(spoken))
            if not same:
                report(kind=kind, written=written, wanted=spoken, got=to_spoken(written))
    report(right=right.total(), of=asked.total(), misses=asked - right)


def boundaries(file: Path) -> None:
    """Cases of a text, `---`, and its sentences, with `===` between."""
    kept = "\n".join(line for line in file.read_text().splitlines() if not line.startswith("#"))
    cases = [case.split("\n---\n") for case in kept.split("===") if "\n---\n" in case]
    counts = Counter[str]()
    for text, listed in cases:
        cutter = PieceSplitter(first_at_clause=False, max_piece=len(text))
        got = cutter.feed(text) + cutter.flush()
        wanted = [line.strip() for line in listed.splitlines() if line.strip()]
        kind = {1: "extra cut", 0: "moved cut", -1: "missed cut"}[
            (len(got) > len(wanted)) - (len(got) < len(wanted))
        ]
        counts["right" if got == wanted else kind] += 1
        if got != wanted:
            report(kind=kind, wanted=wanted, got=got)
    report(of=len(cases), **counts)


if __name__ == "__main__":
    scorers: list[Callable[[Path], None]] = [routes, timers, books, normalisation, boundaries]
    by_name = {scorer.__name__: scorer for scorer in scorers}
    if len(sys.argv) != 3 or sys.argv[1] not in by_name:
        sys.exit(__doc__)
    by_name[sys.argv[1]](Path(sys.argv[2]))
