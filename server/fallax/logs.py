"""Logging that keeps readers' text out."""

import logging
import traceback
from datetime import UTC, datetime

import msgspec

log = logging.getLogger("fallax")


def log_failure(error: BaseException) -> None:
    log.error("%s", _trace(error))


def start_logging(style: str) -> None:
    """Write to standard error, in the style of FALLAX_LOG."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=style == "json"))
    # Libraries stay at warnings, since below that they log URLs and queries.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    log.setLevel(logging.WARNING if style == "quiet" else logging.INFO)


def _trace(error: BaseException) -> str:
    """Where it was raised. The message is left out, since it may quote a reader's text."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


class _Formatter(logging.Formatter):
    """A record may carry `fields`, a dictionary."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time, level = datetime.fromtimestamp(record.created, UTC), record.levelname.lower()
        message, fields = record.getMessage(), getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            message += f" {_trace(error)}"
        if self._as_json:
            line = {"time": time, "level": level, "message": message, **fields}
            return msgspec.json.encode(line).decode()
        pairs = "".join(f" {name}={value}" for name, value in fields.items() if value is not None)
        return f"{time.astimezone():%Y-%m-%d %H:%M:%S} {level}: {message}{pairs}"
