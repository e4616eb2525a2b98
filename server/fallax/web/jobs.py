"""The routes of threads and their jobs."""

import asyncio
from collections.abc import Callable
from uuid import UUID

from anyio import to_thread
from litestar import MediaType, Router, delete, get, post
from litestar.datastructures import State
from litestar.exceptions import HTTPException, NotFoundException

from fallax.errors import InputError
from fallax.pages.thread import render_picture, render_report
from fallax.registry.catalog import no_such_model
from fallax.thread_schema import (
    MAX_POSTS,
    MAX_THREAD_CHARACTERS,
    Job,
    JobReceipt,
    ThreadRequest,
    ThreadResult,
)
from fallax.threads.fetching import check_url
from fallax.threads.schemes import parse_scheme
from fallax.threads.tree import build_thread
from fallax.web.access import AnyRequest, key_id, require_reader, spend
from fallax.web.problems import documented

# Every character escaped as a surrogate pair, and room for each post's ids and author.
_MAX_BODY_BYTES = 12 * MAX_THREAD_CHARACTERS + 1024 * MAX_POSTS
_NO_SCRIPT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}
_NO_JOB = "There is no such job. It has expired, was deleted, or belongs to another key."
_NOT_DONE = documented(missing=_NO_JOB, conflict="The job has no result.")

# A large result takes hundreds of megabytes to decode and draw.
_reading = asyncio.Semaphore(2)


@post(
    "/threads",
    summary="Start analysing a thread",
    status_code=202,
    sync_to_thread=True,
    request_max_body_size=_MAX_BODY_BYTES,
    responses=documented(invalid="Malformed.", too_large="Past a limit."),
)
def submit_thread(data: ThreadRequest, request: AnyRequest, state: State) -> JobReceipt:
    """Up to 10,000 posts and 2,000,000 characters. The text is kept until the job expires."""
    if data.posts is not None and data.url is None:
        build_thread(data.posts, data.partial)
    elif data.url is not None and data.posts is None:
        check_url(data.url, state.settings)
    else:
        raise InputError("Send either `posts` or `url`.")
    if data.scheme is not None:
        parse_scheme(data.scheme)
    # Only the worker needs the model, so it is not loaded here.
    if data.model not in (models := [model.name for model in state.registry.served()]):
        raise no_such_model(models)
    spend(request, "threads")
    job_id = state.jobs.add(data, key_id(request))
    state.dispatcher.announce(job_id)
    return JobReceipt(job_id)


@get(
    "/jobs/{job_id:uuid}",
    summary="Read a job, and its result when it is done",
    responses=documented(missing=_NO_JOB),
)
async def read_job(job_id: UUID, request: AnyRequest) -> Job:
    """Only the key that submitted a job can see it."""
    return await _in_turn(request, lambda: _find(job_id, request))


@get(
    "/jobs/{job_id:uuid}/picture",
    summary="Draw a thread's graph",
    media_type="image/svg+xml",
    response_headers=_NO_SCRIPT,
    responses=_NOT_DONE,
)
async def read_picture(job_id: UUID, request: AnyRequest) -> str:
    return await _in_turn(request, lambda: render_picture(_result(job_id, request)))


@get(
    "/jobs/{job_id:uuid}/report",
    summary="Get a thread's report, as one HTML file",
    media_type=MediaType.HTML,
    response_headers=_NO_SCRIPT,
    responses=_NOT_DONE,
)
async def read_report(job_id: UUID, request: AnyRequest) -> str:
    return await _in_turn(request, lambda: render_report(_result(job_id, request)))


@delete(
    "/jobs/{job_id:uuid}",
    summary="Cancel a job, and delete its text",
    sync_to_thread=True,
    responses=documented(missing=_NO_JOB),
)
def remove_job(job_id: UUID, request: AnyRequest, state: State) -> None:
    if not state.jobs.remove(str(job_id), key_id(request)):
        raise NotFoundException(_NO_JOB)


async def _in_turn[R](request: AnyRequest, read: Callable[[], R]) -> R:
    async with _reading:
        # A client that leaves its answers unread gets no more.
        request.app.state.bodies.check(key_id(request))
        return await to_thread.run_sync(read)


def _find(job_id: UUID, request: AnyRequest) -> Job:
    job: Job | None = request.app.state.jobs.find(str(job_id), key_id(request))
    if job is None:
        raise NotFoundException(_NO_JOB)
    return job


def _result(job_id: UUID, request: AnyRequest) -> ThreadResult:
    job = _find(job_id, request)
    if job.result is None:
        raise HTTPException(job.error or f"The job is still {job.status}.", status_code=409)
    return job.result


router = Router(
    "/v1",
    route_handlers=[submit_thread, read_job, read_picture, read_report, remove_job],
    guards=[require_reader],
    security=[{"key": []}, {}],
)
