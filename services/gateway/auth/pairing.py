"""Pairs a new device: it gets a token at once, which works when the owner approves its code."""

import re
import secrets
from typing import NamedTuple

from common.runtime.errors import UserError
from common.storage.database import transaction
from services.gateway.auth.devices import Device, Devices
from services.gateway.auth.errors import TryLater
from services.gateway.auth.store import hashed, new_secret

PAIRING_S = 10 * 60
MAX_PER_SOURCE = 10
_MAX_WAITING = 200  # so that a mistyped code is very unlikely to be a stranger's


class Pairing(NamedTuple):
    """A waiting device's token, and the six-digit code that it shows."""

    token: str
    code: str


class Pairings(Devices):
    """The table of devices, together with those that are waiting to be paired."""

    def request(self, token: str | None, source: str) -> Pairing:
        """Returns the pairing that `token` is waiting on, or else starts a new one."""
        now, db = self._clock(), self._db
        query = "SELECT code FROM pairings WHERE token_hash = ? AND expires > ?"
        if token and (row := db.execute(query, (hashed(token), now)).fetchone()):
            return Pairing(token, row[0])
        with transaction(db):
            db.execute("DELETE FROM pairings WHERE expires <= ?", (now,))
            waiting = dict(db.execute("SELECT code, source FROM pairings"))
            from_source = list(waiting.values()).count(source)
            if from_source >= MAX_PER_SOURCE or len(waiting) >= _MAX_WAITING:
                raise TryLater("Too many devices are waiting to be paired.", PAIRING_S)
            while (code := f"{secrets.randbelow(10**6):06}") in waiting:
                pass
            token = new_secret()
            values = (code, hashed(token), source, now + PAIRING_S)
            db.execute("INSERT INTO pairings VALUES (?, ?, ?, ?)", values)
        return Pairing(token, code)

    def approve(self, typed: str, name: str) -> Device:
        code = re.sub(r"[\s-]", "", typed)
        if not re.fullmatch("[0-9]{6}", code):
            raise UserError("A code is the six digits that the new device shows.")
        with transaction(self._db):
            query = "SELECT token_hash FROM pairings WHERE code = ? AND expires > ?"
            if not (row := self._db.execute(query, (code, self._clock())).fetchone()):
                raise UserError(
                    f"No device is waiting with {code}. A code works once, for 10 minutes. "
                    "Type the one that the device shows now."
                )
            self._db.execute("DELETE FROM pairings WHERE code = ?", (code,))
            return self._insert(name, row[0])
