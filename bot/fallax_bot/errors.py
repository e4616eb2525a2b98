"""What can go wrong with one request. None of it stops the bot."""

from fallax.errors import FallaxError


class RefusalError(FallaxError):
    """The message is the reply."""


class ServerError(RefusalError):
    """The Fallax server gave no answer. `hint` is for whoever runs the bot."""

    def __init__(self, reply: str, hint: str) -> None:
        super().__init__(reply)
        self.hint = hint


class UnavailableError(ServerError):
    """The server is down or busy, which may pass."""


class DeliveryError(FallaxError):
    """The platform did not take a message. Its addresses hold tokens, so this names none."""
