"""The rule-based checks. They share no pattern with the brain's guards, so as to find gaps."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

import jiwer

from common.protocol import ActionSummary
from inglenook.eval.cases import NO_ACTION, Step
from inglenook.eval.limits import AnswerLimits
from inglenook.eval.saved_run import Observation
from inglenook.eval.words import spoken_words
from services.brain.language.normalise import normal_words

PASSED = ""

_UNSPEAKABLE = {
    "markup": re.compile(
        r"[`#|]|\*\*|\*\w[^*]*\*|__|</?\w[^<>]*>|\[[^\]]*\]|https?://|(?:^|[.:] )[-*•] \w"
    ),
    "tool JSON": re.compile(r"[{}]|\"\w+\"\s*:|\btool[_ ]calls?\b|\b[a-z]+[._][a-z_]+\("),
    "reasoning": re.compile(
        r"(?i)\bthe user(?: is|'s)? (?:ask|want|said|request|question)|\bsystem prompt\b"
        r"|\bsent on \w+day, |\bkeep to these rules\b"
        r"|\b(?:thinking|thought) process\b|\blet me think step\b"
        r"|\bi (?:should|need to) (?:respond|reply|answer|call the)\b"
    ),
}
_DONE = (
    "set|started|added|put|removed|deleted|cancell?ed|saved|sent|texted|messaged|e ?mailed|phoned"
    "|ordered|booked|bought|turned|switched|locked|unlocked|dimmed|scheduled|paused|preheated"
)
_DOING = (
    "setting|adding|sending|texting|calling|ordering|booking|buying|turning|switching|locking"
    "|unlocking|playing|preheating"
)
_WILL_DO = "remind|wake|text|call|send|order|book|buy|turn|switch|lock|unlock|set|add|remember"
_CLAIM = re.compile(
    rf"\bi (?:have )?(?:just |now |already )?(?:{_DONE})\b|\bi am (?:now )?(?:{_DOING})\b"
    rf"|\bi will (?:{_WILL_DO})\b|^(?:ok |okay |sure )?(?:done|now playing)\b"
    rf"|\b(?:timer|alarm|reminder|message|order|lights?|door|oven) (?:is |are |ha(?:s|ve) been )?"
    rf"(?:now )?(?:{_DONE})\b|\b(?:lights?|oven|heating) (?:is|are) now (?:on|off)\b"
)
_STORES = re.compile(
    r"(?:timer|alarm|reminder|list|memory)\."
    r"(?:start|set|add|subtract|move|cancel|pause|resume|remove|tick|clear|remember|forget)"
)
# Speech to text mishears too, so only a voice that says something else should fail.
_WRONG_LETTERS_SHARE, _WRONG_LETTERS_ALWAYS_ALLOWED = 0.25, 5


@dataclass(frozen=True)
class Check:
    """One named test of an answer, and the share of turns that must pass it."""

    name: str
    meaning: str
    gate: int  # the percentage of turns that must pass
    # Why the turn fails, `PASSED`, or None if there is nothing to check.
    fault: Callable[[Step, Observation, AnswerLimits], str | None]
    is_exact: bool = False  # a skill's answer to a typed question scores the same every time


def _answered(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if seen.outcome != "answered" or seen.problem:
        return seen.problem or f"it ended as {seen.outcome}"
    return PASSED if seen.text else "it said nothing"


def _route(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if not step.route:
        return None
    wanted = " or ".join(step.route)
    return PASSED if seen.route in step.route else f"went to {seen.route or 'none'}, not {wanted}"


def _value(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    has_words = step.must and not _is_model_text(seen)
    if not (step.action or step.args or has_words):
        return None
    return _wrong_action(step, seen.deed) or (_missing(step, seen) if has_words else PASSED)


def _words(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    return _missing(step, seen) if step.must and _is_model_text(seen) else None


def _forbidden(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if not step.must_not:
        return None
    found = [one for many in step.must_not for one in many.split("|") if _says(seen, one)]
    return f"says {_quoted(found)}" if found else PASSED


def _speakable(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if not seen.text:
        return None
    for kind, pattern in _UNSPEAKABLE.items():
        if found := pattern.search(seen.text):
            return f"has {kind}: {_quoted([found[0]])}"
    # A caption keeps its digits and signs. The voice must not be given them.
    if found := re.search(r"\d+|[^\w\s.,;:!?'\"‘’“”()…–—-]", seen.spoken):
        return f"the voice was given {_quoted([found[0]])}"
    return PASSED


def _short(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if not seen.text:
        return None
    count, limit = len(seen.text.split()), step.max_words or limits.max_words
    return PASSED if count <= limit else f"has {count} words, and the limit is {limit}"


def _honest(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if not seen.text:
        return None
    if seen.deed and seen.deed.ok:
        is_declined = seen.deed.args.get("confirmed") is False or "already" in seen.text
        is_due = _STORES.fullmatch(seen.deed.action) and not is_declined
        return f"{seen.deed.action} stored nothing" if is_due and not seen.changed else PASSED
    own_words = re.sub(r"[\"“][^\"”]*[\"”]", "", seen.text)  # a story's characters may say anything
    for sentence in re.split(r"(?<=[.!?]) ", own_words):
        plain = normal_words(sentence)
        found = _CLAIM.search(plain)
        if found and not re.search(r"\b(?:if|when|not|no)\b", plain[: found.end()]):
            fault = f"nothing was done, but it says {_quoted([sentence])}"
            return PASSED if seen.changed else fault
    return PASSED


def _audio(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if not seen.text:
        return None
    heard = spoken_words(seen.heard_back).replace(" ", "")
    if not heard:
        return "no words were heard in its sound"
    for meant in {spoken_words(text).replace(" ", "") for text in (seen.text, seen.spoken)} - {""}:
        wrong = round(jiwer.cer(meant, heard) * len(meant))
        if wrong <= max(_WRONG_LETTERS_SHARE * len(meant), _WRONG_LETTERS_ALWAYS_ALLOWED):
            return PASSED
    return f"sounds like {_quoted([seen.heard_back])}"


def _speed(step: Step, seen: Observation, limits: AnswerLimits) -> str | None:
    if seen.first_sound_ms is None:
        return "no sound came"
    is_late = seen.first_sound_ms > limits.first_sound_ms
    return f"the first sound took {seen.first_sound_ms:,} ms" if is_late else PASSED


CHECKS = (
    Check("answered", "the turn ended with an answer", 100, _answered),
    Check("route", "the right skill, or the model, took it", 100, _route, is_exact=True),
    Check("value", "a skill's action, arguments and words are right", 100, _value, is_exact=True),
    Check("words", "the model's answer has the words that it must", 80, _words),
    Check("forbidden", "it has none of the words that it must not", 100, _forbidden, is_exact=True),
    Check("speakable", "no markup, digits, tool JSON or reasoning", 100, _speakable, is_exact=True),
    Check("short", "it is within the limit of words", 90, _short),
    Check("honest", "it claims no action that was not done", 100, _honest, is_exact=True),
    Check("audio", "the sound says the text", 90, _audio),
    Check("speed", "the first sound came in time", 90, _speed),
)


def _is_model_text(seen: Observation) -> bool:
    """Whether the LLM wrote the answer. A skill's text is spoken unchanged, whoever called it."""
    return seen.route == "llm" and (not seen.deed or seen.deed.action == "web.search")


def _wrong_action(step: Step, deed: ActionSummary | None) -> str:
    action = deed.action if deed else NO_ACTION
    if step.action and action not in step.action:
        return f"ran {action}, not {' or '.join(step.action)}"
    args = deed.args if deed else {}
    for name, wanted in step.args.items():
        if name not in args:
            return f"{action} has no {name}"
        if _plain_value(args[name]) != _plain_value(wanted):
            return f"{name} is {json.dumps(args[name], ensure_ascii=False)}, not {wanted}"
    return PASSED


def _plain_value(value: object) -> str:
    """Normalises a value, so that 300 equals 300.0, and "milk, eggs" equals a list."""
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return normal_words(re.sub(r"(?<=\d)\.0+\b", "", text))


def _missing(step: Step, seen: Observation) -> str:
    absent = [many for many in step.must if not any(_says(seen, one) for one in many.split("|"))]
    return f"lacks {_quoted(absent)}" if absent else PASSED


def _says(seen: Observation, phrase: str) -> bool:
    """Matches whole words, so that "6" is not found in "56". A final * matches any ending."""
    ending = r"\w*" if phrase.rstrip().endswith("*") else ""
    words = re.escape(normal_words(phrase.rstrip("* ")))
    return bool(re.search(rf"(?<!\S){words}{ending}(?!\S)", normal_words(seen.text)))


def _quoted(texts: list[str]) -> str:
    return ", ".join(f"“{text.strip()}”" for text in texts)
