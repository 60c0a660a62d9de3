"""The reminder skill sets, lists, moves and cancels spoken reminders."""

import re
from typing import Annotated

from pydantic import Field

from common.lang.en.durations import duration_words
from common.protocol import MAX_QUESTION
from services.brain.asking import NO, ask, waiting
from services.brain.language import reminder_requests
from services.brain.language.grammar import ASKING, is_made_of, sentences, words
from services.brain.language.reminder_requests import MAX_WORDS
from services.brain.language.times import find_whens, read_when
from services.brain.language.wording import in_second_person
from services.brain.scheduling import wall_clock
from services.brain.scheduling.ringing import Snooze, StopRinging
from services.brain.scheduling.selection import result_about
from services.brain.scheduling.wall_clock import WhenWords
from services.brain.skill import Action, Cannot, Result, Situation, Skill, SpokenRequest


class SetReminder(Action):
    """Set a reminder."""

    verb = "set"
    text: Annotated[str, Field(max_length=MAX_QUESTION, description="As in: to call Sam")] = ""
    when: WhenWords = ""

    async def run(self, situation: Situation) -> Result:
        if len(self.text.split()) > MAX_WORDS:
            raise Cannot(f"That's too long for a reminder. Keep it to {MAX_WORDS} words.")
        text = reminder_requests.with_connector(self.text)
        when = wall_clock.checked_when(self.when, situation)
        if not (text or (when and when.has_time)):
            raise ask("What should I remind you about?", "text", self, situation)
        if not (when and when.has_time):
            question = "At what time?" if when else "When should I remind you?"
            raise ask(question, "when", self, situation)
        entry = wall_clock.add_item("reminder", text, when, situation)
        at = wall_clock.spoken_time(entry, situation)
        then = f"in {duration_words(when.ahead)}" if when.ahead else f"at {at}"
        said = f"I'll remind you {then} {in_second_person(text)}".strip()
        return result_about(f"{said}.", [entry])


class MoveReminder(wall_clock.MoveItem):
    """Changes a reminder's time."""

    selector = wall_clock.REMINDERS


class ListReminders(wall_clock.ListItems):
    """Say the reminders that are set."""

    selector = wall_clock.REMINDERS


class CancelReminder(wall_clock.CancelItems):
    """Cancel a reminder."""

    selector = wall_clock.REMINDERS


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
    if action := wall_clock.hear_follow_up(heard, MoveReminder, CancelReminder):
        return action
    if "remind" in heard.request and (action := _about_those_set(heard.request)):
        return action
    if found := reminder_requests.read_reminder_request(heard.words):
        return SetReminder(text=found[0], when=found[1])
    return _answer(heard)


def _about_those_set(request: str) -> Action | None:
    if len(request.split()) > MAX_WORDS // 2:
        return None
    if found := _CANCEL.fullmatch(request):
        every = "all" if found[2] else ""
        return CancelReminder(which=f"{every} {found[1] or ''}{found[3]}".strip())
    if (moved := _MOVE.fullmatch(request)) and read_when(moved[3]):
        return MoveReminder(which=f"{moved[1]}{moved[2]}".strip(), when=moved[3])
    if not _LISTS.search(request) or re.match(r"(?:set|put|added)\b", request):
        return None
    phrases, rest = find_whens(request)
    return ListReminders(which=" ".join(phrases)) if is_made_of(rest, _LISTING) else None


def _answer(heard: SpokenRequest) -> Action | None:
    if not (asked := waiting(heard, (SetReminder, MoveReminder, CancelReminder))):
        return None
    if asked.slot != "text":
        return wall_clock.hear_answer(asked, heard, wall_clock.REMINDERS)
    if _NEW_SUBJECT.fullmatch(heard.request) or NO.fullmatch(heard.request):
        return None
    text, when = reminder_requests.split_reminder(heard.words.split(), asked.action.when)
    return asked.filled(text=text, when=when)


SKILL = Skill(
    "reminder",
    tools=(SetReminder, ListReminders, CancelReminder),
    ability="give reminders",
    hear=hear,
    touches=(SetReminder, CancelReminder, StopRinging, Snooze),
)
