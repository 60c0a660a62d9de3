"""The actions and parsing that alarms and reminders share."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Annotated, ClassVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from common.household.board import ScheduledKind
from common.household.time_zones import find_zone
from services.brain.asking import PendingQuestion, ask
from services.brain.language.common_phrases import CORRECTION_PREFIX, corrected_to
from services.brain.language.days import find_day
from services.brain.language.normalise import normalise
from services.brain.language.times import When, find_whens, read_when
from services.brain.language.wording import counted, in_second_person, listed
from services.brain.scheduling.occurrence import PAST, first_occurrence
from services.brain.scheduling.ringing import hear_ringing
from services.brain.scheduling.selection import ItemSelector, SelectingAction, result_about
from services.brain.scheduling.wording import MAX_NAMED, when_words
from services.brain.skill import Action, Cannot, Result, Situation, SpokenRequest
from services.brain.store import scheduled
from services.brain.store.scheduled import ScheduledRow

MAX_OF_A_KIND = 500

# With no AM or PM, an hour from this one to 11 is taken to be in the morning.
_EARLIEST_MORNING = {"alarm": 4, "reminder": 7}
_CANCEL_IT = re.compile(rf"{CORRECTION_PREFIX}(?:cancel|delete|remove) (?:it|that)")

WhenWords = Annotated[
    str, Field(max_length=300, description="As in: 7 am on weekdays, in 2 hours, May 3 at 5 pm")
]


def checked_when(phrase: str, situation: Situation) -> When | None:
    """Parses a time phrase. A past day is refused now, before its time is asked for."""
    when, today = read_when(normalise(phrase)), situation.now.date()
    if when and when.day and find_day(when.day, today, situation.locale.country) < today:
        raise Cannot(PAST)
    return when


def add_item(
    kind: ScheduledKind, name: str, when: When, situation: Situation, *, to_wake: bool = False
) -> ScheduledRow:
    """Stores an alarm or reminder, or returns an identical one that is already set."""
    earliest_morning = 1 if to_wake else _EARLIEST_MORNING[kind]
    found = first_occurrence(when, situation.now, situation.locale.country, earliest_morning)
    entry = ScheduledRow(
        None,
        kind,
        situation.device,
        name,
        found.instant,
        wall=found.wall.isoformat(),
        zone=find_zone(str(situation.locale.zone)) or "",
        rule=found.rule,
        rule_words=found.rule_words,
    )
    others = scheduled.read(situation.db, kind)
    if same := [one for one in others if replace(one, id=None) == entry]:
        return same[0]
    if len(others) >= MAX_OF_A_KIND:
        raise Cannot(f"You have {MAX_OF_A_KIND} {kind}s, which is all that I can keep.")
    return scheduled.save(situation.db, entry)


def spoken_time(entry: ScheduledRow, situation: Situation) -> str:
    return when_words(entry, situation.now.date())


def _filter_by_time(
    entries: list[ScheduledRow], which: str, situation: Situation
) -> tuple[list[ScheduledRow], str]:
    which = which.removesuffix(" 1")  # as in "the seven one"
    phrases, rest = ([which], "") if read_when(which) else find_whens(which)
    for when in filter(None, map(read_when, phrases)):
        entries = [one for one in entries if _fits(one, when, situation)]
    return entries, rest


def _fits(entry: ScheduledRow, when: When, situation: Situation) -> bool:
    wall, today = datetime.fromisoformat(entry.wall), situation.now.date()
    half = when.half or {"": "", "morning": "am"}.get(when.part, "pm")
    hours = 24 if half == "24" else 12
    minutes = (wall.hour - (when.hour or 0)) * 60 + wall.minute - when.minute
    try:
        day = find_day(when.day, today, situation.locale.country) if when.day else wall.date()
    except Cannot:
        return False
    return (
        (when.hour is None or not minutes % (hours * 60))
        and half != ("pm" if wall.hour < 12 else "am")
        and (day == wall.date() or _is_only_on(when.day, entry))
        and (not when.repeat or when.repeat.words(wall) == entry.rule_words)
    )


def _is_only_on(day: str, entry: ScheduledRow) -> bool:
    return entry.rule_words == f"every {day.title()}"


def _describe(entry: ScheduledRow, situation: Situation) -> str:
    if entry.kind == "alarm":
        return f"{entry.name} alarm for {spoken_time(entry, situation)}".strip()
    subject = f" {in_second_person(entry.name)}" if entry.name else ""
    return f"reminder{subject} at {spoken_time(entry, situation)}"


ALARMS = ItemSelector("alarm", _describe, _filter_by_time)
REMINDERS = ItemSelector("reminder", _describe, _filter_by_time)


class ListItems(SelectingAction):
    """The base of actions that read out the alarms or the reminders."""

    verb = "list"
    repeatable = True
    selector: ClassVar[ItemSelector]

    async def run(self, situation: Situation) -> Result:
        entries = self.selector.require(self, situation)
        entries.sort(key=lambda one: one.due(situation.config.home.zone) or 0)
        named = [f"the {self.selector.describe(one, situation)}" for one in entries[:MAX_NAMED]]
        more = [f"{len(entries) - MAX_NAMED} more"] if len(entries) > MAX_NAMED else []
        count = counted(len(entries), self.selector.kind)
        return result_about(f"You have {count}: {listed([*named, *more])}.", entries)


class MoveItem(SelectingAction):
    """The base of actions that change the time of an alarm or a reminder."""

    verb = "move"
    when: WhenWords
    selector: ClassVar[ItemSelector]

    async def run(self, situation: Situation) -> Result:
        kind, morning = self.selector.kind, _EARLIEST_MORNING[self.selector.kind]
        entry, when = self.selector.choose(self, situation)[0], read_when(self.when) or When()
        if not when.has_time:
            raise ask(f"What time should the {kind} ring?", "when", self, situation)
        old = datetime.fromisoformat(entry.wall)
        keeps_day = when.ahead is None and not (when.day or when.repeat)
        if when.half and not entry.rule and old.date() == situation.now.date():
            keeps_day = False  # moving this evening's item to "7 AM" means tomorrow
        half = when.half or ("" if when.part else _nearer_half(when, old))
        when = replace(when, half=half, day=f"{old:%Y - %m - %d}" if keeps_day else when.day)
        now, zone = situation.now.timestamp(), situation.config.home.zone
        if keeps_day and entry.rule:
            wall = first_occurrence(replace(when, day="tomorrow"), situation.now, "", morning).wall
            wall = datetime.combine(old, wall.time())
            moved = replace(entry, wall=wall.isoformat(), instant=None)
            moved = (moved.is_due(now, zone) and moved.following(now, zone)) or moved
            moved = scheduled.save(situation.db, replace(moved, told=None))
        elif entry.rule and not when.repeat:  # move one occurrence, and keep the series
            moved = add_item(kind, entry.name, when, situation)
            if datetime.fromisoformat(moved.wall).date() == old.date():
                scheduled.dismiss(situation.db, entry, now, zone)
        else:
            scheduled.delete(situation.db, entry)
            moved = add_item(kind, entry.name, when, situation)
        return result_about(f"{kind.title()} changed to {spoken_time(moved, situation)}.", [moved])


def _nearer_half(when: When, old: datetime) -> str:
    """Picks AM or PM by the old time: after 11 AM, "make it one" means 1 PM."""
    return "am" if old.hour - (when.hour or 0) % 12 < 6 else "pm"


class CancelItems(SelectingAction):
    """The base of actions that cancel alarms or reminders."""

    verb = "cancel"
    asks_first = "always"
    only_a_ring: SkipJsonSchema[bool] = False  # "stop the alarm" must not delete a series
    selector: ClassVar[ItemSelector]

    async def run(self, situation: Situation) -> Result:
        entries, zone = self.selector.choose(self, situation), situation.config.home.zone
        if self.only_a_ring and any(one.rule and one.instant is None for one in entries):
            kind = self.selector.kind
            raise Cannot(f'It isn\'t ringing. To end it for good, say "cancel the {kind}".')
        skipped = [one for one in entries if one.rule and self._is_for_one_day(one)]
        for entry in entries:
            if entry in skipped:
                scheduled.dismiss(situation.db, entry, situation.now.timestamp(), zone)
            else:
                scheduled.delete(situation.db, entry)
        named = counted(len(entries), self.selector.kind)
        if len(entries) == 1:
            named = f"the {self.selector.describe(entries[0], situation)}"
        just = ", just this once" if skipped else ""
        return result_about(f"Cancelled {named}{just}.", [])

    def _is_for_one_day(self, entry: ScheduledRow) -> bool:
        """Whether only one occurrence is meant, as in "cancel Friday's alarm" or a snooze."""
        whens = filter(None, map(read_when, find_whens(normalise(self.which))[0]))
        is_snoozed = entry.instant is not None and not self.which
        return is_snoozed or any(one.day and not _is_only_on(one.day, entry) for one in whens)


def hear_follow_up(
    heard: SpokenRequest, move: type[MoveItem], cancel: type[CancelItems]
) -> Action | None:
    """Recognises "stop" and "snooze", and "cancel it" or "no, make it 7:30" after an answer."""
    if action := hear_ringing(heard, move.selector.kind):
        return action
    if not (ids := tuple(heard.note.get("ids", ()))):
        return None
    if _CANCEL_IT.fullmatch(heard.request):
        return cancel(ids=ids)
    phrase = corrected_to(heard.request)
    if not ((when := read_when(phrase)) and when.has_time):
        return None
    last = [one for one in move.selector.all(heard.situation) if (one.id,) == ids]
    # After "in 20 minutes", "make it 15" is not a time of day.
    return move(ids=ids, when=phrase) if last and not (when.is_bare and last[0].instant) else None


def hear_answer(
    asked: PendingQuestion, heard: SpokenRequest, selector: ItemSelector
) -> Action | None:
    """Completes the action that asked "Which one?" or "At what time?"."""
    if asked.slot != "when":
        return selector.answer(asked, heard)
    # The answer adds to what was said before, as "at 5" does to "tomorrow", or else replaces it.
    tries = (f"{asked.action.when} {heard.request}".strip(), heard.request)
    return next((asked.filled(when=one) for one in tries if read_when(one)), None)
