"""Why someone is not let in."""

import math

from common.runtime.errors import UserError

PAIR_IT = "This device is not signed in. Pair it, or send a token from `inglenook token NAME`."


class NotSignedIn(UserError):
    pass


class NotSaved(UserError):
    """Another service could not write."""


class TryLater(UserError):
    def __init__(self, cause: str, wait_s: float) -> None:
        self.wait_s = math.ceil(wait_s)
        minutes = math.ceil(wait_s / 60)
        wait = f"{minutes} minutes" if minutes > 1 else f"{self.wait_s} s"
        super().__init__(f"{cause} Try again in {wait}.")
