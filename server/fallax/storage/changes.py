"""Count the changes to models and cases, so that every process can notice them cheaply."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Column, Connection, Engine, Integer, Table, select, update
from sqlalchemy.exc import OperationalError

from fallax.errors import SetupError
from fallax.storage.database import exclusive
from fallax.storage.tables import metadata

changes = Table("changes", metadata, Column("count", Integer, nullable=False))


def count_changes(engine: Engine) -> int:
    with engine.connect() as connection:
        return int(connection.execute(select(changes.c.count)).scalar_one())


@contextmanager
def changing(engine: Engine, announce: bool = True) -> Iterator[Connection]:
    """A transaction on models or cases. They take turns, and each is all or nothing."""
    try:
        with exclusive(engine, "changes") as connection:
            yield connection
            if announce:
                connection.execute(update(changes).values(count=changes.c.count + 1))
    except OperationalError as error:
        raise SetupError(f"Could not write to the database: {error.orig}") from error
