"""The server's background thread, which keeps requests from ever waiting on the broker."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from fallax.jobs.store import JobStore
from fallax.logs import log
from fallax.settings import Settings

_SWEEPS_PER_LEASE = 10
_LONGEST_PAUSE_SECONDS = 5


class Dispatcher:
    """Sends new jobs to the broker at once, and sweeps the table every few seconds."""

    def __init__(self, store: JobStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._new: SimpleQueue[str] = SimpleQueue()
        self._wake = threading.Event()
        self._stopping = False
        self._failing: set[str] = set()

    def announce(self, job_id: str) -> None:
        self._new.put(job_id)
        self._wake.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._run, daemon=True).start()
        try:
            yield
        finally:
            self._stopping = True

    def _run(self) -> None:
        # Imported here so that the server does not wait for Celery to load.
        from fallax.jobs.broker import JobQueue

        queue = JobQueue(self._settings)
        pause = min(self._settings.job_lease_seconds / _SWEEPS_PER_LEASE, _LONGEST_PAUSE_SECONDS)
        next_sweep = time.monotonic()
        while not self._stopping:
            self._wake.clear()
            if job_ids := [self._new.get() for _ in range(self._new.qsize())]:
                self._try("queue jobs", queue.send, job_ids)
            if time.monotonic() >= next_sweep:
                self._try("sweep jobs", self._store.sweep)
                self._try("queue jobs", queue.match, self._store)
                next_sweep = time.monotonic() + pause
            self._wake.wait(next_sweep - time.monotonic())

    def _try(self, aim: str, step: Callable[..., None], *arguments: object) -> None:
        """The next sweep makes up for a step that failed, so an outage is only logged, once."""
        try:
            step(*arguments)
        except Exception as error:
            if aim not in self._failing:
                log.warning("Could not %s, and will keep trying: %s", aim, error)
            self._failing.add(aim)
        else:
            self._failing.discard(aim)
