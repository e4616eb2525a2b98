"""Findings that readers reported as wrong. This is the only text of theirs that is kept."""

from datetime import UTC, datetime

import msgspec
from sqlalchemy import Engine, delete, func, insert, select

from fallax.errors import InputError, SetupError
from fallax.schema import Report, ReportRequest
from fallax.storage.tables import reports

MAX_REPORTS = 10_000


class ReportStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, report: ReportRequest) -> int:
        row = {**msgspec.structs.asdict(report), "created": datetime.now(UTC)}
        with self._engine.begin() as connection:
            if connection.execute(select(func.count(reports.c.id))).scalar_one() >= MAX_REPORTS:
                raise SetupError("The server has no room for more reports. Tell its admin.")
            return int(
                connection.execute(insert(reports).returning(reports.c.id), row).scalar_one()
            )

    def all(self) -> list[Report]:
        with self._engine.connect() as connection:
            return [
                Report(**{**row, "created": f"{row['created']:%Y-%m-%dT%H:%M:%SZ}"})
                for row in connection.execute(select(reports).order_by(reports.c.id)).mappings()
            ]

    def remove(self, report_id: int) -> None:
        with self._engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
            if not connection.execute(delete(reports).where(reports.c.id == report_id)).rowcount:
                raise InputError(f"There is no report {report_id}. See `fallax reports list`.")
