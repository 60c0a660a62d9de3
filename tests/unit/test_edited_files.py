"""`config.toml` and `persona.txt`, as Notepad and TextEdit save them."""

import os
import re
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from common.config.persona import load_persona, read_persona, renamed, save_persona
from common.config.reader import load_config
from common.config.toml_text import read_toml_text
from common.config.writer import set_keys
from common.runtime.errors import UserError

CONFIG = """\
# Zoë’s “own” settings — keep
[home]
place = "St John’s"  # not 'Leeds'
wake_word = "Hey Jarvis"
sleep_from = "9:30 pm"

[home.pronounce]
"Zoë" = "zo-ee"

[voice]
chain = ["kokoro", "piper"]
"""
PERSONA = "Your name is Little Pip.\nYou love café jokes.\n"


def curled(text, opening, closing):
    return re.sub('"([^"]*)"', rf"{opening}\1{closing}", text)


SAVED = {
    "mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
}
TYPED = {
    "curly quotes": lambda text: curled(text, "“", "”"),
    "one curly quote": lambda text: text.replace('Jarvis"', "Jarvis”").replace('"9', "“9"),
    "backward quotes": lambda text: curled(text, "”", "”"),
    "curly single quotes": lambda text: curled(text, "‘", "’"),
}
FILES = {"config.toml": (CONFIG, load_config), "persona.txt": (PERSONA, load_persona)}


@pytest.mark.parametrize("way", SAVED | TYPED)
def test_a_config_reads_as_a_clean_one(home, way):
    home.config_file.write_bytes((SAVED | TYPED)[way](CONFIG).encode())
    config = load_config(home.config_file, {})
    assert (config.home.place, config.home.wake_word) == ("St John’s", "Hey Jarvis")
    assert (config.home.sleep_from, config.home.pronounce) == ("21:30", {"Zoë": "zo-ee"})
    assert config.chain == ["kokoro", "piper"]


@pytest.mark.parametrize("way", ["mark", "crlf", "mark and crlf", "cr"])
def test_a_change_leaves_every_other_byte_alone(home, way):
    home.config_file.write_bytes(SAVED[way](CONFIG).encode())
    home.persona_file.write_bytes(SAVED[way](PERSONA).encode())
    set_keys(home.config_file, {"home.wake_word": "Alexa"})
    save_persona(home.persona_file, renamed(read_persona(home.persona_file), "Ember"))
    config, persona = CONFIG.replace("Hey Jarvis", "Alexa"), PERSONA.replace("Little Pip", "Ember")
    assert home.config_file.read_bytes().decode() == SAVED[way](config)
    assert home.persona_file.read_bytes().decode() == SAVED[way](persona)


def test_a_change_straightens_the_quotes_outside_comments(home):
    home.config_file.write_bytes(TYPED["curly quotes"](CONFIG).encode())
    set_keys(home.config_file, {"home.wake_word": "Alexa"})
    assert home.config_file.read_bytes().decode() == CONFIG.replace("Hey Jarvis", "Alexa")


@given(st.lists(st.text("aC “”‘’\"'\\#=,.]—\n", max_size=12), max_size=3))
def test_well_formed_toml_keeps_its_meaning(tmp_path_factory, texts):
    file = tmp_path_factory.getbasetemp() / "well-formed.toml"
    blocks = [tomlkit.string(text, multiline=True) for text in texts]
    written = tomlkit.dumps({"texts": texts, "blocks": blocks})
    file.write_bytes(written.encode())
    assert tomllib.loads(read_toml_text(file)) == tomllib.loads(written)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (r'media.folder = "C:\Users\Ann\Music"', '"/mnt/c/Users/Ann/Music"'),
        (r'media.folder = "D:\tunes\new\"', '"/mnt/d/tunes/new"'),
        (r"media.folder = 'C:\Users\Ann'", '"/mnt/c/Users/Ann"'),
        (r'stt.model = "C:\\models"', '"/mnt/c/models"'),
        ('llm.python = "C:/Python/python"', '"/mnt/c/Python/python"'),
        (r'stt.model = "models\tiny"', "stt.model .* forward slashes"),
        (r'stt.model = "models\whisper"', "line 1.* forward slashes"),
        (r'stt.model = "models\Users"', "line 1.* forward slashes"),
        ("home.place = “Leeds", "line 1, has a curly quote"),
        ('gateway.names = ["a.lan”, “b.lan"]', "gateway.names .* curly quotes"),
        ("\n[mcp.my–home]", "line 2, has a long dash"),
        ('home.pronounce.Zoë = "zo-ee"', "has ë outside quotes"),
        ('home.place = "Leeds"\u200b', "zero width space"),
        ('llm.api_key = "secret—key"', "llm.api_key is wrong: .* long dash"),
        ('mcp.a = {command = "run —port 1", allow = "*"}', "mcp.a.command is wrong: .* long dash"),
    ],
)
def test_what_cannot_be_used_is_named_with_its_fix(home, line, named):
    home.config_file.write_bytes(line.encode())
    with pytest.raises(UserError, match=named):
        load_config(home.config_file, {})


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac-roman"])
def test_another_encoding_is_named(tmp_path, name, encoding):
    text, load = FILES[name]
    (tmp_path / name).write_bytes(text.encode(encoding))
    with pytest.raises(UserError, match=f"{name} is not UTF-8 text. Save it again as UTF-8"):
        load(tmp_path / name)


@pytest.mark.parametrize("name", FILES)
def test_rich_text_is_named(tmp_path, name):
    (tmp_path / name).write_text(r"{\rtf1\ansi\ansicpg1252\cocoartf2761 \f0\fs24 Pip}")
    with pytest.raises(UserError, match="Make Plain Text"):
        FILES[name][1](tmp_path / name)


@pytest.mark.parametrize(
    ("name", "saved_as"),
    [
        *(("config.toml", f"config.{end}") for end in ("toml.txt", "toml.rtf", "txt", "toml.toml")),
        *(("persona.txt", f"persona.{end}") for end in ("txt.txt", "rtf", "txt.rtf", "docx")),
        ("persona.txt", "Persona.TXT.txt"),
    ],
)
def test_a_hidden_extension_is_named_until_the_real_file_is_the_newer(tmp_path, name, saved_as):
    (text, load), real, stray = FILES[name], tmp_path / name, tmp_path / saved_as
    named = f"{saved_as} is not read, since its name is not exactly {name}"
    real.write_bytes(text.encode())
    clean = load(real)
    real.rename(stray)
    with pytest.raises(UserError, match=named):
        load(real)
    real.write_bytes(text.encode())
    os.utime(real, (0, 0))
    with pytest.raises(UserError, match=named):
        load(real)
    real.touch()
    assert load(real) == clean


def test_a_change_does_not_bury_a_config_with_a_hidden_extension(home):
    home.config_file.with_name("config.toml.txt").write_bytes(CONFIG.encode())
    with pytest.raises(UserError, match="is not read"):
        set_keys(home.config_file, {"home.place": "Leeds"})
    assert not home.config_file.exists()


@pytest.mark.parametrize("way", SAVED)
def test_a_persona_reads_as_a_clean_one(home, way):
    home.persona_file.write_bytes(SAVED[way](PERSONA).encode())
    assert read_persona(home.persona_file) == PERSONA


@pytest.mark.parametrize(
    "text",
    [
        "Name: “Mary-Jo”",
        "Name: ‘Mary-Jo’",
        "Name:  'Mary-Jo'",
        "Name: Mary-Jo — a cheerful owl",
        "Name: Mary-Jo - a cheerful owl",
        "Your name is “Mary-Jo”.",
        "You’re ‘Mary-Jo’, an owl.",
    ],
)
def test_quotes_and_dashes_are_no_part_of_the_name(home, text):
    home.persona_file.write_bytes(text.encode())
    assert load_persona(home.persona_file).name == "Mary-Jo"
    assert renamed(text, "Pip") == text.replace("Mary-Jo", "Pip")
