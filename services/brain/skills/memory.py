"""The memory skill stores facts when asked to, and says them back word for word."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from common.household.board import Memory
from common.protocol import MAX_QUESTION
from services.brain.asking import Id, Ids
from services.brain.knowledge import recall
from services.brain.language.common_phrases import NEVER_MIND
from services.brain.language.grammar import sentences
from services.brain.language.stems import stems
from services.brain.skill import Action, Cannot, Result, Situation, Skill, SpokenRequest
from services.brain.store import memories

MAX_MEMORIES = 20_000
LONGEST = 500  # characters

_JUST_NOW_S = 10 * 60
_NOTHING = "I don't have anything saved about that."
_NOTHING_AT_ALL = "I haven't been asked to remember anything."

Words = Annotated[str, Field(max_length=MAX_QUESTION)]


class Remember(Action):
    """Store a fact about the family."""

    verb = "remember"
    asks_first = "always"
    fact: Words

    async def run(self, situation: Situation) -> Result:
        fact = " ".join(self.fact.split())
        if not memories.index_words(fact):
            raise Cannot('To have me keep something, say "remember that", and then what it is.')
        if len(fact) > LONGEST:
            raise Cannot("That's too long to remember. Please say it in fewer words.")
        if memories.count(situation.db) >= MAX_MEMORIES:
            raise Cannot(f"My memory is full, at {MAX_MEMORIES:,} things.")
        number = memories.add(situation.db, fact, situation.now.timestamp())
        note = {"ids": [number], "is_new": True}
        return Result(f"Okay, I'll remember: {_stopped(fact)}", note=note)


class Recall(Action):
    """Look up what the family asked you to remember."""

    verb = "recall"
    repeatable = True
    question: Words = ""

    async def run(self, situation: Situation) -> Result:
        db = situation.db
        if not self.question:
            found = memories.newest(db, recall.MAX_SAID)
        elif "about" in self.question.split():
            found = recall.matching(db, self.question)
        else:
            found = recall.answering(db, self.question)
        if not found:
            return Result(_NOTHING if self.question else _NOTHING_AT_ALL)
        said = found[: recall.MAX_SAID]
        facts = " Also: ".join(_stopped(one.text) for one in said)
        return Result(f"You told me: {facts}", note={"ids": [one.id for one in said]})


class Forget(Action):
    """Forget a stored fact."""

    verb = "forget"
    asks_first = "always"
    about: Words = ""
    ids: Ids = ()

    async def run(self, situation: Situation) -> Result:
        if re.fullmatch(r"(?:it )?all|everything.*", self.about):
            raise Cannot("A grown-up can erase everything, on the owner's page.")
        if not (found := self._meant(situation)):
            raise Cannot(_NOTHING)
        if len(found) > 1 and len({recall.subject_of(one) for one in found}) > 1:
            raise Cannot('More than one thing fits. Say "forget", and more of its words.')
        # Older facts on the subject go too, or they would become the answer again.
        for memory in found:
            memories.erase(situation.db, memory.id)
        return Result("Okay, I've forgotten that.")

    def _meant(self, situation: Situation) -> Sequence[Memory]:
        if self.ids:
            return [one for number in self.ids for one in memories.by_id(situation.db, number)]
        if self.about:
            return recall.matching(situation.db, self.about)
        latest = memories.newest(situation.db, 1)
        return [one for one in latest if situation.now.timestamp() - one.created < _JUST_NOW_S]


class Erase(Action):
    """Erases one stored fact, or all of them, from the owner's page."""

    verb = "erase"
    id: Id | None  # None for all

    async def run(self, situation: Situation) -> Result:
        memories.erase(situation.db, self.id)
        return Result("Erased.")


def _stopped(text: str) -> str:
    return text if text[-1] in ".!?" else f"{text}."


_REMEMBER = re.compile(
    r"(?i)(?:I(?: want| need|'d like| would like) you to )?"
    r"(?:(?:remember|memori[sz]e|don'?t forget|do not forget|keep in mind)"
    r"(?: this| for me)?[,:]?(?: that)?|(?:make a )?note[,:]? that)[,:]? "
    r"(?!(?:to|when|what|where|how|who|why|if|me)\b)(\S+ \S.*)"
)
_SAID_FIRST = re.compile(r"(?i)((?:\S+ ){1,5}(?:is|are) .+)[,.] (?:please )?remember that")
_A_STATEMENT = re.compile(r"(?i):|'s (?:in|on|at|under)\b|.\b(?:that|I|we)\b")
_ASKED_OF_MEMORY = sentences(
    r"what (?:did|have) (?:i|we) (?:tell|told|say|said|ask|asked)(?: you)?(?: to remember)?"
    r" (about .+)",
    r"what do you remember (about .+)",
    r"do you remember ((?:where|what|when|who) (?:i|we|my|our|the)\b.+|(?:my|our) .+)",
    r"(where (?:did|do|have) (?:i|we) (?:put|leave|left|hide|keep|park)\b.*)",
    r"what (?:do you remember|(?:did|have) (?:i|we) (?:ask|tell|asked|told) you to remember)()",
)
_FORGET = re.compile(
    r"(?:forget|(?:delete|erase) (?:the|my|that) (?:memory|note))"
    r"(?: (?:that|it|this)$|(?: that| about| what i (?:said|told you) about)? (.+)|$)"
)
_QUESTION = re.compile(
    r"(?:(?:do you (?:know|remember)|tell me|remind me(?: of)?) )?"
    r"(?:where|what|when|who|which|how (?:much|many|old))\b(?! (?:is|are) an? )"
    r"|(?:is|are|does|do|did) (?!an? |you )"
)
_OURS = re.compile(r"\b(?:my|our|i|we)\b|^where (?:is|are) the\b")
# A model that is asked about these has nothing to go on, and would invent an answer.
_ONLY_WE_KNOW = sentences(
    r"where (?:is|are) (?:the|my|our) (?:\w+ ){0,2}(?:keys?|glasses|remote|wallet|purse|passports?"
    r"|charger|scissors|torch|flashlight|batteries|umbrella|shoes|coat|backpack|presents?|car)",
    r"what is (?:the|my|our) (?:\w+ ){0,3}(?:password|passcode)",
    r"what is (?:the|my|our) (?:door|gate|garage|alarm|locker|lock|safe) (?:code|combination)",
)


def hear(heard: SpokenRequest) -> Action | None:
    if (first := _SAID_FIRST.fullmatch(heard.words)) and "?" not in heard.situation.question:
        return Remember(fact=first[1])
    found = _REMEMBER.fullmatch(heard.words)
    # "Can you remember the way to Leeds?" tells it nothing.
    if found and (_A_STATEMENT.search(heard.words) or recall.VERB.search(found[1])):
        return Remember(fact=found[1])
    if found := _ASKED_OF_MEMORY.fullmatch(heard.request):
        return Recall(question=found[found.lastindex or 1])
    if re.fullmatch(NEVER_MIND, heard.request):  # it must not erase what was only asked about
        takes_it_back = "forget" in heard.request and heard.note.get("is_new")
        return Forget(ids=heard.note["ids"]) if takes_it_back else None
    if not (found := _FORGET.fullmatch(heard.request)):
        return None
    if found[1]:
        is_ours = "everything" in found[1] or recall.matching(heard.situation.db, found[1])
        is_of_a_fact = re.search(r"key|where|about", found[0])
        return Forget(about=found[1]) if is_ours or is_of_a_fact else None
    # After some other answer, it means "never mind".
    if heard.note.get("ids"):
        return Forget(ids=heard.note["ids"])
    return Forget() if heard.request == "forget that" and not heard.situation.last_answer else None


def last_resort(heard: SpokenRequest) -> Action | None:
    request = heard.request
    if not _QUESTION.match(request):
        return None
    found, keys = recall.matching(heard.situation.db, request), recall.key_words(request)
    if len(keys) == 1 and not _OURS.search(request):
        # "Where is France?" is not answered by "Gran lives in France".
        found = [one for one in found if stems(keys[0]) == stems(recall.subject_of(one))]
    return Recall(question=request) if found or _ONLY_WE_KNOW.fullmatch(request) else None


SKILL = Skill(
    "memory",
    tools=(Recall, Remember, Forget),
    ability="remember things",
    hear=hear,
    last_resort=last_resort,
    owner_actions=(Erase,),
)
