"""Each release opens what every earlier one stored. No sample in `tests/formats` ever changes."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from common.runtime.errors import UserError
from inglenook.backup import FORMAT
from inglenook.eval import saved_run
from services.brain.store import schema
from services.gateway.auth import store
from services.gateway.auth.devices import Devices

SAMPLES = Path(__file__).parents[1] / "formats"
MADE_AT = 1803942300.0  # the moment that a `talk` starts at


def install(home, sample):
    shutil.rmtree(home.data, ignore_errors=True)
    home.data.mkdir()
    return Path(shutil.copy(SAMPLES / sample, home.data / f"{sample.partition('-')[0]}.db"))


def test_each_version_has_its_sample():
    newest = {"brain": len(schema.MIGRATIONS), "gateway": len(store.MIGRATIONS), "backup": FORMAT}
    newest["eval"] = saved_run.FORMAT
    wanted = {f"{name}-{one + 1}" for name, count in newest.items() for one in range(count)}
    assert {file.stem for file in SAMPLES.iterdir()} == wanted


@pytest.mark.parametrize(
    ("version", "voice", "gain"), [(1, "", 1), (2, "af_sky", 1), (3, "af_sky", 2)]
)
def test_the_gateways(home, version, voice, gain):
    install(home, f"gateway-{version}.db")
    with closing(Devices(home, lambda: 0)) as devices:
        settings = devices.settings_of(devices.identify("sample").id)
    assert (settings.name, settings.voice, settings.gain) == ("Kitchen", voice, gain)


@pytest.mark.parametrize("version", [1, 2])
async def test_the_brains_ledger(talk, home, version):
    install(home, f"brain-{version}.db")
    talk.restart()
    assert (await talk.ask("Flip a coin", key="old")).text == "It's heads."
    assert (await talk.ask("Add butter", key="new")).ok


async def test_all_that_the_brains_second_holds(talk, home):
    install(home, "brain-2.db")
    talk.restart()
    talk.configure("America/New_York")
    board = talk.publisher.board()
    assert [(one.name, one.due and one.due - MADE_AT, one.left) for one in board.deadlines] == [
        ("rice", 600, None),
        ("egg", None, 300),
        ("", 45_600, None),
        ("to call Sam", 82_500, None),
    ]
    assert board.deadlines[2].when == "6:45 AM on weekdays"
    assert [one.text for one in board.announcements] == ["Dinner is ready."]
    await talk.touch("list.undo")
    await talk.touch("list.untick", items=["jam"])
    await talk.touch("list.tick", items=["creme fraiche"])
    assert talk.items() == ["tea", "jam"]
    assert "blue pot" in (await talk.ask("Where is the spare key?", key="new")).text


def newer(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")


def torn(file):
    content = file.read_bytes()
    file.write_bytes(content[: len(content) // 2] + bytes(len(content) - len(content) // 2))


def foreign(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 0")


@pytest.mark.parametrize("spoil", [newer, torn, foreign, lambda file: file.write_text("Dear Sam")])
@pytest.mark.parametrize(
    ("sample", "opened"), [("brain-2.db", schema.open_store), ("gateway-3.db", Devices)]
)
def test_a_newer_or_damaged_file_is_named_and_left_as_it_is(home, spoil, sample, opened):
    spoil(file := install(home, sample))
    before = file.read_bytes()
    with pytest.raises(UserError, match=file.name):
        opened(home)
    assert file.read_bytes() == before
