"""Works out which timer, alarm or reminder is meant, and asks if several match."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from num2words import num2words
from pydantic import Field

from common.household.board import ScheduledKind
from services.brain.asking import Ids, PendingQuestion, ask
from services.brain.language.grammar import words
from services.brain.language.normalise import normalise
from services.brain.language.stems import stems
from services.brain.scheduling.wording import MAX_NAMED
from services.brain.skill import Action, Cannot, Result, Situation, SpokenRequest
from services.brain.store import scheduled
from services.brain.store.scheduled import ScheduledRow

_LONGEST_ANSWER = 100  # characters

_EVERY = re.compile(r"\b(?:all|both|every(?! (?:day|\w+day|week|morning|night))|everything)\b")
_POSITIONS = {"oldest": 0, "1st": 0, "second": 1, "last": -1, "latest": -1, "newest": -1}
_POSITIONS |= {"2nd": 1, "3rd": 2, "4th": 3, "5th": 4}
_POSITION = re.compile(
    rf"^(?:(?:the|my) )?({'|'.join(_POSITIONS)})\b(?! (?:of )?(?:jan|feb|mar|apr|may|jun|jul|aug"
    r"|sep|oct|nov|dec))"
)
_FILLER = words("1 about alarm at called for i in is it mean meant named of on reminder that them")
_FILLER |= words("timer to")


class SelectingAction(Action):
    """The base of actions that apply to items picked by `which` or `ids`."""

    which: Annotated[str, Field(max_length=300, description="Words that pick one, or: all")] = ""
    ids: Ids = ()  # if given, only these are candidates


def result_about(text: str, entries: Sequence[ScheduledRow], **note: bool) -> Result:
    """Returns a result after which "it" refers to `entries`."""
    return Result(text, note={"ids": [one.id for one in entries], **note})


@dataclass(frozen=True)
class ItemSelector:
    """Finds the scheduled items of one kind that an action refers to."""

    kind: ScheduledKind
    describe: Callable[[ScheduledRow, Situation], str]  # a name to follow "the"
    # Returns the entries that match any time in the normalised words, and the other words.
    narrow: Callable[[list[ScheduledRow], str, Situation], tuple[list[ScheduledRow], str]]

    def all(self, situation: Situation) -> list[ScheduledRow]:
        return scheduled.read(situation.db, self.kind)

    def matching(self, action: SelectingAction, situation: Situation) -> list[ScheduledRow]:
        entries = [one for one in self.all(situation) if not action.ids or one.id in action.ids]
        which = " ".join(_EVERY.sub("", normalise(action.which)).split())
        position = _POSITION.match(which)
        entries, rest = self.narrow(entries, _POSITION.sub("", which).strip(), situation)
        if wanted := set(stems(rest)) - _FILLER:
            rooms = {room.device: room.name for room in situation.context.rooms}
            names = [(one, set(stems(one.name)) - _FILLER) for one in entries]
            with_rooms = ((one, {*name, *stems(rooms.get(one.device, ""))}) for one, name in names)
            entries = (
                [one for one, name in names if wanted == name]
                or [one for one, name in names if wanted <= name]
                or [one for one, name in with_rooms if wanted <= name]
            )
        return entries[_POSITIONS[position[1]] :][:1] if position else entries

    def require(self, action: SelectingAction, situation: Situation) -> list[ScheduledRow]:
        """Returns the matching items, or raises `Cannot` if there are none."""
        if entries := self.matching(action, situation):
            return entries
        if self.all(situation):
            raise Cannot(f"I can't find that {self.kind}.")
        raise Cannot(f"You don't have any {self.kind}s.")

    def choose(
        self,
        action: SelectingAction,
        situation: Situation,
        likely: Callable[[ScheduledRow], bool] = bool,
    ) -> list[ScheduledRow]:
        """Returns the items meant, or asks which. `likely` breaks a tie."""
        entries = self.require(action, situation)
        if _EVERY.search(normalise(action.which)):
            return entries
        entries = list(filter(likely, entries)) or entries
        if not action.which:
            entries = [one for one in entries if one.device == situation.device] or entries
        if len(entries) == 1:
            return entries
        among = action.model_copy(update={"ids": tuple(one.id for one in entries)})
        raise ask(self._question(entries, situation), "which", among, situation)

    def answer(self, asked: PendingQuestion, heard: SpokenRequest) -> Action | None:
        """Completes the action that asked "Which one?", if the reply matches a candidate."""
        if not heard.request or len(heard.request) > _LONGEST_ANSWER:
            return None
        action: SelectingAction = asked.action.model_copy(update={"which": heard.request})
        return action if self.matching(action, heard.situation) else None

    def _question(self, entries: Sequence[ScheduledRow], situation: Situation) -> str:
        if len(entries) > MAX_NAMED:
            return f"There are {len(entries)} {self.kind}s. Which one do you mean?"
        names = [self.describe(one, situation) for one in entries]
        if len(set(names)) < len(names):
            names = [f"{num2words(at, to='ordinal')} {one}" for at, one in enumerate(names, 1)]
        return f"Which one: the {', the '.join(names[:-1])} or the {names[-1]}?"
