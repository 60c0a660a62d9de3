import pytest

from common.config.reader import load_config
from common.runtime.errors import UserError

CLEAN = '[home]\nzone = "America/New_York"\n\n[gateway]\nhttp_port = 9000\n'


def load(home, content, **env):
    home.config_file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(home.config_file, env)


def test_no_file_gives_the_defaults(home):
    config = load_config(home.config_file, {})
    assert (config.gateway.host, config.gateway.http_port) == ("0.0.0.0", 8440)
    assert not config.online.weather
    assert not config.logs.transcripts


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("America/New_York", " america/new york "),
        CLEAN.replace("9000", '"9000"'),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(home, content):
    config = load(home, content)
    assert (config.home.zone, config.gateway.http_port) == ("America/New_York", 9000)


@pytest.mark.parametrize("typed", ['"21:30"', '"9:30 pm"', '"9.30PM"', '"21.30"', "21:30:00"])
def test_the_sleep_hours_may_be_written_in_any_usual_way(home, typed):
    assert load(home, f"[home]\nsleep_from = {typed}").home.sleep_from == "21:30"


def test_the_environment_overrides_one_key(home):
    config = load(home, CLEAN, INGLENOOK_GATEWAY__HTTP_PORT="0", INGLENOOK_TTS_PIPER__GPU="1")
    assert (config.gateway.http_port, config.tts_piper.gpu) == (0, "1")
    assert config.home.zone == "America/New_York"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("[gateway]\nhttp_prot = 1", "did you mean gateway.http_port"),
        ("[gatway]", "did you mean gateway"),
        ("[gateway]\nhttp_port = 70000", "gateway.http_port cannot be 70000"),
        ('[gateway]\nhost = "nook.local"', "0.0.0.0 for the house"),
        ('[gateway]\nnames = ["https://nook.example.org"]', "no https://"),
        ('[gateway]\nproxies = ["nginx"]', "addresses or networks"),
        ("[home]\nsleep_from = 10", "a time in quotes"),
        ("[home]\nsleep_from = 22.3", "a time in quotes"),
        ('[home]\nsleep_from = "25:00"', "a time in quotes"),
        ('[home]\nzone = "Europe/Londn"', "did you mean Europe/London"),
        ("[home]\nzone = UTC", "line 2"),
        ('llm = "big"', "llm is a section"),
        ('[llm]\nurl = "localhost:11434"', "such as http://"),
        ('[voice]\nchain = ["robot"]', "voice.chain cannot be 'robot'"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(home, content, named):
    with pytest.raises(UserError, match=named) as caught:
        load(home, content)
    assert str(home.config_file) in str(caught.value)


def test_a_mistake_in_the_environment_names_the_variable(home):
    with pytest.raises(UserError, match=r"^INGLENOOK_STT__GPU: stt\.gpu cannot be 'first'"):
        load(home, CLEAN, INGLENOOK_STT__GPU="first")


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_llm_url_replaces_the_bundled_server(home, path):
    config = load(home, f'[llm]\nurl = "http://127.0.0.1:9{path}"')
    assert config.llm.url == "http://127.0.0.1:9/v1"
    assert "llm" not in config.services
