"""The timer skill runs timers. Every screen shows them all, and each rings where it was set."""

import math
import re
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from common.lang.en.durations import duration_words
from services.brain.asking import ask, waiting
from services.brain.language.common_phrases import CORRECTION_PREFIX, corrected_to
from services.brain.language.durations import DURATION, extract_durations
from services.brain.language.grammar import sentences
from services.brain.language.normalise import normalise
from services.brain.language.timer_requests import MORE, read_timer_request
from services.brain.language.wording import capitalised, counted
from services.brain.scheduling.ringing import Snooze, StopRinging, hear_ringing
from services.brain.scheduling.selection import ItemSelector, SelectingAction, result_about
from services.brain.scheduling.wording import MAX_NAMED, timer_words
from services.brain.skill import Action, BoundedInt, Cannot, Result, Situation, Skill, SpokenRequest
from services.brain.store import scheduled
from services.brain.store.scheduled import ScheduledRow

MAX_TIMERS = 100
LONGEST_S = 7 * 24 * 60 * 60
LONGEST_NAME = 60


def _by_length(
    entries: list[ScheduledRow], which: str, _: Situation
) -> tuple[list[ScheduledRow], str]:
    rest, lengths = extract_durations(which)
    fitting = [one for one in entries if all(one.seconds == length for length in lengths)]
    return fitting, re.sub(DURATION, "", rest)


_TIMERS = ItemSelector("timer", lambda entry, _: timer_words(entry), _by_length)


class StartTimer(Action):
    """Start a timer."""

    verb = "start"
    seconds: BoundedInt | None = None
    name: Annotated[str, Field(max_length=1500)] = ""

    async def run(self, situation: Situation) -> Result:
        if self.seconds is None:
            raise ask("How long should the timer be?", "seconds", self, situation)
        if len(self.name) > LONGEST_NAME:
            raise Cannot("That name is too long for a timer.")
        if len(_TIMERS.all(situation)) >= MAX_TIMERS:
            raise Cannot(f"You have {MAX_TIMERS} timers, which is all that I can keep.")
        name = " ".join(self.name.split()).removesuffix("timer").strip()
        due = situation.now.timestamp() + _checked(self.seconds)
        entry = ScheduledRow(None, "timer", situation.device, name, due, self.seconds)
        called = capitalised(f"{name} timer".lstrip())
        said = f"{called} set for {duration_words(self.seconds)}."
        return result_about(said, [scheduled.save(situation.db, entry)], is_new=True)


class TimerStatus(SelectingAction):
    """Say how long is left on the timers."""

    verb = "status"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        entries, now = _TIMERS.require(self, situation), situation.now.timestamp()
        soonest = sorted(entries, key=lambda one: one.left(now))[:MAX_NAMED]
        count = [f"You have {len(entries)} timers."] if len(entries) > 1 else []
        return result_about(" ".join([*count, *(_state(one, now) for one in soonest)]), entries)


class CancelTimer(SelectingAction):
    """Cancel a timer."""

    verb = "cancel"
    asks_first = "always"

    async def run(self, situation: Situation) -> Result:
        now = situation.now.timestamp()
        entries = _TIMERS.choose(self, situation, lambda one: not one.left(now))
        for entry in entries:
            scheduled.delete(situation.db, entry)
        return result_about(f"Cancelled {_named(entries)}.", [])


class PauseTimer(SelectingAction):
    """Pause a timer."""

    verb = "pause"

    async def run(self, situation: Situation) -> Result:
        now = situation.now.timestamp()
        entries = _TIMERS.choose(self, situation, lambda one: _is_running(one, now))
        if not (running := [one for one in entries if _is_running(one, now)]):
            raise Cannot(_state(entries[0], now))
        for entry in running:
            scheduled.save(situation.db, replace(entry, paused_at=now))
        return result_about(f"Paused {_named(running)}.", running)


class ResumeTimer(SelectingAction):
    """Resume a paused timer."""

    verb = "resume"

    async def run(self, situation: Situation) -> Result:
        now = situation.now.timestamp()
        entries = _TIMERS.choose(self, situation, lambda one: one.paused_at is not None)
        if not (paused := [one for one in entries if one.paused_at is not None]):
            raise Cannot(f"The {timer_words(entries[0])} isn't paused.")
        for entry in paused:
            resumed = replace(entry, instant=now + entry.left(now), paused_at=None)
            scheduled.save(situation.db, resumed)
        return result_about(f"Resumed {_named(paused)}.", paused)


class AddTime(SelectingAction):
    """Add time to a timer."""

    verb = "add"
    seconds: BoundedInt

    async def run(self, situation: Situation) -> Result:
        return _shift(self, _checked(self.seconds), situation)


class SubtractTime(SelectingAction):
    """Take time off a timer."""

    verb = "subtract"
    seconds: BoundedInt

    async def run(self, situation: Situation) -> Result:
        return _shift(self, -_checked(self.seconds), situation)


class RestartTimer(SelectingAction):
    """Starts a timer again."""

    verb = "restart"
    seconds: BoundedInt | None = None  # by default, the length that it was set for

    async def run(self, situation: Situation) -> Result:
        now, states = situation.now.timestamp(), []
        for entry in (entries := _TIMERS.choose(self, situation)):
            seconds = entry.seconds if self.seconds is None else _checked(self.seconds)
            new = replace(entry, instant=now + seconds, seconds=seconds, paused_at=None, told=None)
            states.append(_state(scheduled.save(situation.db, new), now))
        return result_about(" ".join(["Started again.", *states[:MAX_NAMED]]), entries, is_new=True)


class NoStopwatch(Action):
    """Says that there is no stopwatch."""

    verb = "stopwatch"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        raise Cannot("I don't have a stopwatch, but I can set a timer.")


def _shift(action: SelectingAction, seconds: int, situation: Situation) -> Result:
    now, states = situation.now.timestamp(), []
    entries = _TIMERS.choose(action, situation, lambda one: seconds > 0 and not one.left(now))
    for entry in entries:
        if (left := entry.left(now) + seconds) <= 0:
            raise Cannot(f"There isn't that long to take off. {_state(entry, now)}")
        _checked(math.ceil(left))
        shifted = replace(entry, instant=(entry.paused_at or now) + left, told=None)
        states.append(_state(scheduled.save(situation.db, shifted), now))
    done = f"{'Added' if seconds > 0 else 'Took off'} {duration_words(abs(seconds))}."
    return result_about(" ".join([done, *states[:MAX_NAMED]]), entries)


def _checked(seconds: int) -> int:
    if seconds <= 0:
        raise Cannot("It needs to be at least one second.")
    if seconds > LONGEST_S:
        raise Cannot(f"That's too long. A timer can run for up to {duration_words(LONGEST_S)}.")
    return seconds


def _is_running(entry: ScheduledRow, now: float) -> bool:
    return entry.paused_at is None and entry.left(now) > 0


def _state(entry: ScheduledRow, now: float) -> str:
    if not (left := math.ceil(round(entry.left(now), 3))):
        return f"The {timer_words(entry)} is done."
    verb = "has" if entry.paused_at is None else "is paused, with"
    return f"The {timer_words(entry)} {verb} {duration_words(left, most_parts=2)} left."


def _named(entries: list[ScheduledRow]) -> str:
    return f"the {timer_words(entries[0])}" if len(entries) == 1 else counted(len(entries), "timer")


_TOOLS: tuple[type[Action], ...] = (StartTimer, TimerStatus, CancelTimer, AddTime, SubtractTime)
_TOOLS += (PauseTimer, ResumeTimer)
_ACTIONS: tuple[type[Action], ...] = (*_TOOLS, RestartTimer)
_BY_NAME_ALONE = sentences(
    r"(?:how (?:long|much|many|is|are)|add|take|give|pause|resume|restart|cancel|stop|check)\b",
    r"(?:is|are|when) .*\b(?:done|ready|finished)\b",
)
_IT = re.compile(rf"{CORRECTION_PREFIX}(cancel|pause|resume|restart) (it|that|them)")
_HOW_IS_IT = re.compile(
    r"is it (?:nearly |almost )?(?:done|ready|finished)(?: yet)?"
    r"|how (?:long|much time) (?:is left on it|has it got(?: left)?)"
)
_ANOTHER = re.compile(r"(?:(?:set|start|make) )?(?:another(?: 1)?|a second 1|1 more) for (.+)")
_LONGER = re.compile(r"(?:give (?:me|us|it) )?(?:another )?§0(?: more)?(?: (?:on|for) (.+))?")
_NO_UNIT = re.compile(r"(?:add|change (?:the|my) timer to) \d\d?")
_STOPWATCH = re.compile(
    r"(?:(?:start|set|stop|use|do you have|i need|i want) )?(?:(?:a|the|my) )?stop ?watch"
    r"|(?:time|start timing) (?:me|us)|time how long .+"
)
_HOW_LONG = re.compile(r"(?:(?:for|about|make it|set it for|i said|do|an?) )*§0(?: long)?")


def hear(heard: SpokenRequest) -> Action | None:
    if action := hear_ringing(heard, "timer") or _answer(heard):
        return action
    if _STOPWATCH.fullmatch(heard.request):
        return NoStopwatch()
    of_the_last = _expand_follow_up(heard)
    if not (asked := read_timer_request(of_the_last or _with_timer_named(heard))):
        return None
    is_first = heard.request.startswith("put") and not _TIMERS.all(heard.situation)
    if asked.verb == "start" or is_first:  # as in "put five minutes on the timer"
        return StartTimer(seconds=asked.seconds, name=_as_said(asked.name or asked.which, heard))
    kind = next(action for action in _ACTIONS if action.verb == asked.verb)
    amount = {} if asked.seconds is None else {"seconds": asked.seconds}
    ids = heard.note["ids"] if of_the_last else ()
    return kind.model_validate({"which": asked.which, "ids": ids, **amount})


def last_resort(heard: SpokenRequest) -> Action | None:
    """Takes a bare "pause" or "resume" for the timers, if the media skill did not take it."""
    if heard.request in ("pause", "resume", "unpause") and _TIMERS.all(heard.situation):
        return PauseTimer() if heard.request == "pause" else ResumeTimer()
    return None


def _as_said(name: str, heard: SpokenRequest) -> str:
    """Restores the ending of a name such as "Sam's", which normalising drops."""
    words = (rf"{re.escape(word)}(?:'s)?" for word in name.split())
    found = re.search(rf"(?i)\b{' '.join(words)}", heard.words)
    return found[0] if found and "'" in found[0] else name


def _expand_follow_up(heard: SpokenRequest) -> str:
    """Rewrites "pause it" or "no, fifteen" in full, if a timer has just been spoken of."""
    request, ids = heard.request, heard.note.get("ids")
    if not ids:
        return ""
    if found := _IT.fullmatch(request):
        return f"{found[1]} the {'timers' if found[2] == 'them' else 'timer'}"
    if _HOW_IS_IT.fullmatch(request):
        return "check the timer"
    if (longer := _longer(request)) and not longer[1]:
        return f"add {longer[0]} seconds"
    # A bare number is of minutes only if that timer was: after an hour, it might be either.
    last = [one.seconds for one in _TIMERS.all(heard.situation) if one.id in ids]
    in_minutes = last and all(seconds % 60 == 0 and seconds < 3600 for seconds in last)
    unit = " minutes" if in_minutes and re.search(r" \d+$", request) else ""
    if unit and _NO_UNIT.fullmatch(request):
        return request + unit
    if another := _ANOTHER.fullmatch(request):
        return f"set a timer for {another[1]}{unit if another[1].isdecimal() else ''}"
    # After "add five minutes", "no, two" is not the timer's new length.
    length = corrected_to(request) if heard.note.get("is_new") or "change" in request else ""
    length += unit if length.isdecimal() else ""
    return f"change the timer to {length}" if extract_durations(length)[0] == "§0" else ""


def _longer(request: str) -> tuple[int, str] | None:
    """Returns the seconds and any name in "two more minutes on the pasta"."""
    text, lengths = extract_durations(request) if MORE.search(request) else ("", [])
    return (lengths[0], found[1] or "") if (found := _LONGER.fullmatch(text)) else None


def _with_timer_named(heard: SpokenRequest) -> str:
    """Adds the word "timer" to "How long is left on the pasta?", if one has that name."""
    request = heard.request
    if (longer := _longer(request)) and longer[1]:
        request = f"add {longer[0]} seconds on {longer[1]}"
    is_a_start = re.match("give (?:me|us) ", request)
    if "timer" in request or is_a_start or not _BY_NAME_ALONE.match(request) or "list" in request:
        return request
    for name in filter(None, (normalise(one.name) for one in _TIMERS.all(heard.situation))):
        if found := re.search(rf"\b(?:the|my|on) {re.escape(name.removesuffix('s'))}s?\b", request):
            return f"{request[: found.end()]} timer{request[found.end() :]}"
    return request


def _answer(heard: SpokenRequest) -> Action | None:
    if not (asked := waiting(heard, _ACTIONS)):
        return None
    if asked.slot == "seconds":
        text, lengths = extract_durations(heard.request)
        if re.fullmatch(r"\d{1,9}", heard.request):
            return asked.filled(seconds=int(heard.request) * 60)  # as a cook means it
        return asked.filled(seconds=lengths[0]) if _HOW_LONG.fullmatch(text) else None
    return _TIMERS.answer(asked, heard)


SKILL = Skill(
    "timer",
    tools=_TOOLS,
    ability="set timers",
    hear=hear,
    last_resort=last_resort,
    touches=(StartTimer, CancelTimer, PauseTimer, ResumeTimer, AddTime, StopRinging, Snooze),
    joins=True,
)
