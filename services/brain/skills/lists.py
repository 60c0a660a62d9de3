"""The list skill keeps the shopping list, the to-do list, and any other named list."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from common.cards import ListCard
from common.protocol import MAX_QUESTION
from services.brain.asking import NO, YES, Ids, PendingQuestion, ask, waiting
from services.brain.knowledge.groceries import are_goods, split_items
from services.brain.language.common_phrases import CORRECTION_PREFIX
from services.brain.language.list_requests import ListRequest, list_name, read_list_request
from services.brain.language.stems import stems
from services.brain.language.wording import counted, listed, sentence
from services.brain.skill import Action, Cannot, Result, Situation, Skill, SpokenRequest
from services.brain.store import items
from services.brain.store.items import ListChange, ListRow, State

MAX_ITEMS = 20_000
MAX_LISTS = 100
LONGEST_ITEM = 200
LONGEST_NAME = 60
MAX_READ = 25

_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # and what would drive a terminal

Things = Annotated[
    tuple[Annotated[str, Field(max_length=MAX_QUESTION)], ...], Field(max_length=500)
]


class _ListAction(Action):
    list: Annotated[str, Field(max_length=MAX_QUESTION, description="As in: shopping, to-do")] = ""

    def name(self, situation: Situation) -> str:
        """Returns the list that was named, or else the one just spoken of, or else shopping."""
        note = situation.note if situation.subject == "list" else {}
        last = note.get("args", note).get("list")  # a pending question keeps it in its args
        name = list_name(self.list) or last or "shopping"
        return _existing(name, situation) or name


class AddItems(_ListAction):
    """Add things to a list."""

    verb = "add"
    items: Things = ()

    async def run(self, situation: Situation) -> Result:
        name = self.name(situation)
        if not any(map(str.strip, self.items)):
            raise ask(f"What should I put on the {name} list?", "items", self, situation)
        new = [one for one in self.items if not items.same_as(situation.db, name, one)]
        result = _result(name, _add(self.items, name, ListChange(situation.db), situation))
        return replace(result, note={"list": name, "added": new})


class _Mark(_ListAction):
    items: Things = ()
    ids: Ids = ()
    state: ClassVar[State]
    done: ClassVar[str]

    async def run(self, situation: Situation) -> Result:
        return self.mark(ListChange(situation.db), situation)

    def mark(self, change: ListChange, situation: Situation) -> Result:
        rows = [row for number in self.ids for row in items.by_id(situation.db, number)]
        rows += [self._find(thing, situation) for thing in self.items]
        if not rows and self.ids:
            raise Cannot("That isn't on the list any more.")
        if not rows:
            raise ask("Which thing?", "items", self, situation)
        change.set_state(rows, self.state)
        return _result(rows[0].list, self.done.format(_some(rows), f"the {rows[0].list} list"))

    def _find(self, thing: str, situation: Situation) -> ListRow:
        db, name = situation.db, self.name(situation)
        names = [name] if self.list else list(dict.fromkeys([name, *items.counts(db)]))
        searches = (
            find(db, one, thing) for find in (items.same_as, items.containing) for one in names
        )
        if not (rows := next(filter(None, searches), [])):
            raise Cannot(f"I can't find {thing[:LONGEST_ITEM]} on the {name} list.")
        if len(rows) > 1:
            options = " or ".join(row.text for row in rows[:4])
            others = tuple(one for one in dict.fromkeys(self.items) if one != thing)
            rest = self.model_copy(update={"items": others})
            raise ask(f"Which one: {options}?", f"which {thing}", rest, situation)
        return rows[0]


class RemoveItems(_Mark):
    """Take things off a list."""

    verb = "remove"
    state = "removed"
    done = "Took {} off {}."
    instead: SkipJsonSchema[Things] = ()

    async def run(self, situation: Situation) -> Result:
        change, name = ListChange(situation.db), self.name(situation)
        removed = self.mark(change, situation)
        if not self.instead:
            return removed
        return _result(name, f"{removed.say} {_add(self.instead, name, change, situation)}")


class TickItems(_Mark):
    """Tick things off a list, as bought or done."""

    verb = "tick"
    state = "ticked"
    done = "Ticked off {}."


class UntickItems(_Mark):
    """Puts ticked items back on their list."""

    verb = "untick"
    state = "open"
    done = "Put {} back on {}."


class ReadList(_ListAction):
    """Read a list."""

    verb = "read"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        name = self.name(situation)
        if not (rows := items.on_list(situation.db, name, "open", MAX_READ)):
            return _result(name, f"There's nothing on the {name} list.")
        count = items.count_open(situation.db, name)
        more = [f"{count - len(rows):,} more"] if count > len(rows) else []
        things = listed([*(row.text for row in rows), *more])
        return _result(name, f"The {name} list has {counted(count, 'thing')}: {things}.")


class HasItem(_ListAction):
    """Says whether an item is on a list."""

    verb = "has"
    repeatable = True
    item: str

    async def run(self, situation: Situation) -> Result:
        name = self.name(situation)
        found = items.containing(situation.db, name, self.item)
        if rows := [row for row in found if row.state == "open"]:
            return _result(name, f"Yes, the {name} list has {_some(rows)}.")
        return _result(name, f"No, I can't find {self.item[:LONGEST_ITEM]} on the {name} list.")


class NameLists(Action):
    """Says which lists there are."""

    verb = "names"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        if not (names := list(items.counts(situation.db))):
            return Result("You don't have any lists.")
        return Result(f"You have {counted(len(names), 'list')}: {listed(names)}.")


class ClearList(_ListAction):
    """Empty a list. It asks first."""

    verb = "clear"
    confirmed: SkipJsonSchema[bool | None] = None
    only_ticked: SkipJsonSchema[bool] = False

    async def run(self, situation: Situation) -> Result:
        name, db = self.name(situation), situation.db
        if self.confirmed is False:
            return _result(name, "Okay, I've left it as it is.")
        rows = items.on_list(db, name, "ticked")
        rows += [] if self.only_ticked else items.on_list(db, name, "open")
        if not rows:
            raise Cannot(f"There's nothing {'ticked ' * self.only_ticked}on the {name} list.")
        if not (self.confirmed or self.only_ticked):
            question = f"The {name} list has {counted(len(rows), 'thing')}. Shall I clear it?"
            raise ask(question, "confirmed", self.model_copy(update={"list": name}), situation)
        ListChange(db).set_state(rows, "removed")
        return _result(name, f"Cleared {counted(len(rows), 'thing')} from the {name} list.")


class Undo(Action):
    """Undo the last change to a list."""

    verb = "undo"

    async def run(self, situation: Situation) -> Result:
        if not (undone := items.undo(situation.db)):
            raise Cannot("There's no change to the lists to undo.")
        name, done = undone[0][0].list, defaultdict[str, list[ListRow]](list)
        for row, was in undone:
            is_back = was == "removed" or row.state == "open"
            verb = "put back" if is_back else "ticked" if row.state == "ticked" else "took off"
            done[verb].append(row)
        parts = [f"{verb} {_some(rows)}" for verb, rows in done.items()]
        return _result(name, f"On the {name} list, I {listed(parts)}.")


def _add(things: Sequence[str], name: str, change: ListChange, situation: Situation) -> str:
    db = situation.db
    added: list[str] = []
    there: list[str] = []
    texts = list(filter(None, (_SPACES.sub(" ", thing).strip() for thing in things)))
    counts = items.counts(db)
    if len(name) > LONGEST_NAME or any(len(text) > LONGEST_ITEM for text in texts):
        raise Cannot("That's too long for a list. Please say it in fewer words.")
    if name not in counts and len(counts) >= MAX_LISTS:
        raise Cannot(f"You have {MAX_LISTS} lists, which is all that I can keep.")
    if sum(counts.values()) + len(texts) > MAX_ITEMS:
        raise Cannot(f"The lists are full, at {MAX_ITEMS:,} things. Please clear one.")
    for text in texts:
        same = items.same_as(db, name, text)
        (there if same and same[0].state == "open" else added).append(text)
        if same:
            change.set_state(same, "open")
        else:
            change.add(name, text)
    said = [f"Added {_few(added)} to the {name} list."] if added else []
    where = "it" if added else f"the {name} list"
    return " ".join([*said, *([sentence(f"{where} already has {_few(there)}")] if there else [])])


def _few(texts: Sequence[str]) -> str:
    return listed(texts) if len(texts) <= MAX_READ // 2 else counted(len(texts), "thing")


def _some(rows: Sequence[ListRow]) -> str:
    return _few([row.text for row in rows])


def _result(name: str, said: str) -> Result:
    return Result(said, note={"list": name}, card=ListCard(name=name))


def _existing(name: str, situation: Situation) -> str | None:
    if name in items.FIRST_LISTS:
        return name
    return next((one for one in items.counts(situation.db) if stems(one) == stems(name)), None)


_MARKS: tuple[type[_Mark], ...] = (RemoveItems, TickItems, UntickItems)
# These verbs are ours only if the item is on a list.
_IF_LISTED: dict[str, type[_Mark]] = {"bought": TickItems, "unwanted": RemoveItems}
_UNDO = re.compile(r"(?:no )?(?:undo(?: that| it| the last (?:1|change))?|put (?:it|them) back)")
_NO_THING = re.compile(
    r"(?:what|how|why|where|who|when|which|is|are|do|does|set|play|tell|no|nothing|never ?mind"
    r"|stop|cancel|start)\b"
)
_ALSO = re.compile(
    r"(?i)(?:(?:also|plus|and|maybe|put|don't forget(?: the)?),? )*"
    r"(.+?)(?: on)?(?:,? (?:too|as well))?"
)
_MEANT = re.compile(
    r"(?i)(?:(?:no|oops|wait|sorry|actually),? )*(?:I meant?|make (?:it|that)) (.+)"
)
_NOT_THAT = re.compile(
    rf"{CORRECTION_PREFIX}(?:take (?:it|that) off|(?:remove|delete|scratch|cancel) (?:it|that))"
)
_NOT_NEEDED = re.compile(
    rf"{CORRECTION_PREFIX}(?:we|i) (?:do not need|already have|have already got) (?:the |any )?(.+)"
)
_SO_FAR = re.compile(
    r"what (?:else )?(?:(?:have (?:i|we) got|do (?:i|we) have) so far|do we need"
    r"|is on (?:it|there)(?: so far| now)?)"
    r"|read (?:it|that)(?: back| out)?(?: to me)?"
)


def hear(heard: SpokenRequest) -> Action | None:
    situation = heard.situation
    # After some other answer, it is not the lists that are meant.
    if _UNDO.fullmatch(heard.request) and (
        heard.note or (not situation.last_answer and items.last_change(situation.db))
    ):
        return Undo()
    asked = read_list_request(heard.words, lambda name: bool(_existing(name, situation)))
    if asked and (mark := _IF_LISTED.get(asked.verb)):
        is_ours = _is_listed(asked.things, situation)
        return mark(items=tuple(split_items(asked.things))) if is_ours else None
    if asked:
        # With no list named, "remove stains" is ours only in a house that has lists.
        action, is_named = _action(asked), "list" in heard.request
        is_ours = is_named or not isinstance(action, _Mark) or bool(items.counts(situation.db))
        return action if is_ours else None
    if _UNDO.match(heard.request) and "list" in heard.request:
        return Undo()
    earlier = waiting(heard, (AddItems, ClearList, *_MARKS))
    return earlier and _answer(earlier, heard)


def last_resort(heard: SpokenRequest) -> Action | None:
    """Matches a follow-up about the list that was just spoken of, such as "and bread"."""
    if "list" not in heard.note:
        return None
    name, added = heard.note["list"], heard.note.get("added")
    if _SO_FAR.fullmatch(heard.request):
        return ReadList()
    if found := _NOT_NEEDED.fullmatch(heard.request):
        things = split_items(found[1]) or [""]
        if items.same_as(heard.situation.db, name, things[0]):
            return RemoveItems(list=name, items=tuple(things))
    if added is None:  # after a removal, "and bread" adds nothing
        return None
    if len(added) == 1 and _NOT_THAT.fullmatch(heard.request):
        return RemoveItems(list=name, items=added)
    if meant := _MEANT.fullmatch(heard.words):
        if len(added) == 1 and are_goods(meant[1]):
            return RemoveItems(list=name, items=added, instead=tuple(split_items(meant[1])))
        return None
    also = _ALSO.fullmatch(heard.words)
    goes_on = re.search(r"(?i)\b(?:and|also|plus|too|as well|forget)\b", heard.situation.question)
    if also and goes_on and are_goods(also[1]):
        return AddItems(items=tuple(split_items(also[1])))
    return None


def _action(asked: ListRequest) -> Action:
    are_tasks = bool(re.search(r"to-do|chore|task|job", asked.name))
    things = tuple(split_items(asked.things, are_tasks=are_tasks))
    instead = tuple(split_items(asked.instead, are_tasks=are_tasks))
    if asked.verb == "add":
        is_unsaid = re.fullmatch(r"(?i)it|that|this|something|an item|things?", asked.things)
        return AddItems(list=asked.name, items=() if is_unsaid else things)
    if asked.verb == "remove":
        return RemoveItems(list=asked.name, items=things, instead=instead)
    if asked.verb in ("tick", "untick"):
        return (TickItems if asked.verb == "tick" else UntickItems)(list=asked.name, items=things)
    if asked.verb in ("clear", "sweep"):
        return ClearList(list=asked.name, only_ticked=asked.verb == "sweep")
    if asked.verb == "has":
        return HasItem(list=asked.name, item=asked.things)
    return NameLists() if asked.verb == "names" else ReadList(list=asked.name)


def _is_listed(things: str, situation: Situation) -> bool:
    db, first = situation.db, split_items(things)[:1]
    return any(items.containing(db, name, one) for name in items.counts(db) for one in first)


def _answer(asked: PendingQuestion, heard: SpokenRequest) -> Action | None:
    if asked.slot == "confirmed":
        says_yes = bool(YES.fullmatch(heard.request))
        return asked.filled(confirmed=says_yes) if says_yes or NO.fullmatch(heard.request) else None
    if not heard.request or _NO_THING.match(heard.request):
        return None
    if asked.slot == "items":
        return asked.filled(items=split_items(heard.words))
    # "The oat one", after "Which one: oat milk or whole milk?"
    thing, which = asked.slot.removeprefix("which "), heard.request.removesuffix(" 1")
    meant = which if set(stems(thing)) <= set(stems(which)) else f"{which} {thing}"
    is_ours = _is_listed(meant, heard.situation)
    return asked.filled(items=[*asked.action.items, meant]) if is_ours else None


SKILL = Skill(
    "list",
    tools=(AddItems, RemoveItems, ReadList, TickItems, ClearList, Undo),
    ability="keep lists",
    hear=hear,
    last_resort=last_resort,
    touches=(AddItems, RemoveItems, TickItems, UntickItems, ClearList, Undo),
    joins=True,
)
