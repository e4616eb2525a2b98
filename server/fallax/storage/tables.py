"""The current schema. A change here needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    Column,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)


class UserText(TypeDecorator[str]):
    """Any text. PostgreSQL cannot store a NUL, so there it is escaped with a noncharacter."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or dialect.name == "sqlite":
            return value
        return value.replace("\uffff", "\uffff1").replace("\0", "\uffff0")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or dialect.name == "sqlite":
            return value
        return value.replace("\uffff0", "\0").replace("\uffff1", "\uffff")


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops the time zone, and PostgreSQL answers in its own."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def padding() -> Column[bytes]:
    """On SQLite, a page of zeros that goes before a row's text.

    SQLite leaves stray copies of a row's first page, but erases the others when it is deleted.
    """
    return Column("padding", LargeBinary)


metadata = MetaData()

keys = Table(
    "keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(100), nullable=False),
    Column("role", String(10), nullable=False),
    Column("digest", String(64), nullable=False, unique=True),
    Column("created", UtcTime, nullable=False),
    Column("revoked", UtcTime),
)

rates = Table(
    "rates",
    metadata,
    Column("key_id", Integer, primary_key=True),
    Column("kind", String(20), primary_key=True),
    # Seconds since 1970 at which the key will have its whole allowance again.
    Column("paid_until", Double, nullable=False),
)

reports = Table(
    "reports",
    metadata,
    Column("id", Integer, primary_key=True),
    padding(),
    Column("quote", UserText, nullable=False),
    Column("fallacy", String(100), nullable=False),
    Column("model", String(100), nullable=False),
    Column("created", UtcTime, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", String(36), primary_key=True),
    Column("key_id", Integer),
    Column("status", String(10), nullable=False),
    Column("attempts", Integer, nullable=False),
    # Seconds since 1970 at the last change of status, or at the worker's last sign of life.
    Column("updated", Double, nullable=False),
    Column("size", Integer, nullable=False),
    Column("error", UserText),
    # The request as JSON, and then the result. It is last so that SQLite need not read past it.
    Column("content", LargeBinary, nullable=False),
    Index("jobs_by_status", "status", "updated"),
)
