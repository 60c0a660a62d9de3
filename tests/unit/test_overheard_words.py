import pytest

from services.gateway.turn.handsfree import words


@pytest.mark.parametrize(
    ("text", "name", "rest"),
    [
        ("Alexa, what's 2+2?", "Alexa", "What's 2+2?"),
        ("A Lexa... -5 plus 3", "Alexa", "-5 plus 3"),
        ("OK, Naboo. Stop.", "Okay Nabu", "Stop."),
        ("Hey, Jarvis", "Hey Jarvis", ""),
        ("Ingle nook, is it raining?", "Inglenook", "Is it raining?"),
        ("That was good. Zoe, add milk.", "Zoë", "Add milk."),
        ("Alexa, a timer please", "Alexa", "A timer please"),
        ("I told Alexa about it.", "Alexa", None),
        ("", "Alexa", None),
    ],
)
def test_what_follows_a_call_by_name(text, name, rest):
    assert words.after_name(text, name, words.CLOSELY, called=True) == rest


@pytest.mark.parametrize(
    ("heard", "is_echo"),
    [
        ("the sound comes from their voice", True),
        ("Sound come from the voice box.", True),
        ("Voice.", True),
        ("Stop.", False),
        ("Do dogs have a voice box too?", False),
        ("Why do cats purr?", False),
    ],
)
def test_its_own_words_are_known_though_misheard(heard, is_echo):
    own = "when they are happy. The sound comes from their voice box."
    assert words.echoes(heard, own, words.ROUGHLY) == is_echo


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "text", ["m" * 119, "mm " * 39 + "x", "ha " * 39 + "x", "thanks " * 16 + "x"]
)
def test_a_run_of_murmurs_is_judged_quickly(text):
    assert not words.is_farewell(f"{text}z", was_asked=False)
    assert not words.is_farewell(f"{text}z", was_asked=True)
    assert not words.is_backchannel(f"{text}z")
