"""Findings that readers reported as wrong."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, Engine, Select, delete, func, insert, select

from fallax.errors import InputError, SetupError
from fallax.schema import Report, ReportRequest
from fallax.storage.database import exclusive
from fallax.storage.tables import reports

MAX_REPORTS = 10_000

_ALL = select(*(reports.c[name] for name in Report.__struct_fields__))


class ReportStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, report: ReportRequest) -> int:
        row = {**msgspec.structs.asdict(report), "created": datetime.now(UTC)}
        with exclusive(self._engine, "reports") as connection:
            if connection.execute(select(func.count(reports.c.id))).scalar_one() >= MAX_REPORTS:
                raise SetupError("The server has no room for more reports. Tell its admin.")
            return int(
                connection.execute(insert(reports).returning(reports.c.id), row).scalar_one()
            )

    def all(self) -> list[Report]:
        return self._read(_ALL.order_by(reports.c.id))

    def get(self, report_id: int) -> Report:
        if found := self._read(_ALL.filter_by(id=report_id)):
            return found[0]
        raise _missing(report_id)

    def remove(self, report_id: int) -> None:
        with self._engine.begin() as connection:
            remove_report(connection, report_id)

    def _read(self, query: Select[Any]) -> list[Report]:
        with self._engine.connect() as connection:
            return [
                Report(**{**row, "created": f"{row['created']:%Y-%m-%dT%H:%M:%SZ}"})
                for row in connection.execute(query).mappings()
            ]


def remove_report(connection: Connection, report_id: int) -> None:
    if not connection.execute(delete(reports).filter_by(id=report_id)).rowcount:
        raise _missing(report_id)


def _missing(report_id: int) -> InputError:
    return InputError(f"There is no report {report_id}. See `fallax reports list`.")
