import json
import os
import sys

import pynvml
import pytest
from typer.testing import CliRunner

from common.config.settings import Config
from common.models.catalogue import candidates, roles
from common.runtime.process_record import ProcessRecord
from deploy.gpu import devices
from deploy.gpu.plan import plan_this_machine
from inglenook.cli import app, output
from tests.support import nvml

INSTALLED = {name: {"python": "python"} for name in ("tts_omni", "tts_rvc", "tts_kokoro")}
TWO = ["RTX 5060 Ti", "RTX 5060 Ti"]


@pytest.fixture
def planned(home, monkeypatch):
    """Gives the plan, the services on each card, and the LLM that would be fetched."""
    monkeypatch.setattr("deploy.gpu.plan.llm_has_cuda", lambda _: True)
    monkeypatch.setattr("deploy.capacity._measure_speed", lambda: 9.0)

    def plan_for(names, base=INSTALLED, **sections):
        nvml.answer_with(monkeypatch.setattr, names)
        config = Config.model_validate(base | sections)
        plan = plan_this_machine(home, config)
        on_gpus = [
            {name for name, place in plan.placements.items() if place.gpu == gpu}
            for gpu in plan.gpus
        ]
        return plan, on_gpus, candidates("llm", home, plan.applied_to(config))[0].name

    return plan_for


@pytest.mark.parametrize("names", [TWO, ["RTX 4060 Ti", "RTX 5060 Ti"]])
def test_with_two_cards_the_clone_has_the_first_to_itself(planned, names):
    plan, on_gpus, llm = planned(names)
    assert on_gpus == [{"tts_omni"}, {"llm", "stt", "tts_kokoro", "tts_rvc"}]
    assert (plan.profile, plan.warnings, llm) == ("two GPUs", [], "Qwen/Qwen3-14B-GGUF")
    assert (
        plan.placements["gateway"].visible_devices == plan.placements["vad"].visible_devices == ""
    )


def test_the_larger_of_two_cards_is_the_shared_one(planned):
    assert planned(["RTX 3090", "RTX 3070"])[1][1] == {"tts_omni"}


def test_on_one_card_the_llm_shrinks_to_leave_room_for_the_clone(planned):
    plan, (on_gpu,), llm = planned(["RTX 5060 Ti"])
    assert (plan.profile, len(on_gpu), llm) == (
        "one GPU",
        5,
        "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    )
    assert planned(["RTX 5060 Ti"], base={})[1:] == ([{"stt", "llm"}], "Qwen/Qwen3-14B-GGUF")


def test_what_does_not_fit_stays_on_the_cpu_and_is_named(planned):
    plan, (on_gpu,), llm = planned(["GTX 1650"])
    assert on_gpu == {"stt", "tts_kokoro"}
    assert [warning.split(",")[0] for warning in plan.warnings] == [
        f"The plan cannot fit {name}" for name in ("tts_omni", "tts_rvc", "llm")
    ]
    assert "14B" not in llm


def test_the_owners_pinning_stands_even_if_it_cannot_fit(planned):
    pins = {"llm": {"gpu": "0", "model": "Qwen/Qwen3-14B-GGUF"}, "stt": {"gpu": "cpu"}}
    plan, on_gpus, _ = planned(["RTX 3070", "RTX 3060"], base={}, **pins)
    assert on_gpus == [{"llm"}, set()]
    assert "card 0 has 8,589 MB, and llm may need 10,500 MB" in plan.warnings[0]


@pytest.mark.parametrize("typed", [nvml.uuid(1), nvml.uuid(1).upper(), nvml.uuid(1)[:12], 1, "01"])
def test_a_card_is_named_by_index_or_uuid(planned, typed):
    plan, on_gpus, _ = planned(TWO, base={}, stt={"gpu": typed}, llm={"gpu": "cpu"})
    assert (on_gpus, plan.warnings) == ([set(), {"stt"}], [])


@pytest.mark.parametrize("names", [[], TWO])
def test_a_card_that_does_not_exist_gets_one_message_and_the_cpu(planned, names):
    plan, _, _ = planned(names, stt={"gpu": "2"})
    (warning,) = plan.warnings
    assert "stt.gpu is 2, but this machine has no such card" in warning
    assert ("1 (NVIDIA GeForce RTX 5060 Ti)" if names else "driver") in warning
    assert plan.settings["stt", "gpu"] == "cpu"


def test_a_server_without_cuda_is_not_given_a_model_for_a_card(planned, monkeypatch):
    monkeypatch.setattr("deploy.gpu.plan.llm_has_cuda", lambda _: False)
    plan, on_gpus, llm = planned(TWO)
    assert "llm" not in on_gpus[1]
    assert "14B" not in llm
    assert "CUDA build of llama-server" in plan.warnings[0]


@pytest.mark.parametrize(("listed", "has_cuda"), [("  CUDA0: NVIDIA (16 MiB)", True), ("", False)])
def test_the_servers_own_list_of_devices_is_read(tmp_path, monkeypatch, listed, has_cuda):
    (tmp_path / "llama-server").write_text(f"#!/bin/sh\necho 'Available devices:\n{listed}'")
    (tmp_path / "llama-server").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert devices.llm_has_cuda(sys.executable) == has_cuda


def test_with_no_driver_nothing_changes(home, monkeypatch):
    def fail():
        raise pynvml.NVMLError(pynvml.NVML_ERROR_DRIVER_NOT_LOADED)

    monkeypatch.setattr(pynvml, "nvmlInit", fail)
    plan = plan_this_machine(home, Config())
    assert (plan.profile, plan.warnings) == ("no GPU", [])
    assert roles(plan.applied_to(Config())) == ["encoder", "stt", "tts_kokoro", "tts_piper", "llm"]


def test_the_command_shows_memory_expected_and_used(home, planned, monkeypatch):
    nvml.answer_with(monkeypatch.setattr, ["RTX 5060 Ti"], {os.getpid(): 700, 1: 6000})
    monkeypatch.setattr("common.storage.home.Home.from_env", lambda: home)
    monkeypatch.setattr(output, "_as_json", True)
    ProcessRecord.begin(home, "stt")
    shown = json.loads(CliRunner().invoke(app, ["gpu"]).stdout)
    stt = next(one for one in shown["services"] if one["service"] == "stt")
    assert (stt["gpu"], stt["expected_mb"], stt["used_mb"]) == ("0", 1000, 734)
    assert (shown["cards"][0]["expected_mb"], shown["cards"][0]["used_mb"]) == (11_500, 7025)
    assert "other programs hold 6,291 MB of card 0" in shown["warnings"][0]
