"""The commands that use a running home's models."""

import psutil
import pytest
import soundfile

from inglenook.eval.words import plain_words
from tests.support.stack import LLM


@pytest.fixture
def question(speech, tmp_path):
    file = tmp_path / "question.wav"
    samples = speech("What time is it?", 44100)
    soundfile.write(file, samples[:, None].repeat(2, axis=1), 44100, "PCM_24")
    return file


def test_status_shows_each_service_as_its_own_ready_process(stack):
    (status,) = stack.json("status")
    services = status["services"]
    assert status["url"] == stack.url
    voices = {"tts_kokoro", "tts_piper"}
    assert set(services) == {"gateway", "vad", "stt", "brain", "llm", "watchdog", *voices}
    assert {(one["state"], one["device"]) for one in services.values()} == {("ready", "cpu")}
    assert len({one["pid"] for one in services.values()}) == 8
    assert services["llm"]["model"] == LLM
    assert stack.spawn("ctl", "pid", "stt").stdout.strip() == str(services["stt"]["pid"])


def test_nothing_goes_out_and_only_the_gateway_listens_on_loopback(stack):
    sockets = [one for process in stack.processes() for one in process.net_connections()]
    listening = [one.laddr for one in sockets if one.status == psutil.CONN_LISTEN]
    assert [f"http://{ip}:{port}" for ip, port in listening] == [stack.url]
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
    assert stack.outside.requests == []


def test_ask_takes_a_recording_saves_the_answer_and_logs_no_words(stack, question, tmp_path):
    (reply,) = stack.json("ask", "--wav", question, "--out", tmp_path / "answer.wav")
    assert plain_words(reply["heard"]) == "what time is it"
    assert (reply["route"], reply["outcome"], reply["voice"]) == ("clock", "answered", "kokoro")
    assert reply["first_audio_ms"] > 0
    assert 0.8 < soundfile.info(tmp_path / "answer.wav").duration < 4
    logged = stack.json("logs", "-n", "1000")
    assert [line["route"] for line in logged if line["message"] == "turn ended"][-1] == "clock"
    assert reply["heard"] not in str(logged)
    assert reply["text"] not in str(logged)


def test_say_speaks(stack, tmp_path):
    assert stack.json("say", "Hi.", "--out", tmp_path / "hi.wav")[0]["voice"] == "kokoro"
    assert soundfile.info(tmp_path / "hi.wav").samplerate == 24000


def test_probes_of_hearing(stack, question):
    ((start, end),) = stack.json("probe", "vad", question)[0]["speech"]
    assert end - start == pytest.approx(soundfile.info(question).duration, abs=0.25)
    for options in ([], ["--exact"]):
        (heard,) = stack.json("probe", "stt", question, *options)
        assert (heard["file"], plain_words(heard["text"])) == (str(question), "what time is it")


def test_probes_of_thinking(stack):
    (clock,) = stack.json("probe", "brain", "What's the date?")
    assert (clock["route"], clock["action"], clock["args"]["day"]) == (
        "clock",
        "clock.date",
        "today",
    )
    (dry,) = stack.json("probe", "brain", "Why is grass green?", "--dry-run")
    assert (dry["route"], dry["reply"]) == ("llm", "")
    assert stack.json("probe", "llm", "Say hello.")[0]["reply"]
    assert stack.json("probe", "gateway")[0]["url"] == stack.url


@pytest.mark.parametrize("voice", ["tts_kokoro", "tts_piper"])
def test_each_voice_says_its_text(stack, voice, tmp_path):
    out = tmp_path / "out.wav"
    (made,) = stack.json("probe", voice, "Good morning, my friend.", "--out", out)
    assert made["seconds"] == pytest.approx(soundfile.info(out).duration, abs=0.01)
    assert "morning" in plain_words(stack.json("probe", "stt", out)[0]["text"])


def test_models_shows_one_installed_for_each_role(stack):
    installed = {row["role"] for row in stack.json("models") if row["state"] == "installed"}
    assert installed == {"encoder", "stt", "llm", "tts_kokoro", "tts_piper"}
