"""The client of the Fallax server."""

import asyncio
import ssl
from typing import TypeVar

import httpx
import msgspec

from fallax.schema import (
    MAX_REPORT_CHARACTERS,
    AnalyzeRequest,
    AnalyzeResponse,
    FallacyType,
    Finding,
    ModelDetails,
    ReportReceipt,
    ReportRequest,
    Result,
    Sensitivity,
)
from fallax_bot.errors import ServerError
from fallax_bot.limits import Memory

T = TypeVar("T")

_DOWN = "The Fallax server cannot be reached. Try again soon, or tell whoever runs this bot."
_BUSY = "The Fallax server is busy. Try again in a minute."
_REFUSED = "The Fallax server refused this bot's key. Tell whoever runs this bot."
_FAILED = "The Fallax server could not answer. If it happens again, tell whoever runs this bot."

_FAILURES = {
    400: (_FAILED, "Check that it has the model named by --model."),
    401: (_REFUSED, "Set FALLAX_KEY to a key from `fallax keys create`."),
    403: (_REFUSED, "Start it with --require-key, and set FALLAX_KEY."),
    404: (_FAILED, "Check FALLAX_URL."),
    429: (_BUSY, "It is overloaded."),
    502: (_DOWN, "A proxy cannot reach it."),
    503: (_BUSY, "It is overloaded."),
    504: (_BUSY, "A proxy gave up waiting for it."),
}


class Backend:
    def __init__(self, url: httpx.URL, key: str | None, model: str, timeout: float) -> None:
        self._model, self._timeout = model, timeout
        self._server = f"The Fallax server at {url.netloc.decode()}"
        self._fallacies = Memory[list[FallacyType]](seconds=60, capacity=1)
        self._http = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=None,
            # A proxy that is set for reaching the platforms must not see people's text.
            trust_env=False,
            verify=ssl.create_default_context(),
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def check(self, text: str, sensitivity: Sensitivity) -> Result:
        request = AnalyzeRequest([text], sensitivity=sensitivity, model=self._model)
        return (await self._call("v1/analyze", AnalyzeResponse, request)).results[0]

    async def report(self, finding: Finding) -> None:
        request = ReportRequest(finding.quote[:MAX_REPORT_CHARACTERS], finding.fallacy, self._model)
        await self._call("v1/reports", ReportReceipt, request)

    async def fallacies(self, timeout: float | None = None) -> list[FallacyType]:
        if known := self._fallacies.get(self._model):
            return known
        models = await self._call("v1/models", list[ModelDetails], timeout=timeout)
        for model in models:
            if model.name == self._model:
                self._fallacies.put(model.name, model.fallacies)
                return model.fallacies
        names = ", ".join(model.name for model in models)
        raise ServerError(_FAILED, f"{self._server} has no model {self._model}. It has: {names}.")

    async def _call(
        self,
        path: str,
        answer: type[T],
        body: msgspec.Struct | None = None,
        timeout: float | None = None,
    ) -> T:
        method, timeout = "GET" if body is None else "POST", timeout or self._timeout
        try:
            async with asyncio.timeout(timeout):
                response = await self._http.request(method, path, json=msgspec.to_builtins(body))
        except TimeoutError as error:
            raise ServerError(_BUSY, f"{self._server} did not answer in {timeout:g} s.") from error
        except httpx.RequestError as error:
            raise ServerError(
                _DOWN,
                f"{self._server} cannot be reached ({type(error).__name__}). "
                "Start it with `fallax serve`, or set FALLAX_URL.",
            ) from error
        if not response.is_success:
            reply, advice = _FAILURES.get(response.status_code, (_FAILED, "See its log."))
            raise ServerError(reply, f"{self._server} answered {response.status_code}. {advice}")
        try:
            return msgspec.json.decode(response.content, type=answer)
        except msgspec.DecodeError as error:
            raise ServerError(
                _FAILED, f"{self._server} did not answer as Fallax does. Check FALLAX_URL."
            ) from error
