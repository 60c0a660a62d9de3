"""The control skill handles "stop", "say that again", "speak slower" and the like."""

from typing import Literal

from pydantic import ValidationError

from common.lang.en.words import STOP_WORDS
from common.messages.brain import Delivery, Effect
from services.brain.language.common_phrases import NEVER_MIND, PARDON
from services.brain.language.grammar import first_said, sentences
from services.brain.language.wording import listed
from services.brain.skill import Action, Cannot, Result, Situation, Skill

Way = Literal["slower", "faster", "louder", "quieter"]

_STEPS = {
    "slower": ("pace", -1, "slow"),
    "faster": ("pace", 1, "fast"),
    "louder": ("volume", 1, "loud"),
    "quieter": ("volume", -1, "quiet"),
}


class StartOver(Action):
    """Forget this conversation."""

    verb = "start_over"
    asks_first = "always"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Okay, let's start over.", effects=(Effect(kind="forget"),))


class StopTalking(Action):
    """Acknowledges "stop", and drops any open question."""

    verb = "stop"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        # The tap that opened this turn has already stopped the last.
        return Result("Okay.", ends_subject=True)


class RepeatAnswer(Action):
    """Say the last answer again."""

    verb = "repeat"
    asks_first = "as a question"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(situation.last_answer or "I haven't said anything yet.")


class ChangeSpeech(Action):
    """Change how you speak."""

    verb = "speak"
    repeatable = True  # its effect names the new setting, and not a step
    way: Way

    async def run(self, situation: Situation) -> Result:
        setting, step, limit = _STEPS[self.way]
        settings = situation.delivery.model_dump()
        try:
            delivery = Delivery.model_validate(settings | {setting: settings[setting] + step})
        except ValidationError:
            raise Cannot(f"That's as {limit} as I can go.") from None
        effect = Effect(kind="deliver", delivery=delivery)
        return Result(f"Okay, I'll speak {self.way}.", effects=(effect,))


class Abilities(Action):
    """Say what you can do."""

    verb = "abilities"
    asks_first = "as a question"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result(f"I can {listed([*situation.abilities, 'answer questions'])}.")


_SPEAK = r"(?:(?:speak|talk|go|be|say (?:it|that)|read) )?(?:a (?:little bit|little|bit) )?"
_AGAIN = r"repeat(?: that| it)?|say (?:that |it )?again|what did you say"
_MISSED = r"i did not (?:hear|catch)(?: you| that)?"
_TOO = r"(?:(?:(?:that|it) is |you are (?:talking |going )?)?too|not so)"
_UNHEARD = r"i cannot hear you"
_PHRASES: dict[Action, list[str]] = {
    StartOver(): [
        r"(?:i want to )?(?:start|begin) (?:all )?(?:over|again|over again|afresh)",
        r"(?:start a )?new (?:conversation|chat)",
        r"(?:forget|reset|clear) (?:the|this|our) (?:conversation|chat)",
    ],
    StopTalking(): [
        r"stop(?: stop)*(?: it| that| talking)?(?: now)?",
        STOP_WORDS,
        NEVER_MIND,
        r"cancel",
    ],
    RepeatAnswer(): [rf"(?:{_AGAIN})(?: {_MISSED})?", PARDON],
    ChangeSpeech(way="slower"): [
        rf"{_SPEAK}(?:slower|(?:more )?slowly)",
        r"slow down",
        rf"{_TOO} fast",
    ],
    ChangeSpeech(way="faster"): [rf"{_SPEAK}faster", r"speed up", rf"{_TOO} slow(?:ly)?"],
    ChangeSpeech(way="louder"): [
        rf"(?:{_SPEAK}louder|speak up)(?: {_UNHEARD})?",
        rf"{_TOO} quiet|{_UNHEARD}",
        r"volume up|turn (?:it|yourself) up",
    ],
    ChangeSpeech(way="quieter"): [
        rf"{_SPEAK}(?:quieter|softer|more quietly)",
        rf"{_TOO} loud",
        r"volume down|turn (?:it|yourself) down",
    ],
    Abilities(): [r"what (?:else )?can you do", r"what can i (?:ask|say)(?: you)?", r"help"],
}
_PATTERNS = {action: sentences(*phrases) for action, phrases in _PHRASES.items()}


def match(request: str) -> Action | None:
    return first_said(_PATTERNS, request)


SKILL = Skill(
    "control", match, (StartOver, RepeatAnswer, ChangeSpeech, Abilities), keeps_subject=True
)
