"""Stops and snoozes timers, alarms and reminders that are ringing."""

import re
from dataclasses import replace

from pydantic.json_schema import SkipJsonSchema

from common.household.board import ScheduledKind
from common.lang.en.durations import duration_words
from common.lang.en.words import STOP_VERBS, STOP_WORDS
from services.brain.asking import Ids
from services.brain.language.durations import extract_durations
from services.brain.language.grammar import sentences
from services.brain.skill import Action, BoundedInt, Cannot, Result, Situation, SpokenRequest
from services.brain.store import scheduled
from services.brain.store.scheduled import ScheduledRow

SNOOZE_S = 9 * 60
_LONGEST_SNOOZE_S = 24 * 60 * 60


class _RingingAction(Action):
    ids: Ids = ()  # by default, those that ring on this device, or else all that are due
    due: SkipJsonSchema[float | None] = None  # so a delayed card action can't stop a later ring

    def entries(self, situation: Situation) -> list[ScheduledRow]:
        zone, entries = situation.config.home.zone, scheduled.read(situation.db)
        if self.due is not None:
            return [one for one in entries if one.id in self.ids and one.due(zone) == self.due]
        wanted = self.ids or situation.context.ringing
        return [one for one in due_entries(situation) if not wanted or one.id in wanted]


class StopRinging(_RingingAction):
    """Stops what is ringing."""

    verb = "stop"

    async def run(self, situation: Situation) -> Result:
        now, zone = situation.now.timestamp(), situation.config.home.zone
        for entry in self.entries(situation):
            scheduled.dismiss(situation.db, entry, now, zone)
        return Result("Okay.")


class Snooze(_RingingAction):
    """Snooze what is ringing."""

    verb = "snooze"
    seconds: BoundedInt = SNOOZE_S

    async def run(self, situation: Situation) -> Result:
        if not 0 < self.seconds <= _LONGEST_SNOOZE_S:
            raise Cannot("I can snooze for anything from a second to a day.")
        if not (entries := self.entries(situation)):
            raise Cannot("There's nothing to snooze.")
        for entry in entries:
            again = situation.now.timestamp() + self.seconds
            scheduled.save(situation.db, replace(entry, instant=again, told=None))
        return Result(f"Snoozing for {duration_words(self.seconds)}.")


def due_entries(situation: Situation) -> list[ScheduledRow]:
    now, zone = situation.now.timestamp(), situation.config.home.zone
    return [one for one in scheduled.read(situation.db) if one.is_due(now, zone)]


_IT = r"(?: (?:it|that))?"
_HUSH = sentences(
    rf"(?:(?:yes|all right|alright) )?stop(?: stop)*{_IT}(?: ringing| beeping)?(?: now)?",
    rf"(?:cancel|dismiss|silence){_IT}|(?:(?:turn|switch|shut){_IT} )?off|{STOP_WORDS}",
    r"(?:that is )?enough|ok|okay|thanks|thank you|got it|done|i am (?:up|awake)",
)
_SOUND = r"(?:(?:the|that|this|my) )?(?:alarm|timer|reminder|ringing|beeping|noise)"
_HUSH_BY_NAME = sentences(
    rf"(?:{STOP_VERBS}|(?:turn|switch|shut) off) {_SOUND}",
    rf"(?:(?:turn|switch|shut) )?{_SOUND} off",
)
_SNOOZE = sentences(
    rf"(?:hit )?snooze(?: it| that| {_SOUND})?(?: (?:for )?(?:another )?§0)?",
    r"(?:remind|tell|wake) me(?: up)? (?:again(?: later| in §0)?|later)",
)
_MORE = re.compile(r"(?:give me )?(?:\w+ more|another(?: \w+)?) (?:minute|second|hour)s?")


def hear_ringing(heard: SpokenRequest, kind: ScheduledKind) -> Action | None:
    """Recognises "stop" and "snooze", if an item of this `kind` is due."""
    request, here = heard.request, heard.situation.context.ringing
    text, lengths = extract_durations(request) if len(request) < 60 else ("", [])
    snoozes = _SNOOZE.fullmatch(text) or (lengths and _MORE.fullmatch(request))
    by_name = _HUSH_BY_NAME.fullmatch(request)
    if not (snoozes or by_name or (here and _HUSH.fullmatch(request))):
        return None
    due = due_entries(heard.situation)
    entries = [one for one in due if one.id in here]
    if not entries and (snoozes or by_name):  # from another room, or a reminder that has been said
        entries = [one for one in due if snoozes or one.kind in request or "ing" in request]
    ids = tuple(one.id or 0 for one in entries)
    is_ours = any(one.kind == kind for one in entries)
    if snoozes and (is_ours or (kind == "alarm" and not due and "snooze" in request)):
        return Snooze(ids=ids, seconds=lengths[0] if lengths else SNOOZE_S)
    return StopRinging(ids=ids) if is_ours else None
