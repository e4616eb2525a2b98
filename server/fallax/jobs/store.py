"""The life of a job: queued, running, done or failed, and gone."""

import uuid
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Engine,
    case,
    cast,
    delete,
    extract,
    func,
    insert,
    select,
    update,
)

from fallax.errors import BusyError
from fallax.settings import Settings
from fallax.storage.database import exclusive
from fallax.storage.tables import jobs
from fallax.thread_schema import Job, ThreadRequest, ThreadResult

MAX_ATTEMPTS = 3

_PAGE_BYTES = 4096
_UNFINISHED = jobs.c.status.in_(["queued", "running"])
_FINISHED = jobs.c.status.in_(["done", "failed"])
# The database tells the time, so that the machines' clocks need not agree.
_CLOCKS: dict[str, ColumnElement[float]] = {
    "sqlite": (func.julianday("now") - func.julianday("1970-01-01")) * 86_400,
    "postgresql": cast(extract("epoch", func.now()), Double),
}


class Attempt(NamedTuple):
    job_id: str
    number: int
    request: bytes


class JobStore:
    """A `key_id` of None stands for the clients that sent no key."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._settings = settings
        self._now = _CLOCKS[engine.name]

    def add(self, request: ThreadRequest, key_id: int | None) -> str:
        job_id, content = str(uuid.uuid4()), msgspec.json.encode(request)
        row = {"id": job_id, "key_id": key_id, "status": "queued", "attempts": 0}
        with exclusive(self._engine, "jobs") as connection:
            self._check_room(connection, key_id)
            connection.execute(insert(jobs).values(**row, **_holding(content), updated=self._now))
        return job_id

    def _check_room(self, connection: Connection, key_id: int | None) -> None:
        own = jobs.c.key_id == key_id
        unfinished, own_size, size = connection.execute(
            select(
                func.count().filter(own, _UNFINISHED),
                func.coalesce(func.sum(jobs.c.size).filter(own), 0),
                func.coalesce(func.sum(jobs.c.size), 0),
            )
        ).one()
        room = self._settings.job_storage_mb * 10**6
        if unfinished >= self._settings.job_limit_per_key:
            raise BusyError(f"You have {unfinished} unfinished jobs. Wait for one to finish.", 5)
        if own_size >= room / 2:
            raise BusyError("Your jobs fill your share of the storage. Delete some, or wait.", 60)
        if size >= room:
            raise BusyError("The server has no room for more jobs until some expire.", 60)

    def find(self, job_id: str, key_id: int | None) -> Job | None:
        result = case((jobs.c.status == "done", jobs.c.content))
        query = select(jobs.c.status, result, jobs.c.error).where(_owned(job_id, key_id))
        with self._engine.connect() as connection:
            row = connection.execute(query).first()
        if row is None:
            return None
        status, content, error = row
        return Job(
            job_id, status, content and msgspec.json.decode(content, type=ThreadResult), error
        )

    def remove(self, job_id: str, key_id: int | None) -> bool:
        with self._engine.begin() as connection:
            return bool(connection.execute(delete(jobs).where(_owned(job_id, key_id))).rowcount)

    def queued(self) -> list[str]:
        """Their ids, oldest first."""
        query = select(jobs.c.id).where(jobs.c.status == "queued").order_by(jobs.c.updated)
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def is_stalled(self, seconds: float) -> bool:
        """Whether a job has waited this long, while no worker gave a sign of life."""
        recent, queued = jobs.c.updated > self._now - seconds, jobs.c.status == "queued"
        counts = select(func.count().filter(queued, ~recent), func.count().filter(~queued, recent))
        with self._engine.connect() as connection:
            waiting, attended = connection.execute(counts).one()
        return bool(waiting and not attended)

    def claim(self, job_id: str) -> Attempt | None:
        """None if the job is not waiting for a worker."""
        claim = (
            update(jobs)
            .where(jobs.c.id == job_id, jobs.c.status == "queued")
            .values(status="running", attempts=jobs.c.attempts + 1, updated=self._now)
            .returning(jobs.c.id, jobs.c.attempts, jobs.c.content)
        )
        with self._engine.begin() as connection:
            row = connection.execute(claim).first()
        return Attempt(*row) if row else None

    def renew(self, attempt: Attempt) -> bool:
        """False if the job was deleted, has ended or has gone to another worker."""
        return self._change(_held(attempt), status="running")

    def hand_back(self, attempt: Attempt) -> None:
        """Queue the job again, without holding this attempt against it."""
        self._change(_held(attempt), status="queued", attempts=attempt.number - 1)

    def finish(self, attempt: Attempt, result: ThreadResult) -> None:
        self._change(_held(attempt), status="done", **_holding(msgspec.json.encode(result)))

    def fail(self, attempt: Attempt, reason: str) -> None:
        self._fail(_held(attempt), reason)

    def sweep(self) -> None:
        """Take jobs back from workers that fell silent, and delete the jobs that have expired."""
        age = self._now - jobs.c.updated
        silent = (jobs.c.status == "running") & (age > self._settings.job_lease_seconds)
        self._change(silent & (jobs.c.attempts < MAX_ATTEMPTS), status="queued")
        self._fail(
            silent & (jobs.c.attempts >= MAX_ATTEMPTS),
            f"The worker died on this thread {MAX_ATTEMPTS} times, perhaps for lack of memory. "
            "Try a smaller thread.",
        )
        expired = _FINISHED & (jobs.c.updated < self._now - self._settings.job_keep_seconds)
        with self._engine.begin() as connection:
            connection.execute(delete(jobs).where(expired))

    def _fail(self, which: ColumnElement[bool], reason: str) -> None:
        self._change(which, status="failed", error=reason, **_holding(b""))

    def _change(self, which: ColumnElement[bool], **values: Any) -> bool:
        with self._engine.begin() as connection:
            change = update(jobs).where(which).values(updated=self._now, **values)
            return bool(connection.execute(change).rowcount)


def _holding(content: bytes) -> dict[str, Any]:
    # SQLite leaves stray copies of a row's first page when it moves rows about, but overwrites the
    # later pages once they are deleted. So a page of spaces goes before the JSON.
    padded = b" " * _PAGE_BYTES + content
    return {"content": padded, "size": len(padded)}


def _owned(job_id: str, key_id: int | None) -> ColumnElement[bool]:
    return (jobs.c.id == job_id) & (jobs.c.key_id == key_id)


def _held(attempt: Attempt) -> ColumnElement[bool]:
    # A worker that was only slow keeps its job, unless another has claimed it since.
    return (jobs.c.id == attempt.job_id) & (jobs.c.attempts == attempt.number) & _UNFINISHED
