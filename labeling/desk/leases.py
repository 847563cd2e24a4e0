"""Who is looking at which photos, so that no two people are asked the same."""

import threading
import time
from collections import deque
from collections.abc import Iterable

SECONDS = 90
"""A page renews far more often, but browsers wake a hidden tab only once a minute."""
Seat = tuple[str, str]


class Leases:
    """In memory: after a restart, open pages take their photos again."""

    def __init__(self) -> None:
        self._held: dict[Seat, tuple[float, set[str]]] = {}
        self._gone: deque[Seat] = deque(maxlen=1000)
        self._lock = threading.RLock()

    def of_others(self, seat: Seat | None) -> set[str]:
        with self._lock:
            now = time.monotonic()
            self._held = {each: lease for each, lease in self._held.items() if lease[0] > now}
            return {id for each, (_, ids) in self._held.items() if each != seat for id in ids}

    def hold(self, seat: Seat, item_ids: Iterable[str]) -> None:
        """Renew the seat's lease, and add these to it."""
        with self._lock:
            if seat in self._gone:
                return
            free = set(item_ids) - self.of_others(seat)
            _, held = self._held.get(seat, (0, set()))
            self._held[seat] = (time.monotonic() + SECONDS, held | free)

    def release(self, seat: Seat) -> None:
        with self._lock:
            self._held.pop(seat, None)

    def leave(self, seat: Seat) -> None:
        """Release for good: a batch that the page had asked for may still be on its way."""
        with self._lock:
            self._gone.append(seat)
            self.release(seat)
