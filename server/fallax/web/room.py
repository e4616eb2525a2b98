"""Something scarce that clients share."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from fallax.errors import BusyError


class Room:
    """A client gets more only while it holds less than is free, which leaves some for newcomers.

    The last to be let in may go past the capacity. Use it from the event loop alone.
    """

    def __init__(self, capacity: int, refusal: str, retry_after: int) -> None:
        self.used = 0
        self._capacity = capacity
        self._refusal = (refusal, retry_after)
        self._held: Counter[Hashable] = Counter()

    def check(self, client: Hashable) -> None:
        if self._held[client] >= self._capacity - self.used:
            raise BusyError(*self._refusal)

    def add(self, client: Hashable, amount: int) -> None:
        """A negative amount is given back."""
        self._held[client] += amount
        self.used += amount

    @contextmanager
    def holding(self, client: Hashable, amount: int) -> Iterator[None]:
        if amount:
            self.check(client)
        self.add(client, amount)
        try:
            yield
        finally:
            self.add(client, -amount)
