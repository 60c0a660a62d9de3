"""Telling words that were said from words that Whisper made up."""

import pytest

from services.stt.hallucinations import (
    Decoding,
    choose_transcript,
    is_in_doubt,
    is_real_speech,
    needs_full_window,
)


def decoding(text, seconds=2.0, log_probability=-0.3, no_speech=0.1, finished=True):
    return Decoding(text, seconds, log_probability, no_speech, finished)


@pytest.mark.parametrize("text", ["Thank you.", "No, no, no.", "Why?", "Go on, go on."])
def test_clear_speech_is_believed_whatever_its_words(text):
    assert is_real_speech(decoding(text), 0.99)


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
    assert not is_real_speech(doubtful, 0.92)


def test_a_stammer_is_believed_also_in_faint_speech():
    assert is_real_speech(decoding("Why, why do, why do cats purr?", log_probability=-0.7), 0.8)
    assert is_real_speech(decoding("No, no, no."), 0.8)


@pytest.mark.parametrize("loop", [decoding("the cat " * 20), decoding("the cat", finished=False)])
def test_a_loop_is_decoded_again_and_never_believed(loop):
    assert needs_full_window(loop, 0.99)
    assert not is_real_speech(loop, 0.99)


def test_an_ordinary_question_is_decoded_once():
    assert not needs_full_window(decoding("What time is it?"), 0.99)


def test_only_unsure_or_refused_words_need_a_second_opinion():
    assert is_in_doubt(decoding("Ace!", log_probability=-0.9), 0.99)
    assert is_in_doubt(decoding("Pause.", no_speech=0.65), 0.87)
    assert not is_in_doubt(decoding("Stop."), 0.87)


def test_the_surer_of_two_opinions_is_taken():
    unsure, sure = decoding("Brazil.", log_probability=-0.9), decoding("Resume.")
    assert (
        choose_transcript(unsure, sure, 0.92) == choose_transcript(sure, unsure, 0.92) == "Resume."
    )


def test_one_good_opinion_of_faint_speech_needs_the_other_to_have_the_same_words():
    good = decoding("Pause.")
    assert choose_transcript(decoding("pause", no_speech=0.7), good, 0.8) == "Pause."
    assert choose_transcript(decoding("You", no_speech=0.7), good, 0.8) == ""
    assert (
        choose_transcript(decoding("You", no_speech=0.7), decoding("You", no_speech=0.7), 0.8) == ""
    )


def test_a_whole_sentence_is_believed_though_it_was_hard_to_make_out():
    assert is_real_speech(decoding("Sam ran away from the deer.", log_probability=-1.3), 0.92)
    assert not is_real_speech(decoding("Sam ran away from the deer.", log_probability=-1.3), 0.8)
