"""The alarm skill sets, lists, moves and cancels alarms, which may repeat."""

import re
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from services.brain.asking import ask, waiting
from services.brain.language.durations import extract_durations
from services.brain.language.grammar import ASKING, WONDERING, sentences, unwrap, words
from services.brain.language.times import find_whens, read_when
from services.brain.language.wording import listed
from services.brain.scheduling import wall_clock
from services.brain.scheduling.ringing import Snooze, StopRinging
from services.brain.scheduling.selection import result_about
from services.brain.scheduling.wall_clock import WhenWords
from services.brain.skill import Action, Result, Situation, Skill, SpokenRequest

_LONGEST_REQUEST = 40  # words
_LONGEST_NAME = 60


class SetAlarm(Action):
    """Set an alarm."""

    verb = "set"
    when: WhenWords = ""
    name: Annotated[str, Field(max_length=_LONGEST_NAME)] = ""
    others: SkipJsonSchema[tuple[WhenWords, ...]] = ()  # more times in the same request
    to_wake: SkipJsonSchema[bool] = False

    async def run(self, situation: Situation) -> Result:
        entries = []
        for phrase in (self.when, *self.others):
            if not ((when := wall_clock.checked_when(phrase, situation)) and when.has_time):
                raise ask("What time should the alarm ring?", "when", self, situation)
            entry = wall_clock.add_item("alarm", self.name, when, situation, to_wake=self.to_wake)
            entries.append(entry)
        times = listed([wall_clock.spoken_time(one, situation) for one in entries])
        return result_about(f"{'Alarms' if self.others else 'Alarm'} set for {times}.", entries)


class MoveAlarm(wall_clock.MoveItem):
    """Changes an alarm's time."""

    selector = wall_clock.ALARMS


class ListAlarms(wall_clock.ListItems):
    """Say the alarms that are set."""

    selector = wall_clock.ALARMS


class CancelAlarm(wall_clock.CancelItems):
    """Cancel an alarm."""

    selector = wall_clock.ALARMS


_VERBS = {
    "list": r"what|when|which|list|show|check|any|how many|(?:do|did) i|is (?:there|my|the)"
    r"|tell me",
    "cancel": r"cancel|stop|delete|remove|clear|dismiss|(?<!go )(?<!set )(?<!goes )off|rid|disable"
    r"|skip|do not (?:need|want|wake)",
    "set": r"set|setting|make|create|schedule|add|put|start|play|program|new",
}
_VERB = re.compile("|".join(rf"\b(?P<{verb}>{said})\b" for verb, said in _VERBS.items()))
_PICKING = words("1st 2nd 3rd second last all both")
_WORDS = (ASKING | _PICKING) | words("""
    § 2 3 add ahead alarm alarms another assist at called cancel clear clock create currently delete
    did disable dismiss goes got how list make many must my our named new next off on other play
    program put remove repeating recurring rid ring schedule scheduled set setting should skip so
    anymore sound start stop then time turn wake when with
""")
_WAKE = re.compile(
    r"\b(?:(?:wake (?:me|us)|be woken)(?: up)?"
    r"|(?:get|help) (?:me|us) (?:get |wake )?up|wake up call"
    r"|(?:(?:need|have|want|got|gotta) (?:to )?|make sure (?:that )?i )(?:am|be|get|wake) up"
    r"(?= at| by| tomorrow))\b"
)
_ALERT = re.compile(r"\b(?:alert|notify|buzz) me(?= at\b)")
_NO_ORDER = sentences(
    r"\b(?:smoke|fire|car|burglar|security|house|home|door|monoxide|false) alarm",
    WONDERING,
    r"\bdo not (?!need|want|alarm)",
)
_MOVE = re.compile(
    r"(?:change|move|reset|switch|push) (?:back )?(.*\balarm\b.*?) (?:back )?to (.+)"
)
_NO_ALARM = re.compile(r"(?i)no alarm (?:on |for )?(?:tomorrow|\w+day)$")  # not "No, alarm…"
_SHIFT = re.compile(
    r"(?:make|set|change|move|push) ((?:my|the) [^§]*alarm) "
    r"(?:(?:for |by )?(?:§0 )?(?:later|earlier)|(?:back|forward) (?:by )?§0)"
)
_INTRODUCED = r"\b(?:for|to|called|named|so)\b.* {0}\b|\b{0} (?:§ )?alarm"


def hear(heard: SpokenRequest) -> Action | None:
    if action := wall_clock.hear_follow_up(heard, MoveAlarm, CancelAlarm):
        return action
    asked = waiting(heard, (SetAlarm, MoveAlarm, CancelAlarm))
    if asked and (action := wall_clock.hear_answer(asked, heard, wall_clock.ALARMS)):
        return action
    if _NO_ALARM.match(heard.words):
        return _match(heard.request.replace("no", "cancel", 1))
    return _match(heard.request)


def _match(request: str) -> Action | None:
    text = _ALERT.sub("alarm", _WAKE.sub("alarm", request))
    if not re.search(r"\balarms?\b", text) or len(text.split()) > _LONGEST_REQUEST:
        return None
    if _NO_ORDER.search(text):
        return None
    if (moved := _MOVE.fullmatch(text)) and read_when(moved[2]):
        return MoveAlarm(which=unwrap(moved[1], {"my", "the"}), when=moved[2])
    if shifted := _SHIFT.fullmatch(extract_durations(text)[0]):
        return MoveAlarm(which=unwrap(shifted[1], {"my", "the"}), when="")  # it asks for the time
    text = re.sub(r"^how (?:do|can) i (?=set)", "", text)
    phrases, rest = find_whens(re.sub(r"\b1 (?=for |at |alarm)", "another ", text))
    name = unwrap(rest, _WORDS)
    found = _VERB.search(rest.replace(name, "") if name else rest)
    verb = "cancel" if "do not alarm" in text else found.lastgroup if found else None
    is_name = re.search(_INTRODUCED.format(re.escape(name)), rest) and len(name) <= _LONGEST_NAME
    is_clear = not name or (is_name and not re.search(r"[\d§]|another", name))
    if verb in ("list", "cancel"):
        picks = [word for word in rest.split() if word in _PICKING]
        every = ["all"] if "alarms" in rest.split() else []
        which = " ".join([*every, *picks, *phrases, name]).strip()
        only_a_ring = not which and bool(re.search(r"\b(?:stop|dismiss|off)\b", rest))
        if verb == "list":
            return ListAlarms(which=which) if is_clear else None
        return CancelAlarm(which=which, only_a_ring=only_a_ring) if is_clear else None
    if not is_clear:  # a word that is not understood may be part of the time
        return SetAlarm() if phrases or re.search(r"\d|another", name) else None
    first, *others = _each_time(phrases)
    to_wake = bool(re.search(r"\bwake\b|\bup (?:at|by|tomorrow)\b", request))
    return SetAlarm(when=first, others=tuple(others), name=name, to_wake=to_wake)


def _each_time(phrases: list[str]) -> list[str]:
    """Returns a phrase for each time. A day that is said once applies to them all."""
    timed = [one for one in phrases if (when := read_when(one)) and when.has_time]
    shared = [one for one in phrases if one not in timed]
    return [" ".join([one, *shared]) for one in timed] or [" ".join(shared)]


SKILL = Skill(
    "alarm",
    tools=(SetAlarm, ListAlarms, CancelAlarm, Snooze),
    ability="set alarms",
    hear=hear,
    touches=(SetAlarm, CancelAlarm, StopRinging, Snooze),
    joins=True,
)
