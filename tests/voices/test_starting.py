"""Homes of their own: the torch engines, and what goes wrong at a start."""

import shutil
import subprocess
import sys

import pytest

from tests.support import recordings
from tests.voices.house import python_of, settings

TORCH = {f"{name}__python": python_of("kokoro") for name in ("tts_kokoro", "vad")}


def test_kokoro_and_the_vad_run_on_their_makers_packages(fresh, tiny, tmp_path):
    lines = settings(
        voice__chain=["kokoro"],
        tts_kokoro__engine="torch",
        kokoro_torch__model=tiny / "kokoro",
        **TORCH,
    )
    fresh.home.config_file.write_text(lines)
    services = fresh.up().services()
    assert services["vad"]["model"] == "silero-vad"
    assert services["tts_kokoro"]["model"] == str(tiny / "kokoro")
    question = tmp_path / "question.wav"
    fresh.json("say", "What is seven times eight?", "--voice", "bm_george", "--out", question)
    (found,) = fresh.json("probe", "vad", question)
    assert found["speech"][-1][1] - found["speech"][0][0] > 1
    (reply,) = fresh.json("ask", "--wav", question)
    assert (reply["route"], reply["voice"]) == ("math", "kokoro")
    assert "56" in reply["text"]


def test_the_torch_vad_keeps_each_streams_state_apart(tmp_path):
    script = """
import sys, numpy, soundfile
from services.vad.torch_engine import TorchSilero
speech = soundfile.read(sys.argv[1], dtype="float32")[0][: 512 * 60].reshape(-1, 512)
silero = TorchSilero("cpu")
alone, one, other = silero.stream().score(speech.ravel()), silero.stream(), silero.stream()
mixed = [(one.score(window)[0], other.score(window * 0))[0] for window in speech]
assert mixed == alone and max(alone) > 0.9
"""
    file = recordings.save(tmp_path / "speech.wav", recordings.spoken(), rate=16_000)
    subprocess.run([python_of("kokoro"), "-P", "-c", script, file], check=True)


def test_each_engine_leaves_a_card_that_fails_and_rmvpe_converts(fresh, tiny, tmp_path):
    """NVML lists two cards, and CUDA finds none: as with a driver that is too old."""
    lines = settings(tts_rvc__pitch_method="rmvpe", kokoro_torch__model=tiny / "kokoro", **TORCH)
    fresh.home.config_file.write_text(lines)
    with_cards = [sys.executable, "-m", "tests.support.nvml", "up", "--detach"]
    env = fresh.env | {"CARDS": "RTX 5060 Ti,RTX 5060 Ti"}
    subprocess.run(with_cards, env=env, check=True, capture_output=True)
    (status,) = fresh.json("status")
    cards = {"tts_omni": "0", "tts_rvc": "1", "tts_kokoro": "1", "stt": "1"}
    for name, card in cards.items():
        if status["services"][name]["device"] != "cpu":
            pytest.skip("this machine has a card that works")
        assert status["services"][name]["state"] == "ready"
        assert fresh.process(name).environ()["CUDA_VISIBLE_DEVICES"] == card
        assert sum(one.startswith(f"{name} runs on the CPU") for one in status["warnings"]) == 1
    fresh.json("voice", "add", "dad", tiny / "v2-48k.pth", "--agreed")
    file = recordings.save(tmp_path / "speech.wav", recordings.spoken("Good evening, my dears."))
    assert fresh.json("probe", "tts_rvc", file, "--voice", "dad")[0]["seconds"] > 1
    assert fresh.json("ask", "What time is it?")[0]["voice"] == "kokoro"


def test_a_wrong_model_gets_one_message_while_the_house_answers(fresh, tiny, tmp_path):
    shutil.copytree(tiny / "omni", tmp_path / "other")
    (tmp_path / "other" / "config.json").write_text('{"model_type": "llama"}')
    lines = settings(tts_omni__model=tmp_path / "other", tts_rvc__model=tiny / "omni")
    fresh.home.config_file.write_text(lines)
    (status,) = fresh.up().json("status")
    omni, rvc = sorted(status["warnings"], key=lambda warning: "tts_rvc" in warning)
    assert "it is a llama model" in omni
    assert "change tts_omni.model" in omni
    assert "has no hubert_base/pytorch_model.bin" in rvc
    for name in ("tts_omni", "tts_rvc"):
        assert (status["services"][name]["state"], status["services"][name]["restarts"]) == (
            "failed",
            0,
        )
    assert fresh.json("ask", "What time is it?")[0]["voice"] == "kokoro"
    assert fresh.outside.requests == []
