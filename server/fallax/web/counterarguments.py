"""A counterargument for a reader's own passage, which is never cached, stored or logged."""

import asyncio

from anyio import to_thread
from litestar import Router, get, post
from litestar.datastructures import State
from litestar.exceptions import NotFoundException

from fallax.enrichment.endpoint import Endpoint
from fallax.enrichment.prompts import enrichment_prompt
from fallax.errors import BusyError, InputError
from fallax.schema import Counterargument, CounterargumentRequest, CounterargumentService
from fallax.web.access import AnyRequest, require_reader, spend
from fallax.web.problems import documented

# Chrome stops an extension's worker whose request has had no response for 30 seconds.
TIMEOUT_SECONDS = 25
MAX_CONCURRENT = 4

_calls = asyncio.Semaphore(MAX_CONCURRENT)


@get(summary="Where counterarguments are written", responses=documented())
async def counterargument_service(state: State) -> CounterargumentService:
    """`host` is null unless the admin has set a language model up."""
    settings = state.settings
    return CounterargumentService(Endpoint(settings).url.host if settings.llm_url else None)


@post(
    summary="Have a counterargument written",
    status_code=200,
    responses=documented(
        invalid="Empty or malformed.",
        missing="No language model is set up.",
        unavailable="The language model failed.",
    ),
)
async def write_counterargument(
    data: CounterargumentRequest, request: AnyRequest, state: State
) -> Counterargument:
    """The quote is sent to the admin's language model. Fallax keeps neither it nor the answer."""
    if not state.settings.llm_url:
        raise NotFoundException(
            "This server has no language model, so it writes no counterarguments, and your text "
            "was sent nowhere. Its admin can set one up with FALLAX_LLM_URL."
        )
    if not data.quote.strip():
        raise InputError("The quote is blank.")
    if _calls.locked():
        raise BusyError(
            "The language model is busy with other readers. Try again in a few seconds.", 5
        )
    endpoint, prompt = Endpoint(state.settings), enrichment_prompt("counterargument", data.quote)
    async with _calls, endpoint.client() as client:
        await to_thread.run_sync(spend, request, "counterarguments")
        return Counterargument(await endpoint.ask(client, prompt, TIMEOUT_SECONDS))


router = Router(
    "/v1/counterarguments",
    route_handlers=[counterargument_service, write_counterargument],
    guards=[require_reader],
    security=[{"key": []}, {}],
)
