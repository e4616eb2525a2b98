"""Every error, as an RFC 9457 problem document."""

from http.client import responses
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException
from litestar.openapi import ResponseSpec
from sqlalchemy.exc import OperationalError

from fallax.errors import AbandonedError, BusyError, FallaxError, InputError, TooLargeError
from fallax.logs import log, log_failure

MEDIA_TYPE = "application/problem+json"
CLIENT_GONE = 499
"""As in nginx. No client sees it, but the log and the metrics do."""

_STATUSES = {AbandonedError: CLIENT_GONE, TooLargeError: 413, InputError: 400, FallaxError: 503}
_DOCUMENTED = {
    "invalid": 400,
    "no_key": 401,
    "refused": 403,
    "missing": 404,
    "conflict": 409,
    "too_large": 413,
    "busy": 429,
    "unavailable": 503,
}


class Problem(msgspec.Struct):
    type: str
    title: str
    status: int
    detail: str


def documented(**descriptions: str) -> dict[int, ResponseSpec]:
    described = {
        "no_key": "The key is missing or wrong.",
        "refused": "Not allowed.",
        "busy": "Past a rate limit, or the server is busy. See Retry-After.",
        "unavailable": "The disk is full, or the database is away.",
        **descriptions,
    }
    return {
        _DOCUMENTED[name]: ResponseSpec(Problem, False, description, MEDIA_TYPE)
        for name, description in described.items()
    }


def problem_response(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    headers = None
    if isinstance(error, HTTPException) and error.status_code < 500:
        status, detail, headers = error.status_code, _explain(error), error.headers
    elif isinstance(error, BusyError):
        status, detail, headers = 429, str(error), {"Retry-After": str(error.retry_after)}
    elif isinstance(error, FallaxError):
        status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
        detail = str(error)
    elif isinstance(error, OperationalError):
        status, detail = 503, _explain_database(error)
        log.error("The database failed: %s", error.orig)
    elif isinstance(error, RecursionError):
        status, detail = 400, "The JSON is nested too deeply."
    else:
        status, detail = 500, "The server failed. Its log says where."
        log_failure(error)
    problem = Problem("about:blank", responses.get(status, ""), status, detail)
    return Response(
        msgspec.json.encode(problem), status_code=status, media_type=MEDIA_TYPE, headers=headers
    )


def _explain(error: HTTPException) -> str:
    if isinstance(error.extra, list):
        return "; ".join(f"{field.get('key')}: {field['message']}" for field in error.extra)
    return error.detail


def _explain_database(error: OperationalError) -> str:
    """The driver's own message can name hosts and users."""
    code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
    if code in ("SQLITE_FULL", "53100"):
        return "The server's disk is full, so this was not saved. Tell its admin."
    return "The server's database is unreachable or full. Tell its admin."
