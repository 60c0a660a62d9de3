"""The steps skill moves through a recipe or how-to that the model has written."""

import re
from typing import Literal

from common.household.activity import Steps
from common.messages.brain import Effect
from services.brain.language.grammar import first_said, sentences
from services.brain.language.wording import with_stop
from services.brain.skill import Action, BoundedInt, Cannot, Result, Situation, Skill, SpokenRequest

MAX_STEPS = 30
LONGEST_STEP = 400


class GoToStep(Action):
    """Reads one of the steps."""

    verb = "go"
    repeatable = True  # its effect names the step, so a second try lands on the same one
    to: BoundedInt | Literal["next", "back", "same", "last"]  # a number counts from 1

    async def run(self, situation: Situation) -> Result:
        if not (steps := situation.context.ongoing.steps):
            raise Cannot("There are no steps open.")
        count, at = len(steps.steps), steps.at
        if self.to == "next" and at + 1 == count:
            return _closed("That was the last step. All done!")
        if self.to == "back" and at == 0:
            raise Cannot("That's the first step.")
        places = {"next": at + 1, "back": at - 1, "same": at, "last": count - 1}
        at = self.to - 1 if isinstance(self.to, int) else places[self.to]
        if not 0 <= at < count:
            raise Cannot(f"The steps go from 1 to {count}.")
        return _at(steps, at, " That's the last step." if at + 1 == count else "")


class CloseSteps(Action):
    """Puts the steps away."""

    verb = "close"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return _closed("Okay, I've put the steps away.")


def how_to_go_on(steps: Steps) -> str:
    return f'There are {len(steps.steps)} steps. Say "next" when you\'re ready.'


def _at(steps: Steps, at: int, more: str) -> Result:
    effect = Effect(kind="steps", steps=steps.model_copy(update={"at": at}))
    return Result(f"Step {at + 1}. {with_stop(steps.steps[at])}{more}", effects=(effect,), note={})


def _closed(said: str) -> Result:
    return Result(said, effects=(Effect(kind="steps"),))


_TO = r"(?:(?:go|skip|move|jump)(?: on| back)?(?: to)? |what (?:is|was) |read |repeat )?(?:the )?"
_MOVES: dict[Action, re.Pattern[str]] = {
    GoToStep(to="next"): sentences(
        rf"(?:done |ready )?{_TO}next(?: step| 1)?|what (?:comes |do i do )?(?:next|now)",
        r"go on|continue|keep going|then what|i am ready|done|i did that",
    ),
    GoToStep(to="back"): sentences(
        rf"(?:go )?back(?: a step| 1(?: step)?)?|{_TO}(?:previous(?: step| 1)?|step before)"
    ),
    GoToStep(to="same"): sentences(
        r"repeat(?: (?:(?:the|that|this) )?step)?|again|(?:what|which) step (?:am i|are we) on",
        r"where (?:was i|were we)",
    ),
    GoToStep(to=1): sentences(rf"{_TO}(?:1st step|beginning)"),
    GoToStep(to="last"): sentences(rf"{_TO}(?:last|final) step"),
    CloseSteps(): sentences(
        r"(?:close|stop|cancel|end|hide|put away) (?:the |this |these )?(?:recipe|steps)",
        r"i am (?:done|finished)|all done",
    ),
}
_NUMBERED = re.compile(rf"{_TO}(?:step (?:number )?(\d{{1,3}})|(\d{{1,3}})(?:st|nd|rd|th) step)")


def hear(heard: SpokenRequest) -> Action | None:
    situation, request = heard.situation, heard.request
    if not situation.context.ongoing.steps:
        return None
    if situation.subject in ("bible", "media", "chance") and "step" not in request:
        return None  # "next" and "again" belong to what was last spoken of
    if found := _NUMBERED.fullmatch(request):
        return GoToStep(to=int(found[1] or found[2]))
    return first_said(_MOVES, request)


SKILL = Skill("steps", ability="go through a recipe", hear=hear, touches=(GoToStep, CloseSteps))
