"""The Celery task that analyses a thread, and the worker that runs it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from celery import Celery, Task, shared_task
from celery.signals import worker_ready
from sqlalchemy.exc import OperationalError

from fallax.errors import FallaxError
from fallax.jobs.broker import TASK, create_celery
from fallax.jobs.lease import Lease
from fallax.jobs.store import JobStore
from fallax.logs import log_failure, start_logging
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.thread_schema import ThreadRequest, ThreadResult
from fallax.threads.fetching import fetch_thread
from fallax.threads.tree import build_thread

if TYPE_CHECKING:
    from fallax.registry import Registry

# Workers know of each other only through the jobs table.
SOLITARY: dict[str, Any] = {
    "without_gossip": True,
    "without_mingle": True,
    "without_heartbeat": True,
}


class _Runner:
    def __init__(self, bundles: Sequence[str]) -> None:
        self._bundles = [Path(folder) for folder in bundles]
        self._settings = Settings.load()
        self._engine = open_database(self._settings)
        self._store = JobStore(self._engine, self._settings)

    @cached_property
    def _registry(self) -> Registry:
        # ONNX Runtime does not survive a fork, so only a process that has a job may load it.
        from fallax.registry import Registry

        return Registry(self._engine, self._settings, self._bundles)

    def run(self, job_id: str) -> None:
        if not (attempt := self._store.claim(job_id)):
            return
        try:
            with Lease(self._store, attempt, self._settings):
                result = self._analyze(msgspec.json.decode(attempt.request, type=ThreadRequest))
            self._store.finish(attempt, result)
        except OperationalError as error:
            # The database is away. The lease will run out, and the job will be tried again.
            log_failure(error)
        except FallaxError as error:
            self._store.fail(attempt, str(error))
        except Exception as error:
            log_failure(error)
            self._store.fail(attempt, "The worker failed. Its log says where.")

    def _analyze(self, request: ThreadRequest) -> ThreadResult:
        if request.url is None:
            thread = build_thread(request.posts or [], request.partial)
        else:
            thread = fetch_thread(request.url, self._settings)
        # A job sees every activation made before it. If one is broken, the old model goes on.
        with suppress(FallaxError):
            self._registry.refresh()
        fallacies = self._registry.analyzer(request.model)
        analyzer = self._registry.thread_analyzer()
        return analyzer.analyze(thread, fallacies, request.scheme, request.sensitivity)


_runner = cache(_Runner)


@shared_task(name=TASK, bind=True)
def analyze_thread(task: Task[Any, None], job_id: str) -> None:
    _runner(task.app.conf["fallax_bundles"]).run(job_id)


def worker_app(settings: Settings, bundles: Sequence[Path]) -> Celery:
    start_logging(settings.log)
    app = create_celery(settings)
    app.conf.worker_hijack_root_logger = False
    app.conf["fallax_bundles"] = tuple(map(str, bundles))
    return app


def work(processes: int, bundles: Sequence[Path], ready: Callable[[str], None]) -> int:
    """Run jobs until told to stop, and return the exit status."""
    settings = Settings.load()
    open_database(settings).dispose()
    store = "PostgreSQL" if settings.database_url else f"SQLite in {settings.home}"
    message = f"The worker is ready for the jobs in {store}."
    worker_ready.connect(lambda **_: ready(message), weak=False)
    worker = worker_app(settings, bundles).Worker(
        concurrency=processes, quiet=True, redirect_stdouts=False, **SOLITARY
    )
    worker.start()
    return int(worker.exitcode or 0)
