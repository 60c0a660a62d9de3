import numpy as np
import pytest
import soundfile

from common.audio import VOICE_RATE, level_db
from common.voices.library import Library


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


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (["refinegan.pth"], "has the vocoder RefineGAN"),
        (["spin.pth"], "has the embedder spin"),
        (["no-vocoder.pth"], "dec.ups.0.bias is missing"),
        (["G_2333333.pth"], "is a training checkpoint"),
        (["runs-code.pth"], "could run code"),
        (["v2-40k.pth", "added_v1.index"], "is not for a v2 model"),
        (["v2-40k.pth", "trained_v2.index"], "starts with added_"),
    ],
)
def test_a_file_that_would_sound_wrong_or_run_code_is_refused(_house, tiny, files, reason):
    library = Library(_house.home)
    before = library.get("dad")
    paths = [tiny / file for file in files]
    assert reason in _house.refusal("voice", "add", "dad", *paths, "--agreed", "--replace")
    assert library.get("dad") == before
    assert not (tiny / "code-was-run").exists()
