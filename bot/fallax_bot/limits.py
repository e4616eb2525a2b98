"""Bounds on what the bot remembers, and on what one user may ask of it."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fallax_bot.errors import RefusalError


class Memory[T]:
    """Forgets each entry after `seconds`, or sooner if it is the oldest of too many."""

    def __init__(self, seconds: float, capacity: int) -> None:
        self._seconds, self._capacity = seconds, capacity
        self._entries: dict[str, T] = {}

    def get(self, key: str) -> T | None:
        return self._entries.get(key)

    def put(self, key: str, value: T) -> None:
        self._entries[key] = value
        asyncio.get_running_loop().call_later(self._seconds, self._entries.pop, key, None)
        if len(self._entries) > self._capacity:
            del self._entries[next(iter(self._entries))]


class Allowance:
    """Each user gets one request at a time, and `per_minute` in any minute."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._spent = Counter[str]()
        self._waiting: set[str] = set()

    @contextmanager
    def turn(self, user: str) -> Iterator[None]:
        if user in self._waiting:
            raise RefusalError("Fallax is still working on your last request. One at a time.")
        if self._spent[user] >= self._per_minute:
            raise RefusalError(
                f"You have reached the limit of {self._per_minute} requests a minute. "
                "Try again shortly."
            )
        self._spent[user] += 1
        asyncio.get_running_loop().call_later(60, self._refund, user)
        self._waiting.add(user)
        try:
            yield
        finally:
            self._waiting.remove(user)

    def _refund(self, user: str) -> None:
        self._spent[user] -= 1
        if not self._spent[user]:
            del self._spent[user]
