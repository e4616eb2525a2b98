"""Many questions to the endpoint: a few at a time, cached, and patient with a busy one."""

import asyncio
import logging
from collections.abc import Callable, Sequence

import httpx

from fallax.enrichment.cache import AnswerCache, open_cache
from fallax.enrichment.endpoint import BusyError, DeclinedError, Endpoint, EndpointError
from fallax.enrichment.prompts import Prompt
from fallax.errors import SetupError
from fallax.settings import Settings

CONCURRENCY = 4
_TIMEOUT_SECONDS = 300
_WAITS = (1, 2, 4, 8, 16, 32)
_LONGEST_WAIT = 60
# This many refusals before any answer are about the settings, not about the texts.
_HOPELESS = 8

_log = logging.getLogger("fallax")


def answer_all(
    prompts: Sequence[Prompt],
    settings: Settings,
    concurrency: int = CONCURRENCY,
    progress: Callable[[int], None] = lambda _: None,
) -> list[str | None]:
    """An answer for each prompt, or None where the endpoint declined that one."""
    endpoint = Endpoint(settings)
    with open_cache(settings.home) as cache:
        batch = _Batch(endpoint, cache, prompts, progress)
        try:
            asyncio.run(batch.run(concurrency))
        except EndpointError as error:
            kept = " The answers so far are kept: run it again to go on." if batch.answered else ""
            raise SetupError(_in_full(error) + kept) from None
        return batch.answers


class _Batch:
    def __init__(
        self,
        endpoint: Endpoint,
        cache: AnswerCache,
        prompts: Sequence[Prompt],
        progress: Callable[[int], None],
    ) -> None:
        self._endpoint, self._cache = endpoint, cache
        self._prompts, self._progress = prompts, progress
        self.answers = [cache.get(self._question(prompt)) for prompt in prompts]
        self._waiting = (n for n, answer in enumerate(self.answers) if answer is None)
        self._declined = 0
        progress(len(prompts) - self.answers.count(None))

    @property
    def answered(self) -> bool:
        return any(self.answers)

    async def run(self, concurrency: int) -> None:
        try:
            async with self._endpoint.client() as client, asyncio.TaskGroup() as workers:
                for _ in range(concurrency):
                    workers.create_task(self._work(client))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _work(self, client: httpx.AsyncClient) -> None:
        for number in self._waiting:
            question = self._question(self._prompts[number])
            try:
                # A repeated text may have been answered since the batch began.
                answer = self._cache.get(question) or await self._ask(client, self._prompts[number])
            except DeclinedError as error:
                self._declined += 1
                if not self.answered and self._declined >= min(_HOPELESS, len(self._prompts)):
                    raise
                if self._declined == 1:
                    _log.warning("%s Going on with the rest.", _in_full(error))
            else:
                self._cache.put(question, answer)
                self.answers[number] = answer
            self._progress(1)

    async def _ask(self, client: httpx.AsyncClient, prompt: Prompt) -> str:
        for usual_wait in _WAITS:
            try:
                return await self._endpoint.ask(client, prompt, _TIMEOUT_SECONDS)
            except BusyError as error:
                wait = usual_wait if error.retry_after is None else error.retry_after
                if wait > _LONGEST_WAIT:
                    message = f"{error} It asks for a wait of {wait:,} seconds."
                    raise EndpointError(message, error.said) from None
                await asyncio.sleep(wait)
        return await self._endpoint.ask(client, prompt, _TIMEOUT_SECONDS)

    def _question(self, prompt: Prompt) -> object:
        return [str(self._endpoint.url), self._endpoint.model, prompt]


def _in_full(error: EndpointError) -> str:
    return f"{error} ({error.said})" if error.said else str(error)
