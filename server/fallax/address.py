"""Where a server listens, seen from its own machine."""

import errno
import socket
from typing import NamedTuple

import httpx
import msgspec

from fallax.errors import SetupError
from fallax.schema import Health

_LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Address(NamedTuple):
    host: str
    port: int

    @property
    def url(self) -> str:
        host = _LOOPBACKS.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def is_free(self) -> bool:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server(self, family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            reason = str(error.strerror).partition(" (while")[0]
            raise SetupError(
                f"Could not listen at {self.url}: {reason}. "
                "Give --host an address of this machine, and --port a number from 1024."
            ) from error
        return True

    def health(self) -> Health | None:
        """None unless Fallax answers."""
        try:
            answer = httpx.get(f"{self.url}/health", trust_env=False, timeout=5)
            return msgspec.json.decode(answer.content, type=Health)
        except httpx.HTTPError, msgspec.DecodeError:
            return None
