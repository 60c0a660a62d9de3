"""Tokens, sign-in codes, and the file that holds them."""

import sqlite3
from contextlib import closing

import pytest

from common.runtime.errors import UserError
from common.storage.database import open_database
from services.gateway.auth import store
from services.gateway.auth.codes import CODE_LIFETIME_S, SignInCodes
from services.gateway.auth.devices import Devices
from services.gateway.auth.settings import DeviceSettings

DAY_S = 24 * 60 * 60


def test_a_token_outlasts_its_process_and_is_not_stored(home):
    name = "Robert'); DROP TABLE devices;--"
    with closing(Devices(home)) as devices:
        token = devices.add(name)
    with closing(Devices(home)) as devices:
        assert devices.identify(token).name == name
        assert [devices.identify(wrong) for wrong in (None, "", token[:-1])] == [None] * 3
        for file in home.data.iterdir():
            assert token.encode() not in file.read_bytes()
            assert file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("name", ["", "  ", "x" * 65, "bell\a"])
def test_a_bad_name_is_refused(home, name):
    with pytest.raises(UserError, match="1 to 64 printable"):
        Devices(home).add(name)


def test_a_code_works_once_for_its_own_purpose_and_expires(home):
    now = 0
    codes = SignInCodes(home, lambda: now)
    used, late = codes.new("device"), codes.new("device")
    tries = [codes.redeem(purpose, used) for purpose in ("owner", "device", "device")]
    assert tries == [False, True, False]
    now = CODE_LIFETIME_S
    assert not codes.redeem("device", late)


def test_a_device_stays_signed_in_for_90_days_from_its_last_use(home):
    now = 0
    devices = Devices(home, lambda: now)
    used, unused = devices.add("Kitchen"), devices.add("Attic")
    now = 89 * DAY_S
    assert devices.identify(used)
    now = 178 * DAY_S
    assert (devices.identify(used).name, devices.identify(unused)) == ("Kitchen", None)
    now += 90 * DAY_S
    assert (devices.identify(used), devices.all()) == (None, [])


def test_a_change_keeps_the_other_settings(home):
    devices = Devices(home)
    device = devices.identify(devices.add("Kitchen")).id
    for change in ({"gain": 2}, {"voice": "mum"}, {"name": " Hall "}, {"theme": "dark"}):
        devices.change(device, DeviceSettings(**change))
    assert devices.settings_of(device) == DeviceSettings(
        name="Hall", voice="mum", gain=2, theme="dark"
    )


def test_a_device_from_before_uses_were_noted_stays_signed_in(home, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(store, "MIGRATIONS", store.MIGRATIONS[:2])
        with closing(Devices(home, lambda: 0)) as old:
            token = old.add("Kitchen")
    assert Devices(home).identify(token).name == "Kitchen"


def test_a_migration_keeps_the_rows_and_an_older_release_refuses_the_file(tmp_path):
    file, first = tmp_path / "test.db", "CREATE TABLE t (a); INSERT INTO t VALUES (1);"
    open_database(file, [first]).close()
    with closing(open_database(file, [first, "ALTER TABLE t ADD b DEFAULT 2;"])) as db:
        assert db.execute("SELECT * FROM t").fetchall() == [(1, 2)]
    with pytest.raises(UserError, match="newer Inglenook"):
        open_database(file, [first])


def test_a_failed_migration_changes_nothing(tmp_path):
    file = tmp_path / "test.db"
    with pytest.raises(UserError, match=r"test\.db"):
        open_database(file, ["CREATE TABLE t (a); NONSENSE;"])
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT * FROM sqlite_master").fetchall() == []
