"""Open the database, bringing its schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

import alembic.command
import alembic.config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import DatabaseError

from fallax.errors import SetupError
from fallax.settings import Settings


def open_database(settings: Settings) -> Engine:
    path = settings.home / "fallax.db"
    place = "the database at FALLAX_DATABASE_URL" if settings.database_url else str(path)
    config = alembic.config.Config()
    config.set_main_option("script_location", "fallax:storage/migrations")
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        engine = _postgresql(settings.database_url) if settings.database_url else _sqlite(path)
        with exclusive(engine, "schema") as connection:
            config.attributes["connection"] = connection
            alembic.command.upgrade(config, "head")
    except (OSError, ValueError, DatabaseError) as error:
        raise SetupError(f"Could not open {place}: {getattr(error, 'orig', error)}") from error
    except CommandError as error:
        raise SetupError(
            f"Could not open {place}: it was written by a newer Fallax. Upgrade to open it."
        ) from error
    return engine


@contextmanager
def exclusive(engine: Engine, subject: str) -> Iterator[Connection]:
    """A transaction that takes turns with those on the same `subject`, in every process."""
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(crc32(subject.encode()))))
        yield connection


def _sqlite(path: Path) -> Engine:
    path.touch(mode=0o600)
    url = URL.create("sqlite", database=str(path))
    # An error's message would otherwise quote the values, readers' text among them.
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 30})

    # The default journal is removed at each commit. A write-ahead log would keep deleted text.
    @event.listens_for(engine, "connect")
    def overwrite_what_is_deleted(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA secure_delete = ON")

    return engine


def _postgresql(url: str) -> Engine:
    return create_engine(
        make_url(url).set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
    )
