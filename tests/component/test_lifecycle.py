"""Starting and stopping. Each test has a home of its own, beside the shared one."""

import shutil
import signal
import socket
import subprocess
import time
from functools import partial

import pytest

from common.config import Config
from common.models import store
from harness.stack import COMMAND
from tests.support.loopback import conversation
from tests.support.stack import Stack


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


async def test_a_home_with_its_own_llm_converses_and_goes_down_cleanly(light, llm):
    light.up()
    assert set(light.services()) == {"gateway", "vad", "stt", "brain", "tts_piper", "watchdog"}
    async with light.client() as client:
        reply = await client.ask("Who is there?")
        await client.ask("And then?")
        await client.ask("Start over")
        await client.ask("Who are you?")
    assert (reply.text, reply.route, reply.voice) == ("Hello there.", "llm", "piper")
    assert list(map(conversation, llm.bodies)) == [
        ["Say hello."],
        ["Who is there?"],
        ["Who is there?", "Hello there.", "And then?"],
        ["Who are you?"],
    ]
    assert light.json("down") == [{"stopped": True}]
    assert_nothing_is_left(light)
    assert light.json("down") == [{"stopped": False}]
    assert "Start it with `inglenook up`" in light.refusal("status")


@pytest.mark.parametrize(
    ("stop", "after"), [(signal.SIGINT, "is ready"), (signal.SIGTERM, "is starting")]
)
def test_a_signal_to_the_foreground_stops_everything(light, stop, after):
    # A shell ignores SIGINT for what it starts in the background, as it may have these tests.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"env": light.env, "stderr": subprocess.PIPE, "text": True, "preexec_fn": heeding}
    with subprocess.Popen([*COMMAND, "up"], **options) as up:
        if after == "is ready":
            assert any(after in line for line in up.stderr)
        else:
            wait_until(lambda: len(light.processes()) > 3)
        up.send_signal(stop)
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
    message = light.refusal("up", "--detach", INGLENOOK_MODELS=str(tmp_path / "empty"))
    assert "Could not fetch model.bin" in message
    assert light.outside.requests
    assert_nothing_is_left(light)
