"""How timers, alarms and reminders are spoken of."""

import re
from datetime import date, datetime

from common.lang.en.durations import duration_parts
from services.brain.language.wording import clock_time, month_and_day
from services.brain.store.deadlines import Entry

_TURNED = {
    **{"i am": "you are", "i'm": "you're", "i was": "you were", "i": "you", "me": "you"},
    **{"my": "your", "mine": "yours", "myself": "yourself", "our": "your", "i've": "you've"},
    **{"i'll": "you'll", "i'd": "you'd"},
}
_FIRST_PERSON = re.compile(rf"(?i)(?<![\w'-])(?:{'|'.join(_TURNED)})(?![\w'-])")


def timer_words(entry: Entry) -> str:
    if entry.name:
        return f"{entry.name} timer"
    return " ".join(f"{count} {unit}" for count, unit in duration_parts(entry.seconds)) + " timer"


def when_words(entry: Entry, today: date | None = None) -> str:
    wall = datetime.fromisoformat(entry.wall)
    if "HOURLY" in entry.rule:
        return f"{clock_time(wall)}, and then {entry.rule_words}"
    near = {0: "today", 1: "tomorrow"}.get((wall.date() - today).days) if today else None
    year = f", {wall.year}" if today and (wall.date() - today).days > 364 else ""
    day = entry.rule_words or near or f"on {wall:%A}, {month_and_day(wall)}{year}"
    return f"{clock_time(wall)} {day}"


def to_the_hearer(text: str) -> str:
    """ "to call my mother" is said back as "to call your mother"."""
    return _FIRST_PERSON.sub(lambda found: _TURNED[found[0].lower()], text)


def due_sentence(entry: Entry) -> str:
    if entry.kind == "timer":
        return f"Your {timer_words(entry)} is done."
    if entry.kind == "reminder":
        return f"Here's your reminder {to_the_hearer(entry.name)}".strip() + "."
    clock = clock_time(datetime.fromisoformat(entry.wall))
    return f"This is your {clock} alarm{f' for {entry.name}' if entry.name else ''}."
