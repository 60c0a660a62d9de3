"""Tokens, sign-in codes, and the file that holds them."""

import sqlite3
from contextlib import closing

import pytest

from common.database import open_database
from common.errors import UserError
from services.gateway.auth.devices import CODE_LIFETIME_S, Devices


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


def test_a_code_works_once_and_expires(home):
    now = 0
    devices = Devices(home, lambda: now)
    used, late = devices.new_code(), devices.new_code()
    assert [devices.redeem(used), devices.redeem(used)] == [True, False]
    now = CODE_LIFETIME_S
    assert not devices.redeem(late)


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
