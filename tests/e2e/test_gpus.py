"""Pinning, and what a home says when it lacks a card or an extra. CUDA itself is never found."""

import subprocess
import sys

import pytest
import soundfile

from common.audio import MIC_RATE
from deploy.gpu.devices import find_gpus
from tests.support import nvml
from tests.support.page import add_config
from tests.support.stack import CONFIG, SMALL_STT, Stack

pytestmark = pytest.mark.skipif(bool(find_gpus()), reason="it needs a machine with no card")

# It lists a card, aborts whenever it is given one, and is otherwise the binding's server.
LLAMA_SERVER = f"""#!{sys.executable}
import os, sys
from pathlib import Path
from services.llm.server import ServerSettings, serve_in_process
if "--list-devices" in sys.argv:
    sys.exit(print("Available devices:\\n  CUDA0: NVIDIA"))
option = dict(zip(sys.argv[1::2], sys.argv[2::2]))
if option["--n-gpu-layers"] != "0" and os.environ["ABORTS"]:
    os.abort()
slots = Path(option["--slot-save-path"])
serve_in_process(ServerSettings(Path(option["--model"]), option["--host"], False, True, slots))
"""


def up_with_two_cards(stack, tmp_path, *, aborts):
    (tmp_path / "llama-server").write_text(LLAMA_SERVER)
    (tmp_path / "llama-server").chmod(0o700)
    env = {"CARDS": "RTX 5060 Ti,RTX 5060 Ti", "ABORTS": "1" if aborts else ""}
    env["PATH"] = f"{tmp_path}:{stack.env['PATH']}"
    command = [sys.executable, "-m", "tests.support.nvml", "up", "--detach"]
    done = subprocess.run(command, env=stack.env | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_each_process_sees_only_its_own_card(tmp_path):
    with Stack(tmp_path) as stack:
        stack.home.config_file.write_text(f'{CONFIG}stt.gpu = "cpu"\nvad.gpu = "{nvml.uuid(0)}"')
        add_config(stack, stack.scripted("stt", "tts_piper"))
        said = up_with_two_cards(stack, tmp_path, aborts=False)
        services = stack.services()
        environments = {name: stack.process(name).environ() for name in services}
        seen = {name: one["CUDA_VISIBLE_DEVICES"] for name, one in environments.items()}
        assert seen == dict.fromkeys(services, "") | {"llm": "1", "vad": nvml.uuid(0)}
        assert {one["CUDA_DEVICE_ORDER"] for one in environments.values()} == {"PCI_BUS_ID"}
        assert (services["llm"]["device"], services["llm"]["restarts"]) == ("cuda:1", 0)
        assert said.count("voice install kokoro") == 1
    assert stack.processes() == []


def test_a_warm_up_that_raises_or_aborts_on_the_card_moves_to_the_cpu(tmp_path, speech):
    with Stack(tmp_path, INGLENOOK_VOICE__CHAIN="piper", INGLENOOK_STT__MODEL=SMALL_STT) as stack:
        add_config(stack, stack.scripted("tts_piper"))
        said = up_with_two_cards(stack, tmp_path, aborts=True)
        (status,) = stack.json("status")
        llm, stt = sorted(status["warnings"])
        assert (
            "llm runs on the CPU, because its warm-up on the card failed: its process died" in llm
        )
        assert "stt runs on the CPU, because its warm-up on the card failed" in stt
        assert (said.count(llm), said.count(stt)) == (1, 1)
        assert {one["device"] for one in status["services"].values()} == {"cpu"}
        soundfile.write(tmp_path / "question.wav", speech("What do pandas eat?"), MIC_RATE)
        (reply,) = stack.json("ask", "--wav", tmp_path / "question.wav")
        assert (reply["route"], reply["outcome"]) == ("llm", "answered")


def test_a_missing_extra_or_card_gets_one_message_while_the_house_answers(tmp_path, llm):
    with Stack(tmp_path) as stack:
        stack.configure(f"""
            llm.url = "{llm.url}"
            voice.chain = ["omni", "rvc", "kokoro"]
            tts_rvc.python = "deleted/bin/python"
            tts_kokoro.engine = "torch"
            stt.gpu = 3
            stt.model = "{SMALL_STT}"
        """)
        said = stack.run("up", "--detach").stderr
        fixes = ["install omni", "install rvc", "install kokoro", "stt.gpu is 3, but"]
        (status,) = stack.json("status")
        for text in (said, " ".join(status["warnings"])):
            assert [text.count(fix) for fix in fixes] == [1] * len(fixes)
        assert stack.process("stt").environ()["CUDA_VISIBLE_DEVICES"] == "3"
        assert status["services"]["tts_omni"]["state"] == "failed"
        assert stack.json("ask", "What time is it?")[0]["voice"] == "kokoro"
        assert "voice install omni" in stack.refusal("voice", "design", "owl", "male")
        (tmp_path / "dad.pth").touch()
        assert "voice install rvc" in stack.refusal("voice", "add", "dad", tmp_path / "dad.pth")
