"""Share the cores between clients, and each client's turns between its requests."""

import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from fallax.analysis.sessions import usable_cores
from fallax.errors import AbandonedError


@dataclass(eq=False)
class Ticket:
    """One request. Set `abandoned`, from any thread, to drop the rest of its work."""

    client: Hashable = None
    abandoned: bool = False


class _Task(NamedTuple):
    work: Callable[[], Any]
    future: Future[Any]


class Scheduler:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads, "fallax")
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, dict[Ticket, deque[_Task]]] = {}

    def run[R](self, ticket: Ticket, work: Callable[[], R]) -> R:
        return _outcome(ticket, self._submit(ticket, work))

    def map[T, R](self, ticket: Ticket, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """In order. Only a few items are drawn ahead of those that are running."""
        pending: deque[Future[R]] = deque()
        running: set[Future[R]] = set()
        for item in items:
            if len(running) > self._threads:
                running = wait(running, return_when=FIRST_COMPLETED).not_done
            running.add(future := self._submit(ticket, partial(work, item)))
            pending.append(future)
            while pending and (pending[0].done() or ticket.abandoned):
                yield _outcome(ticket, pending.popleft())
        for future in pending:
            yield _outcome(ticket, future)

    def _submit[R](self, ticket: Ticket, work: Callable[[], R]) -> Future[R]:
        future: Future[R] = Future()
        with self._lock:
            tickets = self._waiting.setdefault(ticket.client, {})
            tickets.setdefault(ticket, deque()).append(_Task(work, future))
        # The pool gets one call for each task, but which task that runs is chosen only then.
        self._pool.submit(self._run_next)
        return future

    def _run_next(self) -> None:
        ticket, (work, future) = self._take_turn()
        try:
            future.set_result(None if ticket.abandoned else work())
        except BaseException as error:
            future.set_exception(error)

    def _take_turn(self) -> tuple[Ticket, _Task]:
        """The first client's first request has its turn, and both go to the back."""
        with self._lock:
            tickets = self._waiting.pop(next(iter(self._waiting)))
            tasks = tickets.pop(ticket := next(iter(tickets)))
            task = tasks.popleft()
            if tasks:
                tickets[ticket] = tasks
            if tickets:
                self._waiting[ticket.client] = tickets
        return ticket, task


def _outcome[R](ticket: Ticket, future: Future[R]) -> R:
    result = future.result()
    if ticket.abandoned:
        raise AbandonedError("The request was abandoned.")
    return result


class Schedulers(NamedTuple):
    inference: Scheduler
    splitting: Scheduler
    """One thread, since splitting a long text holds the interpreter and much memory."""


def schedulers() -> Schedulers:
    """Every model in the process shares them."""
    return _schedulers_of(os.getpid())


@cache
def _schedulers_of(process: int) -> Schedulers:
    # Threads do not survive a fork, so a child needs its own.
    return Schedulers(Scheduler(usable_cores()), Scheduler(1))
