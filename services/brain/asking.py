"""Lets a skill ask a question, such as "Which timer?", and resume its action with the answer."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from common.lang.en.words import STOP_WORDS
from services.brain.language.common_phrases import NEVER_MIND, PARDON
from services.brain.language.grammar import sentences
from services.brain.skill import Action, Cannot, Result, Situation, SpokenRequest

ANSWER_WITHIN_S = 120

Id = Annotated[int, Field(ge=0, lt=2**53)]
# Filled in by a card action or an answer. It is hidden from the model.
Ids = SkipJsonSchema[Annotated[tuple[Id, ...], Field(max_length=1000)]]

YES = sentences(
    r"(?:(?:yes|yeah|yep|yup|sure|ok|okay|please|do it|go ahead|i am sure|clear it) ?)+"
)
NO = sentences(r"(?:no|nope|nah)\b(?: no| do not| keep it| leave it| wait)*|do not|keep it")
_NO_ANSWER = sentences(STOP_WORDS, NEVER_MIND, PARDON)


class Decline(Action):
    """Acknowledges a "no" to a question, and does nothing."""

    verb = "decline"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Okay, I won't.", ends_subject=True)


class PendingQuestion(NamedTuple):
    """A question that a skill has asked, with the action that waits for its answer."""

    slot: str  # the argument that was asked for
    action: Any  # an instance of one of the asking skill's actions

    def filled(self, **args: object) -> Action:
        kind: type[Action] = type(self.action)
        return kind.model_validate(self.action.model_dump() | args)


def ask(question: str, slot: str, action: Action, situation: Situation) -> Cannot:
    note = {"slot": slot, "verb": action.verb, "args": action.model_dump(mode="json")}
    error = Cannot(question)
    error.note = note | {"at": situation.now.timestamp()}
    return error


def waiting(heard: SpokenRequest, actions: Sequence[type[Action]]) -> PendingQuestion | None:
    note = heard.note
    if "slot" not in note or heard.situation.now.timestamp() - note["at"] > ANSWER_WITHIN_S:
        return None
    if _NO_ANSWER.fullmatch(heard.request):
        return None
    kind = next(action for action in actions if action.verb == note["verb"])
    return PendingQuestion(note["slot"], kind.model_validate(note["args"]))
