"""The real wake word model, canceller and Silero, on a voice made by Piper."""

import json
import shutil
from unittest.mock import Mock

import numpy as np
import pytest

from common.audio import MIC_RATE, VAD_WINDOW, VOICE_RATE, from_pcm, level_db, resample, to_pcm
from common.audio.silero import Silero
from common.config.live import LiveConfig
from common.config.settings import Config
from common.config.wake_word import find_wake_word, package_file
from common.messages.vad import RoomFrame
from common.runtime.errors import UserError
from common.storage.home import Home
from harness.room.acoustics import at_level, through, with_gain
from services.vad import wake_word
from services.vad.open_mics import OpenMicScorer
from services.vad.wake_word import WakeWordSetting
from tests.support.recordings import WORDS, spoken
from tests.support.room import response

MODELS = package_file("pymicro_wakeword/models")


def voice(text):
    return at_level(resample(spoken(text), VOICE_RATE, MIC_RATE), -23)


def hiss(seconds, db=-60):
    return np.random.default_rng(0).normal(0, 10 ** (db / 20), int(seconds * MIC_RATE))


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path, tmp_path)


@pytest.fixture
def open_mics(home):
    return OpenMicScorer(Silero(), lambda: find_wake_word(home, "alexa"))


def hear(open_mics, sound, played=(), stream="a"):
    frame = RoomFrame(
        stream=stream, offset=0, pcm=to_pcm(sound), played=to_pcm(np.array(played)), wake=True
    )
    return open_mics.score(frame)


def test_each_stream_has_its_own_state(open_mics):
    word, talk = np.pad(voice("Alexa!"), MIC_RATE), voice(WORDS)
    peaks = {"word": 0, "talk": 0}
    for at in range(0, len(word) - VAD_WINDOW, VAD_WINDOW):
        for stream, sound in (("word", word), ("talk", talk)):
            (score,) = hear(open_mics, sound[at : at + VAD_WINDOW], stream=stream).wake
            peaks[stream] = max(peaks[stream], score)
    assert peaks["word"] > 0.9
    assert peaks["talk"] < 0.2


def test_ten_minutes_of_noise_make_it_no_deafer(open_mics):
    call = np.pad(voice("Alexa, what time is it?"), MIC_RATE)
    call = call + hiss(4 + len(call) / MIC_RATE, -40)[: len(call)]
    for _ in range(10):
        assert max(hear(open_mics, hiss(60, -40)).wake) < 0.2
    late, fresh = hear(open_mics, call), hear(open_mics, call, stream="fresh")
    assert max(late.wake) > 0.9
    assert sum(late.speech) == pytest.approx(sum(fresh.speech), rel=0.15)


@pytest.mark.parametrize(("db", "late_ms"), [(-15, 200), (-6, 50), (-6, 300)])
def test_echo_is_removed_and_a_talker_over_it_is_noticed_and_kept(open_mics, db, late_ms):
    reply = np.pad(np.tile(voice(WORDS), 2), (MIC_RATE, 0))
    echo = np.pad(through(reply, with_gain(response(), db, reply)), (late_ms * 16, 0))
    mic, talker = echo[: len(reply)] + hiss(60)[: len(reply)], voice("No, wait a moment.")
    onset = len(reply) * 3 // 4 // VAD_WINDOW
    talker = talker[np.argmax(np.abs(talker) > 0.02) :]
    start, end = onset * VAD_WINDOW, onset * VAD_WINDOW + len(talker)
    mic[start:end] += talker
    scores = hear(open_mics, mic, reply)
    cleaned, settled = from_pcm(scores.pcm), slice(4 * MIC_RATE, start)
    assert level_db(cleaned[settled]) < level_db(mic[settled]) - 12
    assert not any(scores.over_echo[:onset])
    assert any(scores.over_echo[onset : onset + 7])
    assert level_db(cleaned[start:end]) > level_db(talker) - 3


@pytest.mark.parametrize(
    ("setting", "phrase", "has_model"),
    [("ALEXA", "Alexa", True), ("OK, Nabu", "Okay Nabu", True), ("Jarvis", "Jarvis", False)],
)
def test_a_bundled_word_is_known_however_it_is_typed(home, setting, phrase, has_model):
    word = find_wake_word(home, Config(home={"wake_word": f" {setting} "}).home.wake_word)
    assert (word.phrase, bool(word.model)) == (phrase, has_model)


@pytest.mark.parametrize("setting", ["", "Al", "<b>x</b>", "word.tflite", "x" * 41])
def test_a_word_that_cannot_be_said_is_refused(setting):
    with pytest.raises(ValueError, match="give a name"):
        Config(home={"wake_word": setting})


def own_model(home, encoding="utf-8", **changes):
    manifest = json.loads((MODELS / "hey_jarvis.json").read_text()) | {"model": "own.tflite"}
    shutil.copy(MODELS / "hey_jarvis.tflite", home.resolve("own.tflite"))
    home.resolve("own.json").write_text(json.dumps(manifest | changes), encoding=encoding)
    home.config_file.write_text('home.wake_word = "own.json"')
    return WakeWordSetting(LiveConfig(home, Config()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_owner_can_load_another_model(home, encoding):
    setting = own_model(home, encoding)
    scores = hear(OpenMicScorer(Silero(), setting.word), np.pad(voice("Hey Jarvis!"), MIC_RATE))
    assert max(scores.wake) > scores.wake_cutoff == 0.97
    assert setting.problems() == []


@pytest.mark.parametrize("size", [0, 100, 30_000])
def test_a_damaged_model_is_reported_and_its_word_is_still_heard(home, size):
    setting = own_model(home)
    home.resolve("own.tflite").write_bytes(home.resolve("own.tflite").read_bytes()[:size])
    assert (setting.word().phrase, setting.word().model) == ("Hey Jarvis", None)
    assert "is damaged" in setting.problems()[0]


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ({"encoding": "utf-16"}, "not UTF-8"),
        ({"micro": {}}, "probability_cutoff"),
        ({"model": "gone.tflite"}, "gone.tflite, which is not there"),
    ],
)
def test_a_bad_manifest_names_its_fault(home, faults, cause):
    setting = own_model(home, **faults)
    with pytest.raises(UserError, match=cause):
        find_wake_word(home, "own.json")
    assert setting.word().phrase == "Alexa"
    assert cause in setting.problems()[0]


@pytest.mark.parametrize("spoilt", ["own.json", "own.tflite"])
def test_a_faulty_word_is_loaded_again_only_once_it_is_mended(home, monkeypatch, spoilt):
    monkeypatch.setattr(wake_word, "_POLL_S", 0)
    monkeypatch.setattr(
        wake_word, "WakeWordDetector", loads := Mock(wraps=wake_word.WakeWordDetector)
    )
    setting, file = own_model(home), home.resolve(spoilt)
    whole = file.read_bytes()
    file.write_bytes(whole[:20])
    assert all(setting.problems() for _ in range(3))
    assert loads.call_count == 1
    file.write_bytes(whole)
    assert (setting.problems(), setting.word().model) == ([], home.resolve("own.tflite"))
