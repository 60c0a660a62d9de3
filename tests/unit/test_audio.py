"""Recordings, resampling, and the finish that every voice gets."""

import numpy as np
import pytest
import soundfile

from common.audio import MIC_RATE, VOICE_RATE, MicResampler, from_pcm, level_db, to_pcm
from common.runtime.errors import UserError
from common.speech.postprocess import trim_and_level
from inglenook.wav import read_speech


def tone(rate, seconds=1):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(rate * seconds) / rate)).astype(np.float32)


def assert_is_the_tone(pcm):
    samples = from_pcm(pcm)
    assert len(samples) == MIC_RATE
    assert np.abs(samples - tone(MIC_RATE))[100:-100].max() < 0.02


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000, 96000])
def test_a_microphone_at_any_rate_in_odd_frames_gives_the_same_sound(rate):
    pcm, resampler = to_pcm(tone(rate)), MicResampler(rate)
    frames = [resampler.feed(pcm[start : start + 626]) for start in range(0, len(pcm), 626)]
    assert_is_the_tone(b"".join(frames) + resampler.flush())


@pytest.mark.parametrize(
    ("rate", "subtype", "channels"),
    [
        (8000, "PCM_U8", 1),
        (8000, "ULAW", 1),
        (22050, "PCM_16", 2),
        (44100, "PCM_24", 2),
        (48000, "PCM_32", 6),
        (192000, "FLOAT", 1),
    ],
)
def test_any_ordinary_wav_gives_the_same_sound(tmp_path, rate, subtype, channels):
    file = tmp_path / "tone.wav"
    soundfile.write(file, np.tile(tone(rate)[:, None], channels), rate, subtype)
    assert_is_the_tone(read_speech(file, 60))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda file: None, "No such file"),
        (lambda file: file.mkdir(), "Is a directory"),
        (lambda file: file.touch(), "is empty"),
        (lambda file: file.write_text("Dear diary, " * 9), "is not audio"),
        (lambda file: soundfile.write(file, [], 8000), "header and no sound"),
        (lambda file: soundfile.write(file, tone(8000, 61), 8000), "the limit is 60 s"),
    ],
)
def test_a_bad_wav_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "bad.wav")
    with pytest.raises(UserError, match=rf"bad\.wav.*{cause}"):
        read_speech(tmp_path / "bad.wav", 60)


@pytest.mark.parametrize("gain", [0.1, 1.9])
def test_a_voice_is_trimmed_and_levelled(gain):
    finished = trim_and_level(np.pad(tone(VOICE_RATE) * gain, VOICE_RATE), "Hello.")
    assert np.flatnonzero(finished)[0] < 0.05 * VOICE_RATE
    assert len(finished) < 1.4 * VOICE_RATE
    assert level_db(finished) == pytest.approx(-23, abs=0.5)


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_voice_that_gives_no_sound_gives_no_samples(value):
    assert len(trim_and_level(np.full(100, value, np.float32), "Hello.")) == 0
