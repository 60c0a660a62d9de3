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
