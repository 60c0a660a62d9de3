"""The watched settings, and their last good version."""

import asyncio

import pytest

from common.config.live import LiveConfig, load_at_start
from common.config.settings import Config
from common.config.watcher import watch_config
from common.runtime.errors import UserError
from common.storage.files import write_atomically
from tests.support.waiting import until

OSLO = 'home.zone = "Europe/Oslo"\nvoice.chain = ["piper"]'
TYPO = 'home.zoen = "Europe/Paris"'


def test_a_service_that_starts_during_a_mistake_has_the_last_good_files(home):
    home.config_file.write_text(OSLO)
    home.persona_file.write_text("Name: Pip")
    good = LiveConfig(home, load_at_start(home)).config()
    home.config_file.write_text(TYPO)
    home.persona_file.write_text("far too long " * 1000)
    live = LiveConfig(home, load_at_start(home))
    assert (live.at_start, live.config(), live.persona().name) == (good, good, "Pip")
    settings, persona = live.warnings()
    assert "home.zoen is not a setting" in settings
    assert "too long" in persona
    home.config_file.write_text(OSLO)
    home.persona_file.unlink()
    live.reload()
    assert (live.warnings(), live.persona().name) == ([], "Inglenook")


def test_a_file_that_was_never_good_is_refused(home):
    home.config_file.write_text(TYPO)
    with pytest.raises(UserError, match=r"home\.zoen is not a setting"):
        load_at_start(home)


def test_a_snapshot_is_handed_out_without_reading_the_file(home):
    live = LiveConfig(home, Config())
    before = live.config()
    home.config_file.write_text(OSLO)
    assert live.config() is before


@pytest.mark.parametrize("way", ["in place", "replaced", "through a link"])
async def test_a_saved_file_is_noticed(home, tmp_path_factory, monkeypatch, way):
    monkeypatch.setattr("common.config.watcher._RECHECK_MS", 600_000)
    file = home.config_file
    if way == "through a link":
        file = tmp_path_factory.mktemp("dotfiles") / "nook.toml"
        home.config_file.symlink_to(file)
    save = write_atomically if way == "replaced" else type(file).write_text
    live, zones = LiveConfig(home, Config()), []
    watching = asyncio.create_task(
        watch_config(live, lambda: zones.append(live.config().home.zone))
    )
    async with asyncio.timeout(30):
        while not zones:  # there is no sign of when the watch begins
            save(file, OSLO)
            await asyncio.sleep(0.2)
    save(file, 'home.zone = "Asia/Tokyo"')
    await until(lambda: zones[-1] == "Asia/Tokyo")
    watching.cancel()
