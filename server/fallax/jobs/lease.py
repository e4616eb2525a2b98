"""A worker's hold on the job that it is running."""

import os
import threading
import time
from contextlib import suppress
from typing import ClassVar

from sqlalchemy.exc import DBAPIError

from fallax.jobs.store import Attempt, JobStore
from fallax.logs import log
from fallax.settings import Settings

_BEATS_PER_LEASE = 5


class Lease:
    """Shows that the worker is alive, and ends its process if the job is deleted or overdue.

    Nothing gentler interrupts a model, and whatever started the process starts another.
    """

    current: ClassVar[Lease | None] = None

    def __init__(self, store: JobStore, attempt: Attempt, settings: Settings) -> None:
        self._store = store
        self._attempt = attempt
        self._settings = settings
        self._ended = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> None:
        Lease.current = self
        self._heart.start()

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._heart.join()
        Lease.current = None

    def hand_back(self) -> None:
        self._store.hand_back(self._attempt)

    def _beat(self) -> None:
        limit = self._settings.job_time_limit_seconds
        deadline = time.monotonic() + limit
        while not self._ended.wait(self._settings.job_lease_seconds / _BEATS_PER_LEASE):
            # The database may well be back by the next beat.
            with suppress(DBAPIError):
                if time.monotonic() > deadline:
                    reason = f"The thread took over {limit:,} s to analyse. Try a smaller one."
                    self._store.fail(self._attempt, reason)
                if not self._store.renew(self._attempt):
                    log.warning("The worker is restarting to drop a deleted or overdue job.")
                    os._exit(1)
