"""The API's routes."""

from importlib.metadata import version

from litestar import Router, delete, get, post
from litestar.datastructures import State
from litestar.openapi import ResponseSpec

from fallax.analysis.analyzer import Analyzer
from fallax.errors import InputError, TooLargeError
from fallax.schema import (
    MAX_CHARACTERS,
    MAX_TEXTS,
    AnalyzeRequest,
    AnalyzeResponse,
    Health,
    ModelDetails,
    ModelInfo,
    Report,
    ReportReceipt,
    ReportRequest,
)
from fallax.web.access import require_admin, require_reader
from fallax.web.problems import MEDIA_TYPE, Problem

_VERSION = version("fallax")


def _problems(**descriptions: str) -> dict[int, ResponseSpec]:
    statuses = {"invalid": 400, "no_key": 401, "refused": 403, "too_large": 413}
    described = {
        "no_key": "The key is missing or wrong.",
        "refused": "Not allowed.",
        **descriptions,
    }
    return {
        statuses[name]: ResponseSpec(Problem, False, description, MEDIA_TYPE)
        for name, description in described.items()
    }


def _analyzer(state: State, model: str) -> Analyzer:
    analyzers: dict[str, Analyzer] = state.analyzers
    if model not in analyzers:
        raise InputError(f"This server has no such model. It has: {', '.join(analyzers)}.")
    return analyzers[model]


@get("/health", summary="Whether the server is ready")
async def health(state: State) -> Health:
    """The server listens only once every model has made a forward pass."""
    return Health("ok", "fallax", _VERSION, next(iter(state.analyzers.values())).info.device)


@post(
    "/analyze",
    summary="Find fallacies",
    status_code=200,
    sync_to_thread=True,
    responses=_problems(invalid="Empty or malformed.", too_large="Past a limit."),
)
def analyze(data: AnalyzeRequest, state: State) -> AnalyzeResponse:
    """Up to 256 texts and 1,000,000 characters. The text is neither logged nor stored."""
    if len(data.texts) > MAX_TEXTS:
        raise TooLargeError(f"Send at most {MAX_TEXTS} texts a request, not {len(data.texts)}.")
    for name, texts in (("texts", data.texts), ("contexts", data.contexts or [])):
        if (size := sum(len(text or "") for text in texts)) > MAX_CHARACTERS:
            raise TooLargeError(
                f"The {name} hold {size:,} characters, and the limit is {MAX_CHARACTERS:,}."
            )
    analyzer = _analyzer(state, data.model)
    info = ModelInfo(analyzer.info.name, analyzer.info.version, analyzer.info.device)
    return AnalyzeResponse(info, analyzer.analyze(data.texts, data.contexts, data.sensitivity))


@get("/models", summary="List the models and their fallacies", responses=_problems())
async def list_models(state: State) -> list[ModelDetails]:
    return [analyzer.info for analyzer in state.analyzers.values()]


@post(
    "/reports",
    summary="Report a wrong finding",
    sync_to_thread=True,
    responses=_problems(invalid="Malformed."),
)
def add_report(data: ReportRequest, state: State) -> ReportReceipt:
    """The quote is kept for the admin."""
    if data.fallacy not in (fallacy.id for fallacy in _analyzer(state, data.model).info.fallacies):
        raise InputError("This model has no such fallacy. See /v1/models.")
    return ReportReceipt(state.reports.add(data))


@get("/reports", summary="List readers' reports", sync_to_thread=True, responses=_problems())
def list_reports(state: State) -> list[Report]:
    reports: list[Report] = state.reports.all()
    return reports


@delete(
    "/reports/{report_id:int}",
    summary="Delete a report",
    sync_to_thread=True,
    responses=_problems(invalid="No such report."),
)
def remove_report(report_id: int, state: State) -> None:
    state.reports.remove(report_id)


reader_routes = Router(
    "/v1",
    route_handlers=[analyze, list_models, add_report],
    guards=[require_reader],
    security=[{"key": []}, {}],
)
admin_routes = Router(
    "/v1/admin",
    route_handlers=[list_reports, remove_report],
    guards=[require_admin],
    security=[{"key": []}],
)
