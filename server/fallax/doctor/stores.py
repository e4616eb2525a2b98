"""The database and what it holds, and the broker."""

import hashlib
import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from kombu.exceptions import OperationalError
from sqlalchemy import Engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError

from fallax.doctor.diagnosis import Diagnosis, fault, fine, warning
from fallax.errors import SetupError
from fallax.jobs.broker import create_celery
from fallax.jobs.store import JobStore
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.files import read_file
from fallax.storage.keys import KeyStore
from fallax.storage.models import ModelStore

_PATIENCE_SECONDS = 60
_MALFORMED = (
    "is malformed. It needs USER:PASSWORD@HOST:PORT, "
    "and in a password, @ : / ? and # must be written %40 %3A %2F %3F and %23."
)


def check_database(settings: Settings, needs_key: bool) -> Iterator[Diagnosis]:
    url, file = settings.database_url, settings.home / "fallax.db"
    if not url and not os.path.exists(file):
        yield fine("Database", "SQLite, which the first start creates.")
        yield _check_keys(0, needs_key, shared=False)
        return
    if url and not _is_database_url(url):
        yield fault("Database", f"FALLAX_DATABASE_URL {_MALFORMED}")
        return
    advice = (
        "Check that PostgreSQL is running, and the URL's host, user, password and database."
        if url
        else "Check who owns the file. If it is damaged, restore it from a backup."
    )
    try:
        engine = open_database(settings)
        yield fine("Database", "PostgreSQL answers." if url else f"SQLite, in {file}.")
        live = sum(not key.revoked for key in KeyStore(engine).all())
        yield _check_keys(live, needs_key, shared=bool(url))
        yield from _check_installed(engine)
        yield _check_jobs(JobStore(engine, settings))
        engine.dispose()
    except SetupError as error:
        explained = not isinstance(error.__cause__, DatabaseError | OSError)
        yield fault("Database", str(error) if explained else f"{_sentence(error)} {advice}")
    except DatabaseError as error:
        yield fault("Database", f"Could not read it: {_sentence(error.orig)} {advice}")


def _check_keys(live: int, needed: bool, shared: bool) -> Diagnosis:
    if live:
        return fine("Keys", f"{live:,} live.")
    if not (needed or shared):
        return fine("Keys", "None, and readers on this machine need none.")
    return (fault if needed else warning)(
        "Keys",
        "None is live, and a server for other machines does not start without one. "
        "Run `fallax keys create NAME`.",
    )


def _check_installed(engine: Engine) -> Iterator[Diagnosis]:
    """The copies in FALLAX_HOME need no check, since they are rewritten from these."""
    for name, version in ModelStore(engine).active().items():
        if all(_checksum(engine, expected) == expected for expected in version.files.values()):
            yield fine("Models", f"Installed and intact: {name}.")
        else:
            yield fault(
                "Models",
                f"The installed {name} is damaged in the database. Run `fallax models rollback "
                f"{name}`, remove that version, and install it again.",
            )


def _checksum(engine: Engine, stored_as: str) -> str:
    digest = hashlib.sha256()
    for chunk in read_file(engine, stored_as):
        digest.update(chunk)
    return digest.hexdigest()


def _check_jobs(store: JobStore) -> Diagnosis:
    if not store.is_stalled(_PATIENCE_SECONDS):
        return fine("Jobs", f"{len(store.queued()):,} waiting.")
    return fault(
        "Jobs",
        "Jobs are waiting, and no worker has touched one for a minute. Run `fallax serve` without "
        "--no-worker, or `fallax worker` with the server's database and broker settings.",
    )


def check_broker(settings: Settings) -> Iterator[Diagnosis]:
    if not (url := settings.broker_url):
        yield fine("Broker", "SQLite, for workers on this machine only.")
        return
    if not settings.database_url:
        yield fault(
            "Broker",
            "It is shared and the database is not, so other machines would take jobs that they "
            "cannot read. Set FALLAX_DATABASE_URL too, or unset FALLAX_BROKER_URL.",
        )
    if not _is_broker_url(url):
        yield fault("Broker", f"FALLAX_BROKER_URL {_MALFORMED}")
        return
    try:
        with create_celery(settings).connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError as error:
        yield fault(
            "Broker",
            f"Could not use FALLAX_BROKER_URL: {_sentence(error)} "
            "Check that Redis is running, and the URL's host, port and password.",
        )
    else:
        yield fine("Broker", "Redis answers.")


def _is_database_url(url: str) -> bool:
    """If not, part of the password would be taken for the host, looked up and quoted."""
    try:
        parts = make_url(url)
    except ArgumentError, ValueError:
        return False
    return "@" not in f"{parts.host}{parts.database}"


def _is_broker_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.port != 0 and "@" not in parts.query + parts.fragment
    except ValueError:
        return False


def _sentence(error: object) -> str:
    return str(error).partition("\n")[0].rstrip(".") + "."
