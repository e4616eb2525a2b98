"""A log that holds neither people's text nor tokens."""

import logging
import re
import traceback
from collections.abc import Sequence
from typing import Any

# The platforms put short-lived tokens in their addresses, and their libraries log those.
_URL_PATH = re.compile(r"\b((?:http|ws)s?://[^/\s]+)/[^\s'\"]*")


class _Formatter(logging.Formatter):
    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        line = _URL_PATH.sub(r"\1/...", super().format(record))
        for secret in self._secrets:
            line = line.replace(secret, "[hidden]")
        return line

    def formatException(self, ei: Any) -> str:
        # The exception's message is left out, since it may quote somebody's text.
        _, error, _ = ei
        while error.__cause__:
            error = error.__cause__
        return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


def start_logging(secrets: Sequence[str]) -> None:
    """Warnings and errors only: below that, the libraries log whole payloads."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
