"""Starting and stopping. Each test has a home of its own, beside the shared one."""

import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from urllib.parse import urlsplit

import httpx
import pytest

from common.config.settings import Config
from common.models import store
from harness.stack import COMMAND
from tests.support.loopback import conversation
from tests.support.stack import HOUSE, PASSWORD, Stack


@pytest.fixture
def light(tmp_path, llm):
    """A home that is not yet up, with scripted services and the owner's own LLM server."""
    with Stack(tmp_path) as stack:
        yield stack.script(llm)


def assert_nothing_is_left(stack):
    assert stack.processes() == []
    assert not stack.home.runtime.exists()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def up_in_the_foreground(stack):
    # A shell ignores SIGINT for what it starts in the background, as it may have these tests.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*COMMAND, "up"], env=stack.env, preexec_fn=heeding, **output) as up:
        yield up


def test_a_new_home_is_closed_until_it_has_a_password_and_stops_cleanly_either_way(light):
    (started,) = light.json("up", "--detach")
    assert set(light.services()) == {"gateway", "vad", "stt", "brain", "tts_piper", "watchdog"}
    assert list(map(conversation, light.llm.bodies)) == [["Say hello."]]  # to load the model
    assert (started["tablet_urls"], started["https_url"]) == ([], None)
    with httpx.Client(trust_env=False) as http:
        house_url = started["url"].replace("127.0.0.1", HOUSE)
        with pytest.raises(httpx.ConnectError):
            http.get(house_url)
        statuses = [
            http.post(f"{started['url']}/admin/api/password", json=body).status_code
            for code in ("", urlsplit(started["set_up"]).fragment)
            for body in ({"password": "short", "code": code}, {"password": PASSWORD, "code": code})
        ]
        assert statuses == [400, 401, 400, 200]
        assert "Set up this device" in http.get(house_url).text
    assert light.json("down") == [{"stopped": True}]
    assert_nothing_is_left(light)
    assert light.json("down") == [{"stopped": False}]
    assert "Start it with `inglenook up`" in light.refusal("status")

    with up_in_the_foreground(light) as up:
        printed = "".join(takewhile(lambda line: "is ready" not in line, up.stdout))
        assert up.poll() is None
        up.send_signal(signal.SIGINT)
    assert all(part in printed for part in (f"http://{HOUSE}:", "▄▄▄▄▄", "fingerprint"))
    assert_nothing_is_left(light)


def test_a_signal_during_the_start_stops_everything(light):
    with up_in_the_foreground(light) as up:
        wait_until(lambda: len(light.processes()) > 3)
        up.send_signal(signal.SIGTERM)
    assert_nothing_is_left(light)


def test_a_port_in_use_is_named(light):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = light.refusal("up", "--detach", INGLENOOK_GATEWAY__HTTP_PORT=str(port))
    assert f"Port {port} is in use" in message
    assert "gateway.http_port" in message
    assert_nothing_is_left(light)


def test_a_config_mistake_is_named(light):
    light.home.config_file.write_text("[stt]\nmodle = 'small'")
    assert "did you mean stt.model" in light.refusal("up", "--detach")
    assert_nothing_is_left(light)


def test_a_truncated_model_is_named_with_no_attempt_to_go_out(light, tmp_path):
    whole = store.require("tts_piper", light.home, Config()).weights
    shutil.copy(f"{whole}.json", tmp_path / "voice.onnx.json")
    (tmp_path / "voice.onnx").write_bytes(whole.read_bytes()[:1_000_000])
    real = {"INGLENOOK_TTS_PIPER__PYTHON": "", "INGLENOOK_TTS_PIPER__MODEL": "voice.onnx"}
    message = light.refusal("up", "--detach", **real)
    assert f"Could not load {tmp_path / 'voice.onnx'}" in message
    assert "Replace it" in message
    assert light.outside.requests == []
    assert_nothing_is_left(light)


def test_a_missing_model_with_no_hub_is_named(light, tmp_path):
    # The hub's library reads its address once, on import.
    done = light.spawn("up", "--detach", INGLENOOK_MODELS=str(tmp_path / "empty"))
    assert done.returncode == 1
    assert "Could not fetch model.bin" in done.stderr.splitlines()[-1]
    assert light.outside.requests
    assert_nothing_is_left(light)
