"""What the bot asks of the Fallax server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus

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
from fallax.thread_schema import Job, JobReceipt, ThreadRequest, ThreadResult
from fallax_bot.connection import FAILED, Connection
from fallax_bot.errors import RefusalError, ServerError, UnavailableError
from fallax_bot.limits import Memory
from fallax_bot.replies import clip

_REASON = 600
_FIRST_POLL_SECONDS, _SLOWEST_POLL_SECONDS = 0.5, 5


class Backend:
    """Where a method takes a model, None stands for the bot's own."""

    def __init__(self, connection: Connection, model: str, thread_timeout: float) -> None:
        self._connection, self._model, self._thread_timeout = connection, model, thread_timeout
        self._models = Memory[list[ModelDetails]](seconds=60, capacity=1)

    async def check(self, text: str, sensitivity: Sensitivity, model: str | None) -> Result:
        request = AnalyzeRequest([text], sensitivity=sensitivity, model=model or self._model)
        return (await self._connection.call("v1/analyze", AnalyzeResponse, request)).results[0]

    async def report(self, finding: Finding, model: str | None) -> None:
        quote = finding.quote[:MAX_REPORT_CHARACTERS]
        request = ReportRequest(quote, finding.fallacy, model or self._model)
        await self._connection.call("v1/reports", ReportReceipt, request)

    async def models(self, timeout: float | None = None) -> list[ModelDetails]:
        if not (models := self._models.get("served")):
            models = await self._connection.call("v1/models", list[ModelDetails], timeout=timeout)
            self._models.put("served", models)
        return models

    async def model_named(self, typed: str) -> str:
        names = [model.name for model in await self.models()]
        for name in names:
            if name.casefold() == typed.strip().casefold():
                return name
        choices = clip(", ".join(names), _REASON)
        raise RefusalError(f"Fallax has no model of that name. It has: {choices}.")

    async def fallacies(self, timeout: float | None = None) -> list[FallacyType]:
        models = await self.models(timeout)
        for model in models:
            if model.name == self._model:
                return model.fallacies
        names = ", ".join(model.name for model in models)
        server = self._connection.name
        raise ServerError(FAILED, f"{server} has no model {self._model}. It has: {names}.")

    async def all_fallacies(self) -> list[FallacyType]:
        """Those of every model, with each id once."""
        return list({f.id: f for model in await self.models() for f in model.fallacies}.values())

    @asynccontextmanager
    async def thread_job(
        self, url: str, sensitivity: Sensitivity, model: str | None
    ) -> AsyncIterator[str]:
        """The job's path. Nobody else could read the job, so it is deleted afterwards."""
        request = ThreadRequest(url=url, sensitivity=sensitivity, model=model or self._model)
        response = await self._connection.send("POST", "v1/threads", request)
        if response.status_code == HTTPStatus.BAD_REQUEST:
            reason = clip(self._connection.reason(response), _REASON)
            raise RefusalError(
                f"That link was not read. {reason} To check a page, paste its text after /fallacy."
            )
        job = f"v1/jobs/{self._connection.decode(response, JobReceipt).id}"
        try:
            yield job
        finally:
            # Left there, it expires by itself.
            with suppress(ServerError):
                await self._connection.send("DELETE", job)

    async def thread_result(self, job: str) -> ThreadResult:
        pause = _FIRST_POLL_SECONDS
        try:
            async with asyncio.timeout(self._thread_timeout):
                while not (result := await self._poll(job)):
                    await asyncio.sleep(pause)
                    pause = min(pause * 1.5, _SLOWEST_POLL_SECONDS)
        except TimeoutError as error:
            raise ServerError(
                "The thread was not ready in time. Try again later.",
                f"{self._connection.name} did not finish a thread in {self._thread_timeout:g} s. "
                "Check that it has a worker.",
            ) from error
        return result

    async def thread_report(self, job: str) -> bytes:
        return self._connection.content(await self._connection.send("GET", f"{job}/report"))

    async def _poll(self, path: str) -> ThreadResult | None:
        try:
            response = await self._connection.send("GET", path, timeout=self._thread_timeout)
            if response.status_code == HTTPStatus.NOT_FOUND:
                raise RefusalError("The server no longer has that thread. Ask again.")
            job = self._connection.decode(response, Job)
        except UnavailableError:
            # A job outlasts a restart of the server.
            return None
        if job.status == "failed":
            raise RefusalError(f"That thread was not read. {clip(job.error or '', _REASON)}")
        return job.result
