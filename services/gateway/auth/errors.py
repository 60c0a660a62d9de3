"""The errors with which the gateway refuses a request."""

import math

from common.runtime.errors import UserError

NOT_PAIRED = "This device is not signed in. Pair it, or send a token from `inglenook token NAME`."


class NotSignedIn(UserError):
    """The request has no valid token, password or code."""


class NotSaved(UserError):
    """Another service could not write the change to disk."""


class TryLater(UserError):
    """The caller has hit a rate limit, and must wait `wait_s` seconds."""

    def __init__(self, cause: str, wait_s: float) -> None:
        self.wait_s = math.ceil(wait_s)
        minutes = math.ceil(wait_s / 60)
        wait = f"{minutes} minutes" if minutes > 1 else f"{self.wait_s} s"
        super().__init__(f"{cause} Try again in {wait}.")
