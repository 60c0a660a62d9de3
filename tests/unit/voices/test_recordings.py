"""Choosing a clip from recordings as people really make them."""

import numpy as np
import pytest

from common.audio import VOICE_RATE, level_db
from common.runtime.errors import UserError
from inglenook.voices.clip import choose_clip
from inglenook.voices.decoding import decode
from inglenook.voices.transcript import checked_transcript
from tests.support.recordings import WORDS, save, spoken


def hiss(seconds, level=0.0005):
    return np.random.default_rng(1).normal(0, level, int(seconds * VOICE_RATE))


def clip_of(file):
    return choose_clip(*decode(file), file.name)


def test_long_speech_is_cut_to_ten_seconds_and_its_clipped_part_is_avoided(tmp_path):
    loud = np.clip(spoken() * 12, -1, 1)
    clip = clip_of(
        save(tmp_path / "a.wav", np.concatenate([loud, loud, hiss(1), spoken(), spoken()]))
    )
    assert 5 < len(clip) / VOICE_RATE < 10.5
    assert np.abs(clip).max() > 0.4  # clipped speech at the same level would peak far lower


@pytest.mark.parametrize(
    ("name", "sound", "reason"),
    [
        ("a.wav", lambda: hiss(10, 0), "is silent"),
        ("a.wav", lambda: hiss(10, 0.05), "has no speech"),
        ("a.wav", lambda: np.concatenate([spoken("Hello there."), hiss(8)]), "has only"),
        ("a.wav", lambda: np.clip(spoken() * 10, -1, 1), "is clipped"),
        ("a.m4a", lambda: np.clip(spoken() * 10, -1, 1), "is clipped"),
        ("a.flac", lambda: np.clip(spoken() * 10, -1, 1) / 5, "is clipped"),
    ],
)
def test_a_recording_that_would_clone_badly_is_refused(tmp_path, name, sound, reason):
    with pytest.raises(UserError, match=reason):
        clip_of(save(tmp_path / name, sound()))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"Dear Gran,\n" * 99, "is not audio"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nb.mp3\n#EXT-X-ENDLIST\n", "is not audio"),
    ],
)
def test_a_file_that_is_no_recording_is_named(tmp_path, content, reason):
    save(tmp_path / "b.mp3", spoken())
    (tmp_path / "a.m3u8").write_bytes(content)
    with pytest.raises(UserError, match=reason):
        decode(tmp_path / "a.m3u8")


def test_the_words_must_fit_the_clip():
    assert "twelve" in checked_transcript(WORDS, WORDS.replace("bed", "12"), spoken(), "a")
    with pytest.raises(UserError, match="too few words"):
        checked_transcript("Good.", "", spoken(), "a")
    with pytest.raises(UserError, match="--text does not fit"):
        checked_transcript(WORDS, WORDS * 2, spoken(), "a")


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
def test_each_kind_of_recording_gives_the_same_clip(tmp_path, name, channels):
    def outline(sound):
        return np.abs(sound[: len(sound) // 240 * 240]).reshape(-1, 240).mean(axis=1)

    clip = clip_of(save(tmp_path / name, *channels(spoken())))
    assert round(level_db(clip)) == -20
    assert abs(len(clip) - len(spoken())) < 0.7 * VOICE_RATE
    found, said = outline(clip), outline(spoken())
    likeness = np.correlate(found, said, "full").max() / np.sqrt((found @ found) * (said @ said))
    assert likeness > 0.97
