"""Telling words that were said from words that Whisper made up."""

import pytest

from services.stt.judge import Decoding, deserves_second_try, may_be_luck, was_said


def decoding(text, seconds=2.0, log_probability=-0.3, no_speech=0.1, finished=True):
    return Decoding(text, seconds, log_probability, no_speech, finished)


@pytest.mark.parametrize("text", ["Thank you.", "No, no, no.", "Why?", "Go on, go on."])
def test_clear_speech_is_believed_whatever_its_words(text):
    assert was_said(decoding(text), 0.99)


@pytest.mark.parametrize(
    "doubtful",
    [
        decoding("Thank you.", log_probability=-1.2),
        decoding("Thank you.", no_speech=0.8),
        decoding("Woof woof", log_probability=-0.7),
        decoding("♪ ♪"),
    ],
)
def test_doubtful_words_in_doubtful_speech_are_not(doubtful):
    assert not was_said(doubtful, 0.92)


def test_a_stammer_is_believed_also_in_faint_speech():
    assert was_said(decoding("Why, why do, why do cats purr?", log_probability=-0.7), 0.8)
    assert was_said(decoding("No, no, no."), 0.8)


@pytest.mark.parametrize("loop", [decoding("the cat " * 20), decoding("the cat", finished=False)])
def test_a_loop_is_decoded_again_and_never_believed(loop):
    assert deserves_second_try(loop, 0.99)
    assert not was_said(loop, 0.99)


def test_an_ordinary_question_is_decoded_once():
    assert not deserves_second_try(decoding("What time is it?"), 0.99)


def test_only_a_close_call_on_both_sides_needs_a_second_opinion():
    close_call = decoding("Ace!", log_probability=-0.9)
    assert may_be_luck(close_call, 0.87)
    assert not may_be_luck(close_call, 0.99)
    assert not may_be_luck(decoding("Stop."), 0.87)
