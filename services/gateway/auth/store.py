"""Opens `gateway.db`, and makes and hashes the secrets that it records."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable

from common.storage.database import open_database
from common.storage.home import Home

FILE = "gateway.db"

MIGRATIONS = (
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
    """
    ALTER TABLE devices ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE devices ADD COLUMN last_used REAL;
    UPDATE devices SET last_used = strftime('%s', 'now');
    CREATE TABLE pairings (
        code TEXT PRIMARY KEY,
        token_hash TEXT NOT NULL,
        source TEXT NOT NULL,
        expires REAL NOT NULL
    );
    CREATE TABLE owner (id INTEGER PRIMARY KEY CHECK (id = 1), password_hash TEXT NOT NULL);
    CREATE TABLE owner_sessions (token_hash TEXT PRIMARY KEY, expires REAL NOT NULL);
    CREATE TABLE wrong_tries (source TEXT PRIMARY KEY, count INTEGER NOT NULL, at REAL NOT NULL);
    """,
)


class Store:
    """The base of the auth tables. The CLI uses them too, even while the gateway is down."""

    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._db: sqlite3.Connection = open_database(home.data / FILE, MIGRATIONS)
        self._clock = clock

    def close(self) -> None:
        self._db.close()


def new_secret() -> str:
    return secrets.token_hex(16)


def hashed(secret: str | None) -> str:
    # 128 random bits cannot be guessed, so no slow hash is needed.
    return hashlib.sha256((secret or "").encode()).hexdigest()
