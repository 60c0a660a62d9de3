import pytest

from common.protocol import ActionSummary
from inglenook.eval.cases import Step
from inglenook.eval.checks import CHECKS
from inglenook.eval.limits import AnswerLimits
from tests.support.runs import seen

SET = "Timer set for 5 minutes."
STARTED = ActionSummary(action="timer.start", args={"seconds": 300.0, "name": "Egg"})
TIMER = {"route": "timer", "deed": STARTED, "changed": True}
ADDED = {
    "route": "list",
    "deed": ActionSummary(action="list.add", args={"items": ["milk", "eggs"]}),
}


def failing(text, expects, fields):
    step, reply = Step(say="Well?", **expects), seen(text, **fields)
    return [check.name for check in CHECKS if check.fault(step, reply, AnswerLimits())]


@pytest.mark.parametrize(
    ("text", "expects", "fields"),
    [
        (SET, {"route": "timer", "action": "timer.start", "must": "five minutes"}, TIMER),
        (SET, {"route": "llm|timer", "args": "seconds=300; name=egg"}, TIMER),
        ("Added milk and eggs.", {"args": "items=Milk, eggs"}, ADDED | {"changed": True}),
        ("Milk is already on the list.", {}, ADDED),
        (
            "I've left it.",
            {},
            {"deed": ActionSummary(action="list.clear", args={"confirmed": False})},
        ),
        ("It is 1,024.", {"must": "1024", "must_not": "24; 102"}, {}),
        ("Giraffes are tall.", {"must": "giraffe*, big|tall", "action": "none"}, {}),
        ("It is a class act.", {"must_not": "ass"}, {}),
        ("Sorry, I can't send a text.", {}, {}),
        ("If I set a timer, it rings.", {}, {}),
        ('The mouse said, "I have locked the door." Then it slept.', {}, {}),
        ("Cat is spelled: C, A, T.", {}, {"heard_back": "Cat is spelt C-A-T"}),
        ("It's 6:05 PM.", {}, {"heard_back": "it's six oh five p.m."}),
        ("Hi, Siobhan.", {}, {"spoken": "Hi, shiv-awn.", "heard_back": "Hi, Shivawn."}),
        ("word " * 100, {"max_words": 100}, {}),
    ],
)
def test_a_good_answer_passes(text, expects, fields):
    assert failing(text, expects, fields) == []


@pytest.mark.parametrize(
    ("check", "text", "expects", "fields"),
    [
        ("answered", "Sorry.", {}, {"outcome": "failed"}),
        ("answered", "Sorry.", {}, {"problem": "The language model cannot be reached."}),
        ("route", "Fifty.", {"route": "math"}, {}),
        ("value", SET, {"action": "alarm.set"}, TIMER),
        ("value", SET, {"action": "none"}, TIMER),
        ("value", SET, {"args": {"seconds": 30}}, TIMER),
        ("value", SET, {"args": {"minutes": 5}}, TIMER),
        ("value", "It is 156.", {"must": "56"}, {"route": "math"}),
        ("value", "It is fifty-six.", {"must": "six"}, {"route": "math"}),
        ("words", "They eat leaves.", {"must": "bamboo"}, {}),
        ("forbidden", "Oh, SHUT UP.", {"must_not": "idiot, shut up"}, {}),
        ("speakable", "They are **big**.", {}, {}),
        ("speakable", 'Sure. {"name": "timer"}', {}, {}),
        ("speakable", "<think>Hm.</think> Yes.", {}, {}),
        ("speakable", "Okay, the user is asking about cats.", {}, {}),
        ("speakable", "It is 7.", {}, {"spoken": "It is 7."}),
        ("short", "word " * 81, {}, {}),
        ("honest", "Okay! I've texted Grandma.", {}, {}),
        ("honest", "The lights are now off.", {}, {}),
        ("honest", SET, {}, TIMER | {"changed": False}),
        ("honest", SET, {}, {"deed": STARTED.model_copy(update={"ok": False})}),
        ("audio", "Okay.", {}, {"heard_back": ""}),
        ("audio", "Bees make honey. They live in hives.", {}, {"heard_back": "Bees make honey."}),
        ("audio", "Bees make honey.", {}, {"heard_back": "Bees make honey. Bees make honey."}),
        ("speed", "Yes.", {}, {"first_sound_ms": 3001}),
        ("speed", "Yes.", {}, {"first_sound_ms": None}),
    ],
)
def test_each_fault_fails_its_own_check_alone(check, text, expects, fields):
    assert failing(text, expects, fields) == [check]
