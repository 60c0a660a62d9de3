import json
import subprocess

import numpy as np
import pytest
import soundfile

from common.audio import VOICE_RATE, level_db
from common.speech.voice_library import VoiceLibrary
from tests.voices.house import python_of


@pytest.fixture(scope="module")
def hum(tmp_path_factory):
    """Two seconds at 200 Hz."""
    phase = 2 * np.pi * 200 * np.arange(2 * VOICE_RATE) / VOICE_RATE
    file = tmp_path_factory.mktemp("hum") / "hum.wav"
    soundfile.write(file, 0.1 * np.cos(phase) + 0.05 * np.cos(2 * phase), VOICE_RATE)
    return file


@pytest.fixture
def convert(house, hum, tmp_path):
    def with_voice(*arguments):
        house.json("voice", "add", "trial", *arguments, "--agreed", "--replace")
        house.json("probe", "tts_rvc", hum, "--voice", "trial", "--out", tmp_path / "out.wav")
        samples, rate = soundfile.read(tmp_path / "out.wav", dtype="float32")
        assert rate == VOICE_RATE
        assert abs(len(samples) - 2 * VOICE_RATE) < 10
        assert abs(level_db(samples) - level_db(soundfile.read(hum)[0])) < 0.5
        return samples

    yield with_voice
    house.json("voice", "remove", "trial")


def pitch_hz(samples):
    spectrum = np.abs(np.fft.rfft(samples[:VOICE_RATE] * np.hanning(VOICE_RATE)))
    return 60 + int(spectrum[60:1000].argmax())


@pytest.mark.parametrize("kind", ["v1-32k", "v1-40k", "v1-48k", "v2-32k", "v2-40k", "v2-48k"])
def test_each_version_and_rate_keeps_pitch_length_and_loudness(convert, tiny, kind):
    samples = convert(tiny / f"{kind}.pth", tiny / f"added_{kind[:2]}.index", "--index-rate", "1")
    assert pitch_hz(samples) == pytest.approx(200, abs=2)


def test_the_pitch_is_shifted_and_can_be_changed_later(convert, tiny):
    assert pitch_hz(convert(tiny / "newer-names.pth", "--pitch", "12")) == pytest.approx(400, abs=3)
    assert pitch_hz(convert("--pitch", "-12")) == pytest.approx(100, abs=2)


def test_a_model_trained_with_no_pitch_converts(convert, tiny):
    assert pitch_hz(convert(tiny / "no-pitch.pth")) != pytest.approx(200, abs=2)


REFUSED = {
    ("refinegan.pth", ""): "has the vocoder RefineGAN",
    ("spin.pth", ""): "has the embedder spin",
    ("no-vocoder.pth", ""): "dec.ups.0.bias is missing",
    ("G_2333333.pth", ""): "is a training checkpoint",
    ("runs-code.pth", ""): "could run code",
    ("v2-40k.pth", "added_v1.index"): "is not for a v2 model",
    ("v2-40k.pth", "trained_v2.index"): "starts with added_",
}


def test_a_file_that_would_sound_wrong_or_run_code_is_refused(tiny, tmp_path):
    """In one process, since its imports take far longer than its checks."""
    script = """
import json, sys
from services.tts_rvc.validate import main
for model, index in json.load(sys.stdin):
    try:
        main(model, sys.argv[1], index)
    except SystemExit as refusal:
        assert refusal.code == 2
"""
    command = [python_of("rvc"), "-P", "-c", script, tmp_path / "copy.pth"]
    said = subprocess.check_output(command, input=json.dumps([*REFUSED]), text=True, cwd=tiny)
    for reason, line in zip(REFUSED.values(), said.splitlines(), strict=True):
        assert reason in line
    assert not (tmp_path / "copy.pth").exists()
    assert not (tiny / "code-was-run").exists()


def test_a_refused_file_leaves_the_voice_as_it_was(_house, tiny):
    library = VoiceLibrary(_house.home)
    before = library.get("dad")
    files = tiny / "v2-40k.pth", tiny / "added_v1.index"
    message = _house.refusal("voice", "add", "dad", *files, "--agreed", "--replace")
    assert "is not for a v2 model" in message
    assert library.get("dad") == before
