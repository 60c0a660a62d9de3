"""What alarms and reminders share: a time on the wall clock, and being listed and cancelled."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, ClassVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from common.household.board import ScheduledKind
from common.household.time_zones import find_zone
from services.brain.asking import Waiting, ask
from services.brain.choosing import MOST_NAMED, Chooser, OnChosen, about
from services.brain.knowledge.schedule import PAST, schedule
from services.brain.language.asides import ON_REFLECTION, corrected_to
from services.brain.language.days import find_day
from services.brain.language.deadline_words import when_words
from services.brain.language.moments import When, find_whens, read_when
from services.brain.language.normalise import normalise
from services.brain.language.wording import counted, listed
from services.brain.skill import Action, Cannot, Result, Situation, SpokenRequest
from services.brain.store import deadlines
from services.brain.store.deadlines import Entry

MAX_OF_A_KIND = 500

_CANCEL_IT = re.compile(rf"{ON_REFLECTION}(?:cancel|delete|remove) (?:it|that)")

WhenWords = Annotated[
    str, Field(max_length=300, description="As in: 7 am on weekdays, in 2 hours, May 3 at 5 pm")
]


def checked_when(phrase: str, situation: Situation) -> When | None:
    """A day that cannot be is refused at once, and not after its time has been asked for."""
    when, today = read_when(normalise(phrase)), situation.now.date()
    if when and when.day and find_day(when.day, today, situation.locale.country) < today:
        raise Cannot(PAST)
    return when


def set_on_the_clock(
    kind: ScheduledKind, name: str, when: When, earliest_morning: int, situation: Situation
) -> Entry:
    """One that is already set is not set twice."""
    found = schedule(when, situation.now, situation.locale.country, earliest_morning)
    entry = Entry(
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
    others = deadlines.read(situation.db, kind)
    if same := [one for one in others if replace(one, id=None) == entry]:
        return same[0]
    if len(others) >= MAX_OF_A_KIND:
        raise Cannot(f"You have {MAX_OF_A_KIND} {kind}s, which is all that I can keep.")
    return deadlines.save(situation.db, entry)


def said_when(entry: Entry, situation: Situation) -> str:
    return when_words(entry, situation.now.date())


def by_time(entries: list[Entry], which: str, situation: Situation) -> tuple[list[Entry], str]:
    which = which.removesuffix(" 1")  # as in "the seven one"
    phrases, rest = ([which], "") if read_when(which) else find_whens(which)
    for when in filter(None, map(read_when, phrases)):
        entries = [one for one in entries if _fits(one, when, situation)]
    return entries, rest


def _fits(entry: Entry, when: When, situation: Situation) -> bool:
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


def _is_only_on(day: str, entry: Entry) -> bool:
    return entry.rule_words == f"every {day.title()}"


class ListAll(OnChosen):
    verb = "list"
    repeatable = True
    chooser: ClassVar[Chooser]

    async def run(self, situation: Situation) -> Result:
        entries = self.chooser.found(self, situation)
        entries.sort(key=lambda one: one.due(situation.config.home.zone) or 0)
        named = [f"the {self.chooser.describe(one, situation)}" for one in entries[:MOST_NAMED]]
        more = [f"{len(entries) - MOST_NAMED} more"] if len(entries) > MOST_NAMED else []
        count = counted(len(entries), self.chooser.kind)
        return about(f"You have {count}: {listed([*named, *more])}.", entries)


class MoveChosen(OnChosen):
    verb = "move"
    when: WhenWords
    chooser: ClassVar[Chooser]
    earliest_morning: ClassVar[int]

    async def run(self, situation: Situation) -> Result:
        kind, morning = self.chooser.kind, self.earliest_morning
        entry, when = self.chooser.choose(self, situation)[0], read_when(self.when) or When()
        if not when.has_time:
            raise ask(f"What time should the {kind} ring?", "when", self, situation)
        old = datetime.fromisoformat(entry.wall)
        keeps_day = when.ahead is None and not (when.day or when.repeat)
        if when.half and not entry.rule and old.date() == situation.now.date():
            keeps_day = False  # "7 AM", of one for this evening, is tomorrow's
        half = when.half or ("" if when.part else _nearer_half(when, old))
        when = replace(when, half=half, day=f"{old:%Y - %m - %d}" if keeps_day else when.day)
        now, zone = situation.now.timestamp(), situation.config.home.zone
        if keeps_day and entry.rule:
            wall = schedule(replace(when, day="tomorrow"), situation.now, "", morning).wall
            moved = replace(
                entry, wall=datetime.combine(old, wall.time()).isoformat(), instant=None
            )
            moved = (moved.is_due(now, zone) and moved.following(now, zone)) or moved
            moved = deadlines.save(situation.db, replace(moved, told=None))
        elif entry.rule and not when.repeat:  # for one day, and the rest stay as they are
            moved = set_on_the_clock(kind, entry.name, when, morning, situation)
            if datetime.fromisoformat(moved.wall).date() == old.date():
                deadlines.dismiss(situation.db, entry, now, zone)
        else:
            deadlines.delete(situation.db, entry)
            moved = set_on_the_clock(kind, entry.name, when, morning, situation)
        return about(f"{kind.title()} changed to {said_when(moved, situation)}.", [moved])


def _nearer_half(when: When, old: datetime) -> str:
    """From 11 AM, "make it one" is the afternoon."""
    return "am" if old.hour - (when.hour or 0) % 12 < 6 else "pm"


class CancelChosen(OnChosen):
    verb = "cancel"
    asks_first = "always"
    only_a_ring: SkipJsonSchema[bool] = False  # as when "stop the alarm" is said once too often
    chooser: ClassVar[Chooser]

    async def run(self, situation: Situation) -> Result:
        entries, zone = self.chooser.choose(self, situation), situation.config.home.zone
        if self.only_a_ring and any(one.rule and one.instant is None for one in entries):
            kind = self.chooser.kind
            raise Cannot(f'It isn\'t ringing. To end it for good, say "cancel the {kind}".')
        skipped = [one for one in entries if one.rule and self._is_for_one_day(one)]
        for entry in entries:
            if entry in skipped:
                deadlines.dismiss(situation.db, entry, situation.now.timestamp(), zone)
            else:
                deadlines.delete(situation.db, entry)
        named = counted(len(entries), self.chooser.kind)
        if len(entries) == 1:
            named = f"the {self.chooser.describe(entries[0], situation)}"
        just = ", just this once" if skipped else ""
        return about(f"Cancelled {named}{just}.", [])

    def _is_for_one_day(self, entry: Entry) -> bool:
        """Neither "cancel Friday's alarm" nor ending a snooze is the end of every weekday's."""
        whens = filter(None, map(read_when, find_whens(normalise(self.which))[0]))
        is_snoozed = entry.instant is not None and not self.which
        return is_snoozed or any(one.day and not _is_only_on(one.day, entry) for one in whens)


def cancels_the_last(heard: SpokenRequest) -> bool:
    return bool(heard.note.get("ids")) and bool(_CANCEL_IT.fullmatch(heard.request))


def corrected_when(heard: SpokenRequest, chooser: Chooser) -> str:
    """The time in "no, make it 7:30", if just one has been spoken of."""
    phrase, ids = corrected_to(heard.request), list(heard.note.get("ids", ()))
    if not (ids and (when := read_when(phrase)) and when.has_time):
        return ""
    last = [one for one in chooser.all(heard.situation) if [one.id] == ids]
    # After "in 20 minutes", "make it 15" is no time of day.
    return phrase if last and not (when.is_bare and last[0].instant) else ""


def answered_when(asked: Waiting, heard: SpokenRequest) -> Action | None:
    """The answer adds to what was said before, as "at 5" does to "tomorrow", or replaces it."""
    tries: Sequence[str] = (f"{asked.action.when} {heard.request}".strip(), heard.request)
    return next((asked.filled(when=one) for one in tries if read_when(one)), None)
