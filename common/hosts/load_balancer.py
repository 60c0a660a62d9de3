"""Which replica has the least work."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from common.hosts.pool import Host
from common.messages import Priority

Place = Host | None  # None is this machine


class LoadBalancer:
    def __init__(self) -> None:
        self._in_hand: Counter[Place] = Counter()

    def rank(self, places: Iterable[Place]) -> list[Place]:
        """Of equals, a host comes first, since the box has the rest of the turn to do."""

        def wait(place: Place) -> tuple[float, bool]:
            return (self._in_hand[place] + 1) / (place.entry.speed if place else 1), place is None

        return sorted(places, key=wait)

    @contextmanager
    def working(self, place: Place, priority: Priority) -> Iterator[None]:
        """Background work gives way, so it is not counted."""
        share = Counter({place: int(priority != Priority.BACKGROUND)})
        self._in_hand += share
        try:
            yield
        finally:
            self._in_hand -= share
