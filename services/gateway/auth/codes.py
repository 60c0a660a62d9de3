"""Issues the one-time sign-in codes in the URLs that the command line prints."""

from typing import Literal

from common.storage.database import transaction
from services.gateway.auth.store import Store, hashed, new_secret

CODE_LIFETIME_S = 24 * 60 * 60

Role = Literal["device", "owner"]


class SignInCodes(Store):
    """The stored sign-in codes, each valid once, for a device or for the owner."""

    def new(self, role: Role) -> str:
        code, now = new_secret(), self._clock()
        with transaction(self._db):
            self._db.execute("DELETE FROM sign_in_codes WHERE expires <= ?", (now,))
            values = (hashed(role + code), now + CODE_LIFETIME_S)
            self._db.execute("INSERT INTO sign_in_codes VALUES (?, ?)", values)
        return code

    def redeem(self, role: Role, code: str) -> bool:
        """Uses up a code, and returns whether it was valid."""
        with transaction(self._db):
            query = "DELETE FROM sign_in_codes WHERE code_hash = ? AND expires > ?"
            return self._db.execute(query, (hashed(role + code), self._clock())).rowcount == 1
