"""The Celery app, and the queue of job ids that the server keeps filled."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from celery import Celery

from fallax.jobs.store import JobStore
from fallax.settings import Settings

QUEUE = "fallax"
TASK = "fallax.analyze_thread"


def create_celery(settings: Settings) -> Celery:
    app = Celery("fallax", include=["fallax.jobs.worker"])
    # Unlike `broker_url`, these do not give way to another program's CELERY_BROKER_URL.
    url = settings.broker_url or "sqlite://localhost"
    app.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        # With a prefetch of one, this stops a busy worker from holding a job that another could do.
        task_acks_late=True,
        worker_enable_remote_control=False,
        # No result is awaited from a process that died, so its slot can be freed at once.
        worker_lost_wait=0.1,
        **(_redis(url) if settings.broker_url else _sqlite(settings)),
    )
    return app


def _redis(url: str) -> dict[str, Any]:
    return {
        "broker_transport_options": {"socket_connect_timeout": 3, "socket_timeout": 5},
        # Kombu would otherwise accept any certificate.
        "broker_use_ssl": url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        "worker_prefetch_multiplier": 1,
    }


def _sqlite(settings: Settings) -> dict[str, Any]:
    return {
        "broker_transport": "fallax.jobs.sqlite_transport:Transport",
        "broker_transport_options": {"path": str(settings.home / "broker.db")},
        # A polling worker acknowledges a task only when the next arrives, or after two seconds.
        "worker_prefetch_multiplier": 2,
    }


class JobQueue:
    def __init__(self, settings: Settings) -> None:
        self._app = create_celery(settings)

    def send(self, job_ids: Sequence[str]) -> None:
        with self._connect() as connection:
            for job_id in job_ids:
                self._app.send_task(TASK, [job_id], connection=connection)

    def match(self, store: JobStore) -> None:
        """Refill the queue if it has lost messages, or holds some for jobs that are gone."""
        with self._connect() as connection:
            channel = connection.default_channel
            if channel.queue_declare(QUEUE).message_count != len(store.queued()):
                channel.queue_purge(QUEUE)
                # Read again, to include any job that another server sent just before the purge.
                self.send(store.queued())

    @contextmanager
    def _connect(self) -> Iterator[Any]:
        with self._app.connection_for_write() as connection:
            yield connection.ensure_connection(max_retries=0)
