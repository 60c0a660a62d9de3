"""Describes timers, alarms and reminders in words."""

from datetime import date, datetime

from common.lang.en.durations import duration_parts
from services.brain.language.wording import clock_time, in_second_person, month_and_day
from services.brain.store.scheduled import ScheduledRow

MAX_NAMED = 5  # items in one answer


def timer_words(entry: ScheduledRow) -> str:
    if entry.name:
        return f"{entry.name} timer"
    return " ".join(f"{count} {unit}" for count, unit in duration_parts(entry.seconds)) + " timer"


def when_words(entry: ScheduledRow, today: date | None = None) -> str:
    wall = datetime.fromisoformat(entry.wall)
    if "HOURLY" in entry.rule:
        return f"{clock_time(wall)}, and then {entry.rule_words}"
    near = {0: "today", 1: "tomorrow"}.get((wall.date() - today).days) if today else None
    year = f", {wall.year}" if today and (wall.date() - today).days > 364 else ""
    day = entry.rule_words or near or f"on {wall:%A}, {month_and_day(wall)}{year}"
    return f"{clock_time(wall)} {day}"


def due_sentence(entry: ScheduledRow) -> str:
    if entry.kind == "timer":
        return f"Your {timer_words(entry)} is done."
    if entry.kind == "reminder":
        return f"Here's your reminder {in_second_person(entry.name)}".strip() + "."
    clock = clock_time(datetime.fromisoformat(entry.wall))
    return f"This is your {clock} alarm{f' for {entry.name}' if entry.name else ''}."
