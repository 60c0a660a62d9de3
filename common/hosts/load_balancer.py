"""Chooses among the machines that run a service."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from common.hosts.pool import Host
from common.messages import Priority

Replica = Host | None  # None is this machine


class LoadBalancer:
    """Counts each machine's active requests, and ranks the machines by expected wait."""

    def __init__(self) -> None:
        self._active: Counter[Replica] = Counter()

    def rank(self, places: Iterable[Replica]) -> list[Replica]:
        """Sorts by expected wait. A host wins a tie, since this machine has more to do."""

        def wait(place: Replica) -> tuple[float, bool]:
            return (self._active[place] + 1) / (place.entry.speed if place else 1), place is None

        return sorted(places, key=wait)

    @contextmanager
    def working(self, place: Replica, priority: Priority) -> Iterator[None]:
        """Counts a request while it runs. Background ones delay nothing, so do not count."""
        share = Counter({place: int(priority != Priority.BACKGROUND)})
        self._active += share
        try:
            yield
        finally:
            self._active -= share
