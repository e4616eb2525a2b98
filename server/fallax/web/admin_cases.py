"""The admin's routes for cases and readers' reports."""

from dataclasses import dataclass
from typing import Annotated, Any

from anyio import to_thread
from litestar import Request, Response, delete, get, post
from litestar.datastructures import State
from litestar.openapi.spec import OpenAPIMediaType, OpenAPIResponse, Operation
from litestar.params import Parameter

from fallax.admin_schema import AcceptRequest, CaseReceipt, CaseRequest, ListedCase
from fallax.documents.sources import decode, named_errors
from fallax.documents.tables import TableFormat, parse_rows
from fallax.registry import cases
from fallax.schema import Report
from fallax.web.problems import documented

RowId = Annotated[int, Parameter(ge=1, le=2**31 - 1)]

_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}
_NO_MODEL = documented(invalid="No such model.")
_BAD_CASE = documented(invalid="Malformed, or an unknown label.", too_large="Past a limit.")
_NO_ID = "The id is not a number."


@dataclass
class _Export(Operation):
    """Litestar would document only one type of answer."""

    def __post_init__(self) -> None:
        content = dict.fromkeys(_MEDIA_TYPES.values(), OpenAPIMediaType())
        self.responses = {
            **(self.responses or {}),
            "200": OpenAPIResponse("A table.", None, content),
        }


@get("/cases", summary="List the admin's cases", sync_to_thread=True, responses=_NO_MODEL)
def list_cases(state: State, model: str = "general") -> list[ListedCase]:
    return cases.list_cases(state.registry.catalog, model)


@post("/cases", summary="Add a case", sync_to_thread=True, responses=_BAD_CASE)
def add_case(data: CaseRequest, state: State, model: str = "general") -> CaseReceipt:
    """It replaces any case with the same text."""
    case_id = cases.add_case(state.registry.catalog, model, data)
    state.registry.refresh()
    return CaseReceipt([case_id])


@post("/cases/import", summary="Add a table of cases", responses=_BAD_CASE)
async def import_cases(
    request: Request[Any, Any, State], state: State, model: str = "general", shown: bool = False
) -> CaseReceipt:
    """The body is UTF-8 CSV, TSV or JSON Lines, with the columns text and label."""

    def add(body: bytes) -> CaseReceipt:
        with named_errors("The table"):
            rows = parse_rows(decode(body, "utf-8"), cases.REQUIRED_COLUMNS, cases.OPTIONAL_COLUMNS)
        ids = cases.import_cases(state.registry.catalog, model, rows, shown)
        state.registry.refresh()
        return CaseReceipt(ids)

    return await to_thread.run_sync(add, await request.body())


@get(
    "/cases/export",
    summary="Export the cases",
    sync_to_thread=True,
    operation_class=_Export,
    responses=_NO_MODEL,
)
def export_cases(
    state: State, model: str = "general", format: TableFormat = "csv"
) -> Response[str]:
    content = cases.export_cases(cases.list_cases(state.registry.catalog, model), format)
    return Response(content, media_type=_MEDIA_TYPES[format])


@delete(
    "/cases/{case_id:int}",
    summary="Delete a case",
    sync_to_thread=True,
    responses=documented(invalid="No such case.", missing=_NO_ID),
)
def remove_case(case_id: RowId, state: State) -> None:
    state.registry.catalog.cases.remove([case_id])
    state.registry.refresh()


@get("/reports", summary="List readers' reports", sync_to_thread=True, responses=documented())
def list_reports(state: State) -> list[Report]:
    reports: list[Report] = state.reports.all()
    return reports


@get(
    "/reports/export",
    summary="Export the reports as training data",
    sync_to_thread=True,
    operation_class=_Export,
    responses=documented(invalid="No such format."),
)
def export_reports(
    state: State, model: str = "general", format: TableFormat = "csv"
) -> Response[str]:
    content = cases.export_reports(state.reports.all(), model, format)
    return Response(content, media_type=_MEDIA_TYPES[format])


@post(
    "/reports/{report_id:int}/accept",
    summary="Turn a report into a case",
    sync_to_thread=True,
    responses=documented(invalid="No such report, or an unknown label.", missing=_NO_ID),
)
def accept_report(report_id: RowId, state: State, data: AcceptRequest | None = None) -> CaseReceipt:
    wanted = data or AcceptRequest()
    case_id = cases.accept_report(state.registry.catalog, report_id, wanted.label, wanted.shown)
    state.registry.refresh()
    return CaseReceipt([case_id])


@delete(
    "/reports/{report_id:int}",
    summary="Delete a report",
    sync_to_thread=True,
    responses=documented(invalid="No such report.", missing=_NO_ID),
)
def remove_report(report_id: RowId, state: State) -> None:
    state.reports.remove(report_id)


handlers = [
    *(list_cases, add_case, import_cases, export_cases, remove_case),
    *(list_reports, export_reports, accept_report, remove_report),
]
