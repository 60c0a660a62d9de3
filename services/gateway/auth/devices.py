"""Devices, their tokens and their one-time sign-in codes. Only hashes are stored."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from common.database import open_database, transaction
from common.errors import UserError
from common.home import Home

CODE_LIFETIME_S = 24 * 60 * 60
MAX_NAME = 64

_MIGRATIONS = (
    """
    CREATE TABLE devices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        token_hash TEXT NOT NULL UNIQUE,
        created REAL NOT NULL
    );
    CREATE TABLE sign_in_codes (code_hash TEXT PRIMARY KEY, expires REAL NOT NULL);
    """,
    "ALTER TABLE devices ADD COLUMN voice TEXT NOT NULL DEFAULT '';",
)


@dataclass(frozen=True)
class Device:
    id: int
    name: str


class Devices:
    """The CLI opens it as well, so that a token can be made while the gateway is down."""

    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._db: sqlite3.Connection = open_database(home.data / "gateway.db", _MIGRATIONS)
        self._clock = clock

    def close(self) -> None:
        self._db.close()

    def add(self, name: str) -> str:
        """Returns the new device's token, which cannot be read again."""
        name = " ".join(name.split())
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise UserError(f"Give the device a name of 1 to {MAX_NAME} printable characters.")
        token = _new_secret()
        with transaction(self._db):
            self._db.execute(
                "INSERT INTO devices (name, token_hash, created) VALUES (?, ?, ?)",
                (name, _hash(token), self._clock()),
            )
        return token

    def remove(self, token: str) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM devices WHERE token_hash = ?", (_hash(token),))

    def identify(self, token: str | None) -> Device | None:
        query = "SELECT id, name FROM devices WHERE token_hash = ?"
        row = self._db.execute(query, (_hash(token or ""),)).fetchone()
        return Device(*row) if row else None

    def all(self) -> list[Device]:
        return [Device(*row) for row in self._db.execute("SELECT id, name FROM devices")]

    def find(self, typed: str) -> Device:
        """By its name, or by its number if several share one."""
        wanted, devices = " ".join(typed.split()).casefold(), self.all()
        found = [one for one in devices if one.name.casefold() == wanted]
        found = found or [one for one in devices if str(one.id) == wanted.removeprefix("#")]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(f"{one.id} ({one.name})" for one in found or devices)
        cause = "Several devices are" if found else "No device is"
        fix = f"Give one of these numbers, oldest first: {listed}." if listed else "Sign one in."
        raise UserError(f"{cause} called {typed}. {fix}")

    def voice_of(self, device: int) -> str:
        """Empty if it has the household's."""
        row = self._db.execute("SELECT voice FROM devices WHERE id = ?", (device,)).fetchone()
        return str(row[0]) if row else ""

    def voices(self) -> list[str]:
        query = "SELECT DISTINCT voice FROM devices WHERE voice != ''"
        return [voice for (voice,) in self._db.execute(query)]

    def set_voice(self, device: int, voice: str) -> None:
        with transaction(self._db):
            self._db.execute("UPDATE devices SET voice = ? WHERE id = ?", (voice, device))

    def new_code(self) -> str:
        code, now = _new_secret(), self._clock()
        with transaction(self._db):
            self._db.execute("DELETE FROM sign_in_codes WHERE expires <= ?", (now,))
            self._db.execute(
                "INSERT INTO sign_in_codes VALUES (?, ?)", (_hash(code), now + CODE_LIFETIME_S)
            )
        return code

    def redeem(self, code: str) -> bool:
        """Uses up a code. Returns whether it was good."""
        with transaction(self._db):
            query = "DELETE FROM sign_in_codes WHERE code_hash = ? AND expires > ?"
            return self._db.execute(query, (_hash(code), self._clock())).rowcount == 1


def _new_secret() -> str:
    return secrets.token_hex(16)


def _hash(secret: str) -> str:
    # 128 random bits cannot be guessed, so no slow hash is needed.
    return hashlib.sha256(secret.encode()).hexdigest()
