"""Bound the memory that the bodies of requests and answers take."""

import re
from collections.abc import AsyncGenerator
from typing import Any

from litestar import Request
from litestar.exceptions import InternalServerException
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from fallax.errors import AbandonedError, TooLargeError
from fallax.web.room import Room

MAX_HELD_BYTES = 128 * 10**6
MAX_JSON_VALUES = 500_000
TO_DISK = {"to_disk": True}
"""The option of a route that keeps none of its body in memory."""

# The limit on connections bounds so little, and no message is refused for others' books.
_FREE_BYTES = 2**16
_VALUE_BYTES = 100
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')


class _Tab:
    """The bytes that one request holds."""

    def __init__(self, room: Room, state: dict[str, Any]) -> None:
        self._room, self._state = room, state
        self._size = self._charged = 0

    def add(self, size: int, may_refuse: bool = True) -> None:
        self._size += size
        if self._size > _FREE_BYTES:
            if may_refuse:
                self._room.check(self._state.get("key_id"))
            self.charge(self._size)

    def charge(self, total: int) -> None:
        self._room.add(self._state.get("key_id"), total - self._charged)
        self._charged = total


def body_room() -> Room:
    return Room(MAX_HELD_BYTES, "The server holds too many large requests. Try again shortly.", 5)


def counting_bodies(app: ASGIApp, room: Room) -> ASGIApp:
    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        tab = scope["state"]["tab"] = _Tab(room, scope["state"])

        async def send_in_parts(message: Message) -> None:
            """Each part waits for the client, so an answer is counted until it has been read."""
            if message["type"] != "http.response.body" or len(message["body"]) <= _FREE_BYTES:
                return await send(message)
            tab.add(len(body := message["body"]), may_refuse=False)
            for at in range(0, len(body), _FREE_BYTES):
                await send({**message, "body": body[at : at + _FREE_BYTES], "more_body": True})
            await send({**message, "body": b""})

        try:
            await app(scope, receive, send_in_parts)
        finally:
            tab.charge(0)
            # The two refer to each other.
            del scope["state"]["tab"]

    return counted


class BoundedRequest(Request[Any, Any, Any]):
    async def stream(self) -> AsyncGenerator[bytes]:
        in_memory = not self.route_handler.opt.get("to_disk")
        try:
            async for chunk in super().stream():
                if in_memory and chunk:
                    self.state.tab.add(len(chunk))
                yield chunk
        except RequestEntityTooLarge:
            limit = self.route_handler.resolve_request_max_body_size()
            raise TooLargeError(f"The request is over the limit of {limit:,} bytes.") from None
        except InternalServerException:
            raise AbandonedError("The client left before it had sent its request.") from None

    async def json(self) -> Any:
        """Three bytes of JSON can make a hundred of objects, so values are counted first."""
        body = await self.body()
        if (values := _count_values(body)) > MAX_JSON_VALUES:
            values = _count_values(_STRING.sub(b"", body, count=MAX_JSON_VALUES))
        if values > MAX_JSON_VALUES:
            raise TooLargeError(f"The JSON holds over {MAX_JSON_VALUES:,} values.")
        self.state.tab.add(values * _VALUE_BYTES)
        return await super().json()


def _count_values(json: bytes) -> int:
    """Too many, if its strings hold commas or brackets."""
    return sum(map(json.count, b",[{"))
