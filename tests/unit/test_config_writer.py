import pytest

from common.config.reader import load_config
from common.config.writer import set_keys
from common.runtime.errors import UserError

CHANGES = {"voice.name": 'gran "b"\\', "tts_omni.python": "/a b/python"}


@pytest.mark.parametrize(
    "before",
    [
        "",
        "# ours\n[voice]  # keep\nchain = ['piper']\n\n[home]\nplace = 'Leeds'",
        "\ufeff[home]\r\nplace = 'Leeds' # keep\r\n",
        "voice.chain = ['piper'] # keep\nhome.place = 'Leeds'\ntts_omni.steps = 8",
        "home.place = 'Leeds'\nhome.units = 'uk'\n[home.pronounce]\nNiamh = 'Neeve'\n",
        "voice = { name = 'old', chain = ['piper'] }\n",
        "tts_omni.steps = 8\nhome.place = 'Leeds'\ntts_omni.gpu = 'cpu'\n[llm]\ntools = false\n",
    ],
)
def test_only_the_keys_change(home, before):
    file = home.config_file
    file.write_bytes(before.encode())
    expected = load_config(file, {}).model_dump()
    expected["voice"]["name"], expected["tts_omni"]["python"] = CHANGES.values()
    set_keys(file, CHANGES)
    after = file.read_bytes().decode()
    assert load_config(file, {}).model_dump() == expected
    assert after.count("#") == before.count("#")
    assert after.count("\r\n") == (after.count("\n") if "\r" in before else 0)


def test_a_link_and_its_files_mode_are_kept(home, tmp_path):
    (tmp_path / "real.toml").touch(mode=0o600)
    home.config_file.symlink_to(tmp_path / "real.toml")
    set_keys(home.config_file, CHANGES)
    assert home.config_file.is_symlink()
    assert (tmp_path / "real.toml").stat().st_mode & 0o777 == 0o600
    assert "gran" in (tmp_path / "real.toml").read_text()


def test_a_file_with_a_mistake_is_left_alone(home):
    home.config_file.write_text("[voice\n")
    with pytest.raises(UserError, match="not valid TOML"):
        set_keys(home.config_file, CHANGES)
    assert home.config_file.read_text() == "[voice\n"


def test_a_variable_that_would_override_the_key_is_named(home, monkeypatch):
    monkeypatch.setenv("INGLENOOK_VOICE__NAME", "dad")
    with pytest.raises(UserError, match="INGLENOOK_VOICE__NAME is set"):
        set_keys(home.config_file, CHANGES)
