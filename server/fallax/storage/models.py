"""Installed versions of models, and the history of which one is in service."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Connection,
    Engine,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
    update,
)

from fallax.errors import InputError, SetupError, TooLargeError
from fallax.storage.changes import changing
from fallax.storage.files import delete_files, write_file
from fallax.storage.tables import UtcTime, metadata

MAX_STORED_BYTES = 10 * 10**9
ABANDONED_AFTER = timedelta(hours=1)

versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(100), nullable=False),
    Column("manifest", LargeBinary, nullable=False),
    Column("files", JSON, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("installed", UtcTime, nullable=False),
    # False while its files are being written. Until then it only keeps them from being deleted.
    Column("complete", Boolean, nullable=False),
    Column("passed_against", String(64)),
    sqlite_autoincrement=True,
)
# A stack for each name. With no row, or no version, the shipped bundle is in service.
activations = Table(
    "activations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(100), nullable=False),
    Column("version_id", Integer),
)


class Version(NamedTuple):
    id: int
    name: str
    manifest: bytes
    files: dict[str, str]
    """Each path's checksum."""
    size: int
    installed: datetime
    passed_against: str | None
    """The version that was in service when this one was found to be no worse."""


_COMPLETE = select(*(versions.c[field] for field in Version._fields)).filter_by(complete=True)


class ModelStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def all(self) -> list[Version]:
        with self._engine.connect() as connection:
            rows = connection.execute(_COMPLETE.order_by(versions.c.installed))
            return [Version(*row) for row in rows]

    def active(self) -> dict[str, Version]:
        history = select(activations.c.name, activations.c.version_id).order_by(activations.c.id)
        with self._engine.connect() as connection:
            latest = {name: version_id for name, version_id in connection.execute(history)}
            chosen = _COMPLETE.where(versions.c.id.in_(filter(None, latest.values())))
            return {row.name: Version(*row) for row in connection.execute(chosen)}

    def add(
        self,
        name: str,
        manifest: bytes,
        folder: Path,
        files: Mapping[str, str],
        passed_against: str | None,
    ) -> None:
        size = sum((folder / path).stat().st_size for path in files)
        version_id = self._reserve({"name": name, "manifest": manifest, "files": files}, size)
        try:
            for path, checksum in files.items():
                write_file(self._engine, checksum, folder / path)
            with changing(self._engine, announce=False) as connection:
                same = connection.scalar(_COMPLETE.filter_by(manifest=manifest)) or version_id
                done = update(versions).filter_by(id=same).values(installed=datetime.now(UTC))
                done = done.values(complete=True, passed_against=passed_against)
                if not connection.execute(done).rowcount:
                    raise SetupError("Storing the model took too long. Install it again.")
        finally:
            with changing(self._engine, announce=False) as connection:
                connection.execute(delete(versions).filter_by(id=version_id, complete=False))
            delete_files(self._engine, _needed_files)

    def activate(self, name: str, version_id: int | None) -> None:
        with changing(self._engine) as connection:
            if version_id and not connection.scalar(_COMPLETE.filter_by(id=version_id)):
                raise InputError("That version has just been removed.")
            if _in_service(connection, name) != version_id:
                connection.execute(insert(activations), {"name": name, "version_id": version_id})

    def roll_back(self, name: str) -> None:
        with changing(self._engine) as connection:
            current = _in_service(connection, name)
            # Removing a version can leave the same one twice in a row.
            while _in_service(connection, name) == current:
                latest = select(activations.c.id).filter_by(name=name)
                if not (step := connection.scalar(latest.order_by(activations.c.id.desc()))):
                    raise InputError(f"{name!r} has no activation left to undo.")
                connection.execute(delete(activations).filter_by(id=step))

    def remove(self, version: Version) -> None:
        with changing(self._engine) as connection:
            if _in_service(connection, version.name) == version.id:
                raise InputError("That version is in service. Roll back or activate another first.")
            connection.execute(delete(activations).filter_by(version_id=version.id))
            connection.execute(delete(versions).filter_by(id=version.id))
        delete_files(self._engine, _needed_files)

    def _reserve(self, row: Mapping[str, object], size: int) -> int:
        now = datetime.now(UTC)
        with changing(self._engine, announce=False) as connection:
            abandoned = delete(versions).where(versions.c.installed < now - ABANDONED_AFTER)
            connection.execute(abandoned.filter_by(complete=False))
            if sum(connection.scalars(select(versions.c.size))) + size > MAX_STORED_BYTES:
                raise TooLargeError(
                    f"Installed models may total {MAX_STORED_BYTES // 10**9} GB. "
                    "Remove one with `fallax models remove`."
                )
            values = {**row, "size": size, "installed": now, "complete": False}
            added = connection.execute(insert(versions).returning(versions.c.id), values)
            return int(added.scalar_one())


def _in_service(connection: Connection, name: str) -> int | None:
    history = select(activations.c.version_id).filter_by(name=name)
    version_id: int | None = connection.scalar(history.order_by(activations.c.id.desc()))
    return version_id


def _needed_files(connection: Connection) -> set[str]:
    listed = connection.scalars(select(versions.c.files))
    return {checksum for files in listed for checksum in files.values()}
