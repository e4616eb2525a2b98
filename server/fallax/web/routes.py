"""The API's routes."""

from collections.abc import Sequence
from importlib.metadata import version

from litestar import Router, get, post
from litestar.datastructures import State

from fallax.analysis.scheduler import Ticket
from fallax.errors import InputError, TooLargeError
from fallax.schema import (
    MAX_CHARACTERS,
    MAX_TEXTS,
    AnalyzeRequest,
    AnalyzeResponse,
    Health,
    ModelDetails,
    ModelInfo,
    ReportReceipt,
    ReportRequest,
)
from fallax.web import admin_cases, admin_models
from fallax.web.access import AnyRequest, require_admin, require_reader, spend
from fallax.web.problems import documented
from fallax.web.queue import InferenceQueue

_VERSION = version("fallax")


@get("/health", summary="Whether the server is ready")
async def health(state: State) -> Health:
    """The server listens only once the `general` model has made a forward pass."""
    return Health("ok", "fallax", _VERSION, state.registry.device)


@post(
    "/analyze",
    summary="Find fallacies",
    status_code=200,
    responses=documented(invalid="Empty or malformed.", too_large="Past a limit."),
)
async def analyze(data: AnalyzeRequest, request: AnyRequest, state: State) -> AnalyzeResponse:
    """Up to 256 texts and 1,000,000 characters. The text is neither logged nor stored."""
    if len(data.texts) > MAX_TEXTS:
        raise TooLargeError(f"Send at most {MAX_TEXTS} texts a request, not {len(data.texts)}.")
    size = _measure("texts", data.texts) + _measure("contexts", data.contexts or [])

    def work(ticket: Ticket) -> AnalyzeResponse:
        analyzer = state.registry.analyzer(data.model)
        info = ModelInfo(analyzer.info.name, analyzer.info.version, analyzer.info.device)
        results = analyzer.analyze(data.texts, data.contexts, data.sensitivity, ticket=ticket)
        return AnalyzeResponse(info, results)

    queue: InferenceQueue = state.queue
    return await queue.run(request, size, work)


def _measure(name: str, texts: Sequence[str | None]) -> int:
    if (size := sum(len(text or "") for text in texts)) > MAX_CHARACTERS:
        raise TooLargeError(
            f"The {name} hold {size:,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
    return size


@get("/models", summary="List the models and their fallacies", responses=documented())
async def list_models(state: State) -> list[ModelDetails]:
    served: list[ModelDetails] = state.registry.served()
    return served


@post(
    "/reports",
    summary="Report a wrong finding",
    sync_to_thread=True,
    responses=documented(invalid="Malformed."),
)
def add_report(data: ReportRequest, request: AnyRequest, state: State) -> ReportReceipt:
    """The quote is kept for the admin."""
    if data.fallacy not in state.registry.catalog.fallacy_manifest(data.model).labels[1:]:
        raise InputError("This model has no such fallacy. See /v1/models.")
    spend(request, "reports")
    return ReportReceipt(state.reports.add(data))


reader_routes = Router(
    "/v1",
    route_handlers=[analyze, list_models, add_report],
    guards=[require_reader],
    security=[{"key": []}, {}],
)
admin_routes = Router(
    "/v1/admin",
    route_handlers=[*admin_models.handlers, *admin_cases.handlers],
    guards=[require_admin],
    security=[{"key": []}],
)
