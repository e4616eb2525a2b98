"""The admin's cases. They belong to a model's name, so they outlive its versions."""

import hashlib
from collections.abc import Sequence

import msgspec
from sqlalchemy import (
    Boolean,
    Column,
    Engine,
    Integer,
    String,
    Table,
    UniqueConstraint,
    bindparam,
    delete,
    func,
    insert,
    select,
)

from fallax.admin_schema import MAX_CASES, CaseRequest, StoredCase
from fallax.analysis.sentences import plain_form
from fallax.errors import InputError, TooLargeError
from fallax.schema import Case
from fallax.storage.changes import changing
from fallax.storage.reports import remove_report
from fallax.storage.tables import UserText, metadata, padding

cases = Table(
    "cases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("model", String(100), nullable=False),
    Column("digest", String(64), nullable=False),
    padding(),
    *(Column(name, UserText, nullable=False) for name in Case.__struct_fields__),
    Column("shown", Boolean, nullable=False),
    UniqueConstraint("model", "digest"),
    sqlite_autoincrement=True,
)


class CaseStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def all(self, model: str) -> list[StoredCase]:
        query = select(*(cases.c[name] for name in StoredCase.__struct_fields__))
        with self._engine.connect() as connection:
            rows = connection.execute(query.filter_by(model=model).order_by(cases.c.id))
            return [StoredCase(**row) for row in rows.mappings()]

    def add(
        self, model: str, new: Sequence[CaseRequest], report_id: int | None = None
    ) -> list[int]:
        """A case replaces any other with the same text, and the report that it was made from."""
        rows = {digest(case.text): msgspec.structs.asdict(case) for case in new}
        values = [{**row, "model": model, "digest": key} for key, row in rows.items()]
        same = delete(cases).filter_by(model=model, digest=bindparam("key"))
        adding = insert(cases).returning(cases.c.id)
        with changing(self._engine) as connection:
            if report_id:
                remove_report(connection, report_id)
            connection.execute(same, [{"key": key} for key in rows])
            ids = sorted(connection.scalars(adding, values))
            total = select(func.count(cases.c.id)).where(cases.c.model == model)
            if connection.execute(total).scalar_one() > MAX_CASES:
                raise TooLargeError(f"A model may have {MAX_CASES:,} cases. Remove some first.")
        return ids

    def remove(self, case_ids: Sequence[int]) -> None:
        with changing(self._engine) as connection:
            for case_id in dict.fromkeys(case_ids):
                if not connection.execute(delete(cases).filter_by(id=case_id)).rowcount:
                    raise InputError(f"There is no case {case_id}. See `fallax cases list`.")


def digest(text: str) -> str:
    """The same for texts that the models cannot tell apart."""
    return hashlib.sha256(plain_form(text).encode()).hexdigest()
