"""Metrics, and the log's line for each request. Neither holds a word that a client wrote."""

import time

from litestar import Response, get
from litestar.datastructures import State
from litestar.enums import HttpMethod
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from fallax.jobs.store import JobStore
from fallax.logs import log
from fallax.web.access import require_reader
from fallax.web.problems import CLIENT_GONE, documented
from fallax.web.queue import InferenceQueue
from fallax.web.room import Room

_METHODS = {method.value for method in HttpMethod}
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120)


class Monitor:
    def __init__(self, queue: InferenceQueue, bodies: Room, jobs: JobStore) -> None:
        self.metrics = metrics = CollectorRegistry()
        ProcessCollector(registry=metrics)
        self._requests = Counter(
            "fallax_requests", "Requests answered.", ["method", "route", "status"], registry=metrics
        )
        self._seconds = Histogram(
            "fallax_request_seconds",
            "Time to answer.",
            ["route"],
            buckets=_SECONDS,
            registry=metrics,
        )
        for name, meaning, value in (
            ("queue_requests", "Analyses waiting or running.", lambda: queue.requests.used),
            ("queue_characters", "Characters in the long ones.", lambda: queue.characters.used),
            ("body_bytes", "Memory held by large requests and answers.", lambda: bodies.used),
            ("jobs_queued", "Jobs that wait for a worker.", lambda: len(jobs.queued())),
        ):
            Gauge(f"fallax_{name}", meaning, registry=metrics).set_function(value)

    def watching(self, app: ASGIApp) -> ASGIApp:
        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            began, status = time.perf_counter(), CLIENT_GONE

            async def note_status(message: Message) -> None:
                nonlocal status
                if message["type"] == "http.response.start":
                    status = message["status"]
                await send(message)

            try:
                await app(scope, receive, note_status)
            finally:
                self._record(scope, int(status), time.perf_counter() - began)

        return watched

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope.get("method") if scope.get("method") in _METHODS else "other"
        # The route's pattern, since the path itself may hold a job's id or anything at all.
        route = scope.get("path_template") or "other"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000)}
        log.info("request", extra={"fields": {**fields, "key": scope["state"].get("key_id")}})


@get(
    "/metrics",
    summary="Prometheus metrics",
    media_type="text/plain",
    sync_to_thread=True,
    guards=[require_reader],
    security=[{"key": []}, {}],
    responses=documented(),
)
def metrics(state: State) -> Response[str]:
    """They cover this process."""
    content = generate_latest(state.monitor.metrics).decode()
    return Response(content, media_type="text/plain; version=0.0.4")
