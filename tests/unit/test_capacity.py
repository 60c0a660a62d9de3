"""Which language model a machine gets, and what the owner is told of a slow or unfit one."""

from types import SimpleNamespace

import pytest

from common.config.settings import Config
from common.models.catalogue import candidates
from common.network.llm_client import check_processor
from common.runtime import hardware
from common.runtime.errors import UserError
from deploy import capacity
from deploy.gpu.plan import plan_this_machine
from inglenook.doctor.llm import rate_speed


def first_choice(home, monkeypatch, speed, free_gb):
    memory = SimpleNamespace(total=16e9, available=free_gb * 1e9)
    monkeypatch.setattr("deploy.gpu.plan.find_gpus", list)
    monkeypatch.setattr(capacity, "_measure_speed", lambda: speed)
    monkeypatch.setattr(capacity.psutil, "virtual_memory", lambda: memory)
    return candidates("llm", home, plan_this_machine(home, Config()).applied_to(Config()))[0]


@pytest.mark.parametrize(
    ("speed", "free_gb", "size"),
    [(50, 12, "4B"), (50, 4, "1.7B"), (9, 12, "1.7B"), (4, 12, "360M"), (50, 3, "360M")],
)
def test_the_model_goes_by_speed_and_free_memory(home, monkeypatch, speed, free_gb, size):
    assert f"-{size}-" in first_choice(home, monkeypatch, speed, free_gb).name


def test_a_busy_moment_does_not_change_it(home, monkeypatch):
    assert first_choice(home, monkeypatch, 50, 12) == first_choice(home, monkeypatch, 1, 1)
    assert capacity.measure_capacity(home, anew=True).profile == "tiny"


@pytest.mark.parametrize(("has_metal", "gpu"), [(True, None), (False, "cpu")])
def test_the_plan_leaves_a_mac_its_metal(home, monkeypatch, has_metal, gpu):
    monkeypatch.setattr("deploy.gpu.plan.find_gpus", list)
    monkeypatch.setattr(hardware, "has_metal", lambda: has_metal)
    plan = plan_this_machine(home, Config(llm={"profile": "light"}))
    assert plan.settings.get(("llm", "gpu")) == gpu


def test_a_processor_with_no_avx2_needs_a_server_of_its_own(tmp_path, monkeypatch):
    (info := tmp_path / "cpuinfo").write_text("flags : sse4_2 avx")
    monkeypatch.setattr(hardware, "_CPU_INFO", info)
    monkeypatch.setattr(hardware.platform, "machine", lambda: "x86_64")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"no AVX2.*llama-server.*llm\.url"):
        check_processor()
    (tmp_path / "llama-server").touch(0o700)
    check_processor()


@pytest.mark.parametrize(
    ("first_s", "last_s", "state"), [(1, 4, "ok"), (5, 8, "warning"), (1, 20, "warning")]
)
def test_the_doctor_says_what_to_change_if_an_answer_is_slow(first_s, last_s, state):
    arrivals = [(first_s, "The sun warms them "), (last_s, "word " * 20)]
    finding = rate_speed(arrivals, Config(llm={"profile": "light"}))
    assert (finding.state, 'llm.profile = "tiny"' in finding.detail) == (state, state != "ok")
