import json
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pytest

from common.config.persona import load_persona
from common.runtime.errors import UserError
from common.speech.voice_library import VoiceLibrary
from common.storage.home import Home
from inglenook.backup import MANIFEST, restore_backup, save_backup
from services.brain.store import items
from services.brain.store.schema import open_store
from services.gateway.auth.devices import Devices
from tests.unit.test_formats import SAMPLES

NOW = datetime(2027, 3, 1, tzinfo=UTC)
SAMPLE = SAMPLES / "backup-1.zip"


@pytest.fixture
def used(tmp_path):
    """A home whose latest item is still only in its database's log."""
    (tmp_path / "used").mkdir()
    home = Home.at(tmp_path / "used", tmp_path)
    home.config_file.write_text("# mine")
    with closing(open_store(home)) as db:
        with db:
            items.ListChange(db).add("shopping", "saffron")
        yield home


def shopping(data):
    with closing(sqlite3.connect(data / "brain.db")) as db:
        return [one.text for one in items.whole_list(db, "shopping").items]


def everything(home):
    files = home.config_file.parent.rglob("*")
    return {file: file.read_bytes() for file in files if file.is_file()}


def test_the_first_format_is_restored_whole_and_what_it_replaces_is_kept(used):
    kept = restore_backup(used, SAMPLE, NOW)
    assert shopping(used.data) == ["jam", "crème fraîche"]
    assert load_persona(used.persona_file).name == "Pip"
    assert VoiceLibrary(used).get("gran").description == "warm and slow"
    with closing(Devices(used, lambda: 0)) as devices:
        assert devices.identify("sample").name == "Kitchen"
    assert (shopping(kept / "data"), (kept / "config.toml").read_text()) == (["saffron"], "# mine")
    assert (used.data / "brain.db").stat().st_mode & 0o077 == 0


def test_a_backup_taken_during_writes_has_whole_transactions(used, home, tmp_path):
    done = threading.Event()

    def write_pairs():
        with closing(open_store(used)) as db:
            while not done.is_set():
                with db:
                    for text in ("left", "right"):
                        items.ListChange(db).add("shopping", text)

    (writer := threading.Thread(target=write_pairs)).start()
    try:
        for number in range(10):
            save_backup(used, file := tmp_path / f"{number}.zip", NOW)
            restore_backup(home, file, NOW)
            found = shopping(home.data)
            assert (found[0], found.count("left")) == ("saffron", found.count("right"))
    finally:
        done.set()
        writer.join()
    assert ("left" in found, file.stat().st_mode & 0o077) == (True, 0)
    with pytest.raises(UserError, match="already there"):
        save_backup(used, file, NOW)


def rewritten(changes):
    def spoil(file):
        with zipfile.ZipFile(SAMPLE) as old, zipfile.ZipFile(file, "w") as new:
            for name, content in ({one: old.read(one) for one in old.namelist()} | changes).items():
                if content is not None:
                    new.writestr(name, content)

    return spoil


def listing(name):
    return rewritten({MANIFEST: json.dumps({"format": 1, "files": [name]}), name: "x"})


def flipped(file):
    content = bytearray(SAMPLE.read_bytes())
    content[len(content) // 3] ^= 0xFF
    file.write_bytes(content)


BRAIN = (SAMPLES / "brain-2.db").read_bytes()
SPOILED = {
    "empty": (lambda file: file.touch(), "damaged"),
    "cut short": (lambda file: file.write_bytes(SAMPLE.read_bytes()[:-200]), "damaged"),
    "a flipped byte": (flipped, "damaged"),
    "no manifest": (rewritten({MANIFEST: None}), "not a backup"),
    "a missing file": (rewritten({"data/gateway.db": None}), "gateway.db"),
    "a newer archive": (rewritten({MANIFEST: '{"format": 2}'}), "newer"),
    "a newer brain": (rewritten({"data/brain.db": BRAIN[:63] + b"c" + BRAIN[64:]}), "newer"),
    "a torn brain": (rewritten({"data/brain.db": BRAIN[:9000]}), "brain.db"),
    "a bad config": (rewritten({"config.toml": "nonsense"}), "config.toml"),
    "a newer voice": (rewritten({"data/voices/gran.json": '{"format": 2}'}), "gran.json"),
    "a way out": (listing("data/voices/../../../x"), "holds"),
    "a program": (listing("data/environments/omni/bin/python"), "holds"),
}


@pytest.mark.parametrize(("spoil", "cause"), SPOILED.values(), ids=SPOILED)
def test_a_bad_archive_is_named_and_changes_nothing(used, tmp_path, spoil, cause):
    spoil(file := tmp_path / "bad.zip")
    before = everything(used)
    with pytest.raises(UserError, match=f"bad.zip was not restored.*{cause}"):
        restore_backup(used, file, NOW)
    assert everything(used) == before


def test_a_move_that_fails_takes_back_those_before_it(used, monkeypatch):
    before, move = everything(used), shutil.move

    def failing(source, target):
        if target == used.data / "voices":
            raise OSError(28, "No space left on device")
        return move(source, target)

    monkeypatch.setattr(shutil, "move", failing)
    with pytest.raises(OSError, match="No space"):
        restore_backup(used, SAMPLE, NOW)
    assert everything(used) == before
