"""Phrases about the conversation itself."""

from common.messages import Effect
from services.brain.skill import Action, Result, Situation, Skill, sentences


class StartOver(Action):
    verb = "start_over"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Okay, let's start over.", effects=(Effect(kind="forget"),))


class Stop(Action):
    verb = "stop"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Okay.")  # the tap that opened this turn has already stopped the last


_START_OVER = sentences(
    r"(?:i want to )?(?:start|begin) (?:all )?(?:over|again|over again|afresh)",
    r"(?:start a )?new (?:conversation|chat)",
    r"(?:forget|reset|clear) (?:the|this|our) (?:conversation|chat)",
)
_STOP = sentences(r"stop(?: stop)*(?: it| that| talking)?", r"be quiet", r"never ?mind", r"cancel")


def match(request: str) -> Action | None:
    if _START_OVER.fullmatch(request):
        return StartOver()
    return Stop() if _STOP.fullmatch(request) else None


SKILL = Skill("control", match)
