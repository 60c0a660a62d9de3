"""Reminders, which are spoken when they come due."""

import re
from typing import Annotated

from pydantic import Field

from common.lang.en.durations import duration_words
from common.protocol import MAX_QUESTION
from services.brain.asking import NO, ask, waiting
from services.brain.choosing import Chooser, about
from services.brain.language.deadline_words import to_the_hearer
from services.brain.language.grammar import ASKING, is_made_of, sentences, words
from services.brain.language.moments import find_whens, read_when
from services.brain.language.reminder_requests import (
    MOST_WORDS,
    read_reminder_request,
    split_reminder,
    with_connector,
)
from services.brain.on_the_clock import (
    CancelChosen,
    ListAll,
    MoveChosen,
    WhenWords,
    answered_when,
    by_time,
    cancels_the_last,
    checked_when,
    corrected_when,
    said_when,
    set_on_the_clock,
)
from services.brain.ringing import Snooze, StopRinging, hear_ringing
from services.brain.skill import Action, Cannot, Result, Situation, Skill, SpokenRequest
from services.brain.store.deadlines import Entry

_EARLIEST_MORNING = 7


def _describe(entry: Entry, situation: Situation) -> str:
    subject = f" {to_the_hearer(entry.name)}" if entry.name else ""
    return f"reminder{subject} at {said_when(entry, situation)}"


_REMINDERS = Chooser("reminder", _describe, by_time)


class Set(Action):
    """Set a reminder."""

    verb = "set"
    text: Annotated[str, Field(max_length=MAX_QUESTION, description="As in: to call Sam")] = ""
    when: WhenWords = ""

    async def run(self, situation: Situation) -> Result:
        if len(self.text.split()) > MOST_WORDS:
            raise Cannot(f"That's too long for a reminder. Keep it to {MOST_WORDS} words.")
        text = with_connector(self.text)
        when = checked_when(self.when, situation)
        if not (text or (when and when.has_time)):
            raise ask("What should I remind you about?", "text", self, situation)
        if not (when and when.has_time):
            question = "At what time?" if when else "When should I remind you?"
            raise ask(question, "when", self, situation)
        entry = set_on_the_clock("reminder", text, when, _EARLIEST_MORNING, situation)
        then = (
            f"in {duration_words(when.ahead)}"
            if when.ahead
            else f"at {said_when(entry, situation)}"
        )
        return about(f"I'll remind you {then} {to_the_hearer(text)}".strip() + ".", [entry])


class Move(MoveChosen):
    chooser = _REMINDERS
    earliest_morning = _EARLIEST_MORNING


class List(ListAll):
    """Say the reminders that are set."""

    chooser = _REMINDERS


class Cancel(CancelChosen):
    """Cancel a reminder."""

    chooser = _REMINDERS


_CANCEL = re.compile(
    r"(?:i (?:want|need|would like) (?:you )?to )?"
    r"(?:(?:cancel|delete|remove|clear|stop|skip|get rid of|turn off) (.*?) ?\breminder(s?)\b"
    r"|stop reminding me|do not remind me)(.*)"
)
_MOVE = re.compile(r"(?:change|move) (?:my|the) (.*?)\breminder\b(.*?) to (\d.*|noon|tomorrow.*)")
_LISTING = ASKING | words("""
    § added all aloud at coming contents currently did everything got how items list loud many my
    our next of on over put reminder reminders set things through today upcoming when
""")
_LISTS = sentences(r"\breminders\b|\breminder list\b|\b(?:my|next) reminder\b")
_NEW_SUBJECT = sentences(
    r"(?:what|how|why|where|who|when|which|is|are|do|does|cancel|stop|never ?mind|set|play)\b.*"
)


def hear(heard: SpokenRequest) -> Action | None:
    request = heard.request
    if action := hear_ringing(heard, "reminder"):
        return action
    if cancels_the_last(heard):
        return Cancel(ids=heard.note["ids"])
    if when := corrected_when(heard, _REMINDERS):
        return Move(ids=heard.note["ids"], when=when)
    if "remind" in request and (action := _about_those_set(request)):
        return action
    if found := read_reminder_request(heard.words):
        return Set(text=found[0], when=found[1])
    return _answer(heard)


def _about_those_set(request: str) -> Action | None:
    if len(request.split()) > MOST_WORDS // 2:
        return None
    if found := _CANCEL.fullmatch(request):
        return Cancel(which=f"{'all' if found[2] else ''} {found[1] or ''}{found[3]}".strip())
    if (moved := _MOVE.fullmatch(request)) and read_when(moved[3]):
        return Move(which=f"{moved[1]}{moved[2]}".strip(), when=moved[3])
    if not _LISTS.search(request) or re.match(r"(?:set|put|added)\b", request):
        return None
    phrases, rest = find_whens(request)
    return List(which=" ".join(phrases)) if is_made_of(rest, _LISTING) else None


def _answer(heard: SpokenRequest) -> Action | None:
    if not (asked := waiting(heard, (Set, Move, Cancel))):
        return None
    if asked.slot != "text":
        return (answered_when if asked.slot == "when" else _REMINDERS.answer)(asked, heard)
    if _NEW_SUBJECT.fullmatch(heard.request) or NO.fullmatch(heard.request):
        return None
    text, when = split_reminder(heard.words.split(), asked.action.when)
    return asked.filled(text=text, when=when)


SKILL = Skill(
    "reminder",
    tools=(Set, List, Cancel),
    ability="give reminders",
    hear=hear,
    touches=(Set, Cancel, StopRinging, Snooze),
)
