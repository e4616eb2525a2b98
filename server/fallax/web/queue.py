"""The one queue in which requests wait for any model."""

import asyncio
from collections.abc import Callable

from anyio import CapacityLimiter, to_thread

from fallax.analysis.analyzer import LONG_TEXT
from fallax.analysis.scheduler import Ticket
from fallax.settings import Settings
from fallax.web.access import AnyRequest, key_id
from fallax.web.room import Room


class InferenceQueue:
    def __init__(self, settings: Settings) -> None:
        self.requests = Room(
            settings.queue_requests, "The server's queue is full. Try again shortly.", 2
        )
        self.characters = Room(
            settings.queue_characters, "The server's queue is full of long texts. Try later.", 15
        )
        # Threads of its own, so that waiting requests never keep a key from being checked.
        self._threads = CapacityLimiter(settings.queue_requests)

    async def run[R](self, request: AnyRequest, characters: int, work: Callable[[Ticket], R]) -> R:
        ticket = Ticket(key_id(request))
        # Short requests are only counted, so that books cannot crowd them out.
        weight = characters if characters > LONG_TEXT else 0
        with (
            self.requests.holding(ticket.client, 1),
            self.characters.holding(ticket.client, weight),
        ):
            watcher = asyncio.create_task(_abandon_with_client(request, ticket))
            try:
                return await to_thread.run_sync(work, ticket, limiter=self._threads)
            finally:
                watcher.cancel()


async def _abandon_with_client(request: AnyRequest, ticket: Ticket) -> None:
    try:
        while (await request.receive())["type"] != "http.disconnect":
            pass
    finally:
        ticket.abandoned = True
