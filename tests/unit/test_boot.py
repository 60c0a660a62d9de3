"""What keeps a home running: the unit, the agent, the compose files and the logs' limits."""

import configparser
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from common.config.settings import Config
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy import boot
from deploy.gpu.plan import GpuPlan, Placement
from deploy.supervisor.config import config_file, write_config
from inglenook.cli import service

CONTAINER = Path(boot.__file__).with_name("container")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def awkward(tmp_path):
    return Home.at(tmp_path / 'Ann\'s "100%" $HOME\\; é', tmp_path / "models")


@pytest.fixture
def as_a_user(tmp_path, monkeypatch):
    """With programs in place of systemctl and loginctl, which note what they are asked."""
    for name in ("systemctl", "loginctl"):
        (program := tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "$HOME/asked"\n')
        program.chmod(0o700)
    monkeypatch.setattr(os, "getuid", lambda: 1234)
    monkeypatch.setattr(sys, "platform", "linux")
    for name, value in (("HOME", tmp_path), ("PATH", tmp_path), ("INGLENOOK_HOME", tmp_path / "h")):
        monkeypatch.setenv(name, str(value))
    return lambda: (tmp_path / "asked").read_text().splitlines()


@needs("systemd-analyze")
@pytest.mark.parametrize("uid", [0, 1234])
def test_systemd_finds_nothing_wrong_with_the_unit_and_reads_its_home(
    awkward, tmp_path, monkeypatch, uid
):
    monkeypatch.setattr(os, "getuid", lambda: uid)
    unit = boot.systemd_unit(awkward)
    (file := tmp_path / unit.path.name).write_text(unit.text)
    verify = ["systemd-analyze", "verify", file]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert (done.returncode, [one for one in done.stderr.splitlines() if file.name in one]) == (
        0,
        [],
    )
    env = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run(verify, capture_output=True, text=True, env=env).stdout
    assert f"Environment: INGLENOOK_HOME={awkward.config_file.parent}\n" in dump


def test_install_enables_it_for_boot_and_uninstall_takes_it_back(as_a_user):
    service.install()
    unit = boot.systemd_unit(Home.from_env()).path
    assert "--no-link" in unit.read_text()
    service.uninstall()
    assert not unit.exists()
    assert as_a_user() == [
        "systemctl --user daemon-reload",
        f"systemctl --user enable {unit.name}",
        "loginctl enable-linger",
        f"systemctl --user start {unit.name}",
        f"systemctl --user disable --now {unit.name}",
    ]


def test_install_says_what_is_left_to_run_and_keeps_a_key_out_of_the_unit(
    as_a_user, tmp_path, monkeypatch
):
    (tmp_path / "loginctl").unlink()
    with pytest.raises(UserError, match=r"not in force.*run: loginctl enable-linger && systemctl"):
        service.install()
    monkeypatch.setenv("INGLENOOK_LLM__API_KEY", "hush")
    with pytest.raises(UserError, match=r"Move it to config\.toml"):
        service.install()


def test_install_names_the_status_of_a_program_that_fails_silently(as_a_user, tmp_path):
    (tmp_path / "loginctl").write_text("#!/bin/sh\nexit 4\n")
    with pytest.raises(UserError, match=r"loginctl failed \(exit status 4\)"):
        service.install()


def test_the_agent_starts_this_home_and_again_after_a_failure(awkward):
    agent = plistlib.loads(boot.launchd_agent(awkward).text.encode())
    assert agent["EnvironmentVariables"]["INGLENOOK_HOME"] == str(awkward.config_file.parent)
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})


@needs("docker-compose")
@pytest.mark.parametrize("name", ["compose.yaml", "compose.gpu.yaml"])
def test_a_compose_file_is_valid_and_has_a_user_a_health_check_and_volumes(name):
    command = ["docker-compose", "--file", CONTAINER / name, "config"]
    (box,) = yaml.safe_load(subprocess.check_output(command))["services"].values()
    assert (box["user"], len(box["volumes"])) == ("1000:1000", 2)
    assert box["healthcheck"]["test"][-1] == "deploy.healthcheck"
    assert (Path(box["build"]["context"]) / box["build"]["dockerfile"]).exists()
    assert ("nvidia" in str(box)) == ("gpu" in name)


def test_every_log_has_a_limit(home):
    config = Config.model_validate({"bridge": {"openai": True}})
    write_config(
        home, config, GpuPlan([], dict.fromkeys(config.services, Placement())), held_back=[]
    )
    (written := configparser.RawConfigParser()).read(config_file(home))
    logs = [(one, key) for one in written.values() for key in one if key.endswith("logfile")]
    assert len(logs) == len(config.services) + 1
    assert all(one[f"{key}_maxbytes"].endswith("MB") and one[f"{key}_backups"] for one, key in logs)
