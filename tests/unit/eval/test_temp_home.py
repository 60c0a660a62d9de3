import os

from common.config.reader import load_config
from inglenook.eval.temp_home import caveats, temporary_home

SETTINGS = """
home = {zone = "Europe/London", pronounce = {Niamh = "neeve"}}
llm.model = "models/own.gguf"
stt.model = "openai/whisper-base"
gateway = {http_port = 80, end_of_speech_ms = 700}
bridge = {wyoming = true, satellites = {Shed = "127.0.0.1:9"}}
mcp.lights = {command = "lights", safe = ["*"]}
"""


def test_it_has_the_owners_settings_and_reaches_nothing_real(home, tmp_path, monkeypatch):
    monkeypatch.setenv("INGLENOOK_BRIDGE__OPENAI", "true")
    monkeypatch.setenv("INGLENOOK_TTS_KOKORO__VOICE", "bf_emma")
    home.config_file.write_text(SETTINGS)
    home.persona_file.write_text("You are Pip.")
    for file in (model := tmp_path / "models/own.gguf", voice := home.data / "voices/a/gran.wav"):
        file.parent.mkdir(parents=True)
        file.write_text("real")
    owners = load_config(home.config_file)
    with temporary_home(home, owners) as spare:
        config = load_config(spare.config_file)
        assert spare.persona_file.read_text() == "You are Pip."
        assert (spare.data / "voices/a/gran.wav").read_text() == "real"
    assert (config.llm.model, config.stt.model) == (str(model), "openai/whisper-base")
    assert (config.tts_kokoro.voice, config.home.pronounce) == ("bf_emma", {"Niamh": "neeve"})
    assert (config.gateway.end_of_speech_ms, config.gateway.http_port) == (700, 0)
    assert config.chain == owners.chain
    assert not (config.bridge.is_on or config.mcp)
    assert list(caveats(home, owners)) == ["The throwaway home leaves out [mcp.lights]."]
    assert (spare.data.exists(), voice.read_text()) == (False, "real")
    assert os.environ["INGLENOOK_BRIDGE__OPENAI"] == "true"
