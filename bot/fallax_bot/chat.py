"""What passes between a platform and the assistant."""

from collections.abc import Set
from typing import NamedTuple, Protocol, runtime_checkable

from fallax.schema import Sensitivity
from fallax_bot.guide import Directions
from fallax_bot.replies import Reply

# The most that a Discord command can carry.
MAX_TEXT = 6_000


class CheckText(NamedTuple):
    text: str
    sensitivity: Sensitivity | None = None
    model: str | None = None


class CheckMessage(NamedTuple):
    text: str


class LookUp(NamedTuple):
    name: str


class Press(NamedTuple):
    action: str


Request = CheckText | CheckMessage | LookUp | Press


class User(NamedTuple):
    """`places` holds the ids of the server or workspace that they are asking from."""

    id: str
    name: str
    places: Set[str]
    may_post: bool = True


class Chat(Protocol):
    """The way back to whoever made one request. Each method may raise `DeliveryError`."""

    user: User
    directions: Directions

    async def answer(self, reply: Reply) -> None:
        """In private. After a press, it takes the place of the message with the button."""

    async def notify(self, reply: Reply) -> None:
        """In private. After a press, it leaves the message with the button as it is."""

    async def publish(self, reply: Reply) -> None:
        """For the whole channel."""


@runtime_checkable
class ChatWithFiles(Protocol):
    async def attach(self, caption: Reply, name: str, content: bytes) -> None:
        """In private, as a message of its own."""
