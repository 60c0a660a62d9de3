"""Checks the owner's password, and locks out repeated wrong tries."""

import asyncio
import unicodedata
from functools import cached_property

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from common.runtime.errors import UserError
from common.storage.database import transaction
from services.gateway.auth.errors import NotSignedIn, TryLater
from services.gateway.auth.store import Store, hashed, new_secret

MIN_PASSWORD, MAX_PASSWORD = 8, 256
SESSION_S = 60 * 60  # short, since the owner may have signed in on the family's tablet

_FREE_TRIES = 5
_FIRST_LOCK_S, _LONGEST_LOCK_S = 30, 10 * 60
_FORGET_TRIES_S = 24 * 60 * 60
_WRONG_PASSWORD = "That is not the password. If it is lost, run `inglenook password` on the box."


def check_password(password: str) -> None:
    if not (MIN_PASSWORD <= len(password) <= MAX_PASSWORD and _normalised(password).isprintable()):
        raise UserError(f"Choose a password of {MIN_PASSWORD} to {MAX_PASSWORD} characters.")


class OwnerAccount(Store):
    """The owner's password hash, sign-in sessions and failed tries."""

    @property
    def has_password(self) -> bool:
        return bool(self._password_hash())

    async def set_password(self, password: str) -> None:
        """Sets the password, signs the owner out everywhere, and ends every lock-out."""
        check_password(password)
        async with self._hashing:
            stored = await asyncio.to_thread(PasswordHasher().hash, _normalised(password))
        with transaction(self._db):
            self._db.execute("INSERT OR REPLACE INTO owner VALUES (1, ?)", (stored,))
            self._db.execute("DELETE FROM owner_sessions")
            self._db.execute("DELETE FROM wrong_tries")

    async def sign_in(self, password: str, source: str) -> str:
        """Returns the token of a new session."""
        if not (stored := self._password_hash()):
            raise NotSignedIn("There is no password yet. Run `inglenook password` on the box.")
        self._count_try(source)
        async with self._hashing:
            is_right = await asyncio.to_thread(_matches, stored, password)
        token, now = new_secret(), self._clock()
        with transaction(self._db):
            if not is_right or stored != self._password_hash():  # it may just have been reset
                raise NotSignedIn(_WRONG_PASSWORD)
            self._db.execute("DELETE FROM wrong_tries WHERE source = ?", (source,))
            self._db.execute("DELETE FROM owner_sessions WHERE expires <= ?", (now,))
            values = (hashed(token), now + SESSION_S)
            self._db.execute("INSERT INTO owner_sessions VALUES (?, ?)", values)
        return token

    def sign_out(self, token: str | None) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM owner_sessions WHERE token_hash = ?", (hashed(token),))

    def is_signed_in(self, token: str | None) -> bool:
        query = "SELECT 1 FROM owner_sessions WHERE token_hash = ? AND expires > ?"
        return bool(self._db.execute(query, (hashed(token), self._clock())).fetchone())

    @cached_property
    def _hashing(self) -> asyncio.Lock:
        return asyncio.Lock()  # each hash takes 64 MB

    def _password_hash(self) -> str:
        row = self._db.execute("SELECT password_hash FROM owner").fetchone()
        return str(row[0]) if row else ""

    def _count_try(self, source: str) -> None:
        """Counts a try as wrong before it is checked, so that parallel guesses gain nothing."""
        now, db = self._clock(), self._db
        with transaction(db):
            db.execute("DELETE FROM wrong_tries WHERE at <= ?", (now - _FORGET_TRIES_S,))
            db.execute("UPDATE wrong_tries SET at = :now WHERE at > :now", {"now": now})
            query = "SELECT count, at FROM wrong_tries WHERE source = ?"
            count, at = db.execute(query, (source,)).fetchone() or (0, now)
            if (wait_s := at + _lock_s(count) - now) <= 0:
                values = (source, count + 1, now)
                db.execute("INSERT OR REPLACE INTO wrong_tries VALUES (?, ?, ?)", values)
        if wait_s > 0:
            raise TryLater("There have been too many wrong tries.", wait_s)


def _lock_s(wrong_tries: int) -> int:
    if wrong_tries < _FREE_TRIES:
        return 0
    return min(_FIRST_LOCK_S << (wrong_tries - _FREE_TRIES), _LONGEST_LOCK_S)


def _matches(stored: str, password: str) -> bool:
    try:
        return PasswordHasher().verify(stored, _normalised(password))
    except VerifyMismatchError:
        return False


def _normalised(password: str) -> str:
    # A phone and a terminal may encode one accent in two ways.
    return unicodedata.normalize("NFKC", password)
