"""`voice add` with the real Whisper to write a recording's words down."""

import json

import jiwer
import soundfile

from common.audio import VOICE_RATE, level_db
from common.speech.voice_library import CLIP, VoiceLibrary
from inglenook.eval.words import plain_words
from tests.support.recordings import WORDS, save, spoken


def test_a_recording_becomes_a_voice_but_only_if_the_speaker_agreed(house, tmp_path):
    file = save(tmp_path / "out of phase.m4a", spoken(), -spoken())
    for typed in ("", "n\n", "maybe\n"):
        done = house.run("voice", "add", "gran", file, typed=typed)
        assert (done.returncode, "Nothing was saved" in done.stderr) == (1, True)
        assert not list(house.home.data.rglob("*.wav"))
    done = house.run("voice", "add", "Gran", file, "--json", typed="Y\n")
    assert "voice install omni" in done.stderr
    words = json.loads(done.stdout)["words"]
    assert jiwer.wer(plain_words(WORDS), plain_words(words)) < 0.1
    library = VoiceLibrary(house.home)
    clip, rate = soundfile.read(library.folder(library.get("gran")) / CLIP)
    assert (rate, round(level_db(clip))) == (VOICE_RATE, -20)
    assert "Add --replace" in house.refusal("voice", "add", "gran", file, "--agreed")
    assert house.json("voice", "list")[0]["agreed_at"]
    house.json("voice", "remove", "gran")
    assert not list(house.home.data.rglob("*.wav"))
