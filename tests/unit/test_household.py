"""The files that the family edits while it runs."""

import pytest

from common.config.live import LiveConfig
from common.config.persona import MAX_PERSONA, Persona, load_persona, renamed
from common.config.reader import load_config
from common.config.settings import Config
from common.runtime.errors import UserError

PIP = "Name: Pip\nYou love café jokes.\n"


def test_a_new_zone_applies_at_once_and_a_mistake_keeps_the_last(home):
    household = LiveConfig(home, Config())
    for zone in ("Europe/Oslo", "Nowhere"):
        home.config_file.write_text(f'[home]\nzone = "{zone}"')
        household.reload()
        assert household.config().home.zone == "Europe/Oslo"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PIP, "Pip"),
        ('name = "Captain Pip"', "Captain Pip"),
        ("You are Pip, a fox.", "Pip"),
        ("Be kind. Your name is Little Owl.", "Little Owl"),
        ("You are a pirate.", "Inglenook"),
    ],
)
def test_the_persona_gives_the_name(home, text, name):
    home.persona_file.write_text(text)
    assert load_persona(home.persona_file).name == name


def test_a_persona_as_notepad_saves_it_is_the_same_and_a_blank_one_is_none(home):
    file = home.persona_file
    file.write_text(PIP)
    clean = load_persona(file)
    file.write_text("\r\n" + PIP.replace("\n", " \r\n\r\n"), encoding="utf-8-sig")
    assert load_persona(file) == clean
    file.write_text(" \n")
    assert load_persona(file) == Persona()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PIP.encode("utf-16"), "not UTF-8"),
        (PIP.encode("cp1252"), "not UTF-8"),
        (rb"{\rtf1 Pip}", "rich text"),
        (b"x" * (MAX_PERSONA + 1), "too long"),
    ],
    ids=["utf-16", "cp1252", "rtf", "long"],
)
def test_a_bad_persona_is_named_and_the_last_good_one_stays(home, content, cause):
    household = LiveConfig(home, Config())
    home.persona_file.write_text(PIP)
    household.reload()
    home.persona_file.write_bytes(content)
    with pytest.raises(UserError, match=cause):
        load_persona(home.persona_file)
    household.reload()
    assert household.persona().name == "Pip"


def test_settings_are_read_as_people_write_them(home):
    home.config_file.write_text("""
        home = {country = "uk", units = "UK", emergency_number = 999}
        online.search_url = "http://127.0.0.1:8888/searx/search/"
        online.forecast_url = "http://127.0.0.1:8080/v1/forecast"
    """)
    config = load_config(home.config_file)
    assert (config.home.country, config.home.units) == ("GB", "uk")
    assert config.home.emergency_number == "999"
    assert config.online.search_url == "http://127.0.0.1:8888/searx"
    assert config.online.forecast_url == "http://127.0.0.1:8080"


@pytest.mark.parametrize(
    "line",
    [
        'home.country = "England"',
        'home.units = "stones"',
        'home.emergency_number = "police"',
        'home.pronounce = {Ann = ""}',
        'online.search_url = "searx"',
    ],
)
def test_a_bad_setting_is_named(home, line):
    home.config_file.write_text(line)
    with pytest.raises(UserError, match=line.split()[0]):
        load_config(home.config_file)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "Name: Ember\n"),
        ("Your name is Pip. Pip loves pipes.", "Your name is Ember. Ember loves pipes."),
        ("Be gentle.", "Name: Ember\nBe gentle."),
    ],
)
def test_a_new_name_keeps_the_rest_of_the_persona(before, after):
    assert renamed(before, " Ember ") == after


def test_a_file_that_cannot_be_read_is_logged_once(home, caplog):
    household = LiveConfig(home, Config())
    for file in (home.config_file, home.persona_file):
        file.mkdir()
    for _ in range(3):
        household.reload()
        assert (household.config(), household.persona()) == (Config(), Persona())
    assert caplog.messages == ["keeping the last good settings", "keeping the last good persona"]
