"""Remember what was worked out for a text, without keeping the text."""

import hashlib
import secrets
import threading
from collections import OrderedDict

import msgspec


class DigestCache[T]:
    """Least recently used, in memory only, and keyed by a hash with a secret of its own."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._secret = secrets.token_bytes(16)
        self._entries: OrderedDict[bytes, T] = OrderedDict()
        self._lock = threading.Lock()

    def key(self, *parts: object) -> bytes:
        content = msgspec.msgpack.encode(parts)
        return hashlib.blake2b(content, key=self._secret, digest_size=16).digest()

    def get(self, key: bytes) -> T | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: bytes, value: T) -> None:
        with self._lock:
            self._entries[key] = value
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
