"""Logging that keeps readers' text out."""

import logging
import traceback

log = logging.getLogger("fallax")


def log_failure(error: BaseException) -> None:
    """Log where it was raised. The message is left out, since it may quote a reader's text."""
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
