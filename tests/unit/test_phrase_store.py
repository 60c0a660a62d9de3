import os

import numpy as np
import pytest

from common.speech.phrase_store import PhraseStore


@pytest.fixture
def weights(tmp_path):
    (file := tmp_path / "voice.onnx").write_bytes(b"weights")
    return file


def level_of(store, text, level):
    """The phrase's level, which is `level` only if it had to be made."""
    return store.sound_of(text, lambda: np.full(100, level, np.float32))[0]


def test_a_phrase_is_made_once_for_a_voice_however_often_it_starts(home, weights):
    assert level_of(PhraseStore(home, [weights]), "One moment.", 0.5) == 0.5
    restarted = PhraseStore(home, [weights])
    assert level_of(restarted, "One moment.", 0.25) == 0.5
    assert level_of(restarted, "Let me check.", 0.25) == 0.25


def test_another_voice_or_a_changed_one_makes_its_own(home, weights):
    (other := weights.with_name("other.onnx")).write_bytes(b"weights")
    level_of(PhraseStore(home, [weights]), "One moment.", 0.5)
    assert level_of(PhraseStore(home, [other]), "One moment.", 0.25) == 0.25
    os.utime(weights, (0, 0))
    assert level_of(PhraseStore(home, [weights]), "One moment.", 0.125) == 0.125


@pytest.mark.parametrize("fault", [0.0, np.nan])
def test_a_phrase_that_came_out_wrong_is_made_again(home, weights, fault):
    store = PhraseStore(home, [weights])
    level_of(store, "One moment.", fault)
    assert level_of(store, "One moment.", 0.5) == 0.5


def test_with_nowhere_to_write_it_is_still_made_once_a_start(home, weights):
    home.models.write_text("not a folder")
    store = PhraseStore(home, [weights])
    assert [level_of(store, "One moment.", level) for level in (0.5, 0.25)] == [0.5, 0.5]
