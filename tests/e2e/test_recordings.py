"""`voice add` with recordings as people really make them."""

import jiwer
import numpy as np
import pytest
import soundfile

from common.audio import VOICE_RATE, level_db
from common.voices.library import CLIP, Library
from inglenook.eval.words import plain_words
from tests.support.recordings import WORDS, save, spoken


def hiss(seconds, level=0.0005):
    return np.random.default_rng(1).normal(0, level, int(seconds * VOICE_RATE))


@pytest.mark.parametrize(
    ("name", "channels"),
    [
        ("plain.wav", lambda one: [one]),
        ("quiet.flac", lambda one: [one / 100]),
        ("one side.MP3", lambda one: [one * 0, one]),
        ("out of phase.m4a", lambda one: [one, -one]),
        ("long.mp3", lambda one: [np.concatenate([hiss(70), one, hiss(20)])]),
    ],
)
def test_each_kind_of_recording_gives_the_same_voice(house, tmp_path, name, channels):
    file = save(tmp_path / name, *channels(spoken()))
    (voice,) = house.json("voice", "add", "Gran", file, "--agreed")
    library = Library(house.home)
    clip, rate = soundfile.read(library.folder(library.get("gran")) / CLIP)
    house.json("voice", "remove", "gran")
    assert jiwer.wer(plain_words(WORDS), plain_words(voice["words"])) < 0.1
    assert (rate, round(level_db(clip))) == (VOICE_RATE, -20)
    assert abs(len(clip) - len(spoken())) < 0.7 * VOICE_RATE
    assert not list(house.home.data.rglob("*.wav"))


def test_nothing_is_kept_unless_the_speaker_agreed(house, tmp_path):
    file = save(tmp_path / "gran.wav", spoken())
    for typed in ("", "n\n", "maybe\n"):
        done = house.run("voice", "add", "gran", file, typed=typed)
        assert (done.returncode, "Nothing was saved" in done.stderr) == (1, True)
        assert not list(house.home.data.rglob("*.wav"))
    assert "voice install omni" in house.run("voice", "add", "gran", file, typed="Y\n").stderr
    assert "Add --replace" in house.refusal("voice", "add", "gran", file, "--agreed")
    assert house.json("voice", "list")[0]["agreed_at"]
    house.json("voice", "remove", "gran")
