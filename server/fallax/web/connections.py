"""Close the connections of clients that keep the server waiting. Uvicorn alone waits for ever."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from fallax.settings import Settings

SLOWEST_BYTES_PER_SECOND = 1_000

_CHECK_SECONDS = 1


class WatchedConnection(H11Protocol):
    def __init__(self, settings: Settings, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._settings = settings
        self._patience_ends = self._full_patience()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch = self.loop.call_later(_CHECK_SECONDS, self._check)
        if len(self.connections) > self._settings.connection_limit:
            # The laziest makes way, so that idle connections cannot shut anybody out.
            ours = (other for other in self.connections if isinstance(other, WatchedConnection))
            waited_for = filter(WatchedConnection._awaits_client, ours)
            min(waited_for, key=lambda other: other._patience_ends)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        earned = len(data) / SLOWEST_BYTES_PER_SECOND
        self._patience_ends = min(self._patience_ends + earned, self._full_patience())
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._patience_ends = self._full_patience()
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._patience_ends = self._full_patience()
        super().resume_writing()

    def _full_patience(self) -> float:
        return self.loop.time() + self._settings.connection_timeout_seconds

    def _awaits_client(self) -> bool:
        """To send a request, to finish sending it, or to read the answer."""
        if self.cycle is None or self.cycle.response_complete or self.flow.write_paused:
            return True
        return self.cycle.more_body and not self.flow.read_paused

    def _check(self) -> None:
        self._watch = self.loop.call_later(_CHECK_SECONDS, self._check)
        if not self._awaits_client():
            self._patience_ends = self._full_patience() + _CHECK_SECONDS
        elif self.loop.time() > self._patience_ends:
            self._drop()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
