"""A page is never told where its music comes from. It is given a ticket for it."""

import time
from collections.abc import Callable
from typing import NamedTuple

from common.household.activity import Media
from services.gateway.auth.store import new_secret

TICKET_S = 60.0
_MOST = 256


class _Ticket(NamedTuple):
    device: int
    media: Media
    expires: float


class Tickets:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._tickets: dict[str, _Ticket] = {}

    def issue(self, device: int, media: Media) -> str:
        now, secret = self._clock(), new_secret()
        live = [(key, one) for key, one in self._tickets.items() if now < one.expires]
        self._tickets = dict(live[-_MOST:]) | {secret: _Ticket(device, media, now + TICKET_S)}
        return secret

    def redeem(self, secret: str, device: int) -> Media | None:
        """It may be used more than once, as a browser asks for a file in parts."""
        ticket = self._tickets.get(secret)
        is_good = ticket and ticket.device == device and self._clock() < ticket.expires
        return ticket.media if ticket and is_good else None
