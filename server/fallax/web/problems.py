"""Every error, as an RFC 9457 problem document."""

import logging
import traceback
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException
from litestar.openapi import ResponseSpec

from fallax.errors import FallaxError, InputError, TooLargeError

MEDIA_TYPE = "application/problem+json"

_STATUSES = {TooLargeError: 413, InputError: 400, FallaxError: 503}
_log = logging.getLogger("fallax")


class Problem(msgspec.Struct):
    type: str
    title: str
    status: int
    detail: str


def documented(**descriptions: str) -> dict[int, ResponseSpec]:
    statuses = {"invalid": 400, "no_key": 401, "refused": 403, "missing": 404, "too_large": 413}
    described = {
        "no_key": "The key is missing or wrong.",
        "refused": "Not allowed.",
        **descriptions,
    }
    return {
        statuses[name]: ResponseSpec(Problem, False, description, MEDIA_TYPE)
        for name, description in described.items()
    }


def problem_response(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    headers = None
    if isinstance(error, HTTPException) and error.status_code < 500:
        status, detail, headers = error.status_code, _explain(error), error.headers
    elif isinstance(error, FallaxError):
        status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
        detail = str(error)
    elif isinstance(error, RecursionError):
        status, detail = 400, "The JSON is nested too deeply."
    else:
        status, detail = 500, "The server failed. Its log says where."
        # The exception's message is left out, since it may quote a reader's text.
        _log.error(
            "%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        )
    problem = Problem("about:blank", HTTPStatus(status).phrase, status, detail)
    return Response(
        msgspec.json.encode(problem), status_code=status, media_type=MEDIA_TYPE, headers=headers
    )


def _explain(error: HTTPException) -> str:
    if isinstance(error.extra, list):
        return "; ".join(f"{field.get('key')}: {field['message']}" for field in error.extra)
    return error.detail
