"""Keep the server's own worker running."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from fallax.logs import log

_SECONDS_BETWEEN_STARTS = 5
_SECONDS_TO_LEAVE = 5


@contextmanager
def embedded_worker(bundles: Sequence[Path]) -> Iterator[None]:
    # -P keeps the current folder's files from being imported.
    command = [sys.executable, "-P", "-m", "fallax.jobs.embedded", *map(str, bundles)]
    stopping = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=(command, stopping), daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(command: list[str], stopping: threading.Event) -> None:
    while not stopping.is_set():
        next_start = time.monotonic() + _SECONDS_BETWEEN_STARTS
        try:
            _run_once(command, stopping)
        except OSError as error:
            log.error("Could not start the worker: %s", error)
        stopping.wait(next_start - time.monotonic())


def _run_once(command: list[str], stopping: threading.Event) -> None:
    # In a session of its own, Ctrl-C reaches it only through the server.
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
        while not stopping.wait(0.25):
            if status := worker.poll():
                log.warning("The worker ended with status %d, and will be restarted.", status)
            if status is not None:
                return
        with suppress(subprocess.TimeoutExpired):
            # This closes its input, which tells it to hand its job back and leave.
            worker.communicate(timeout=_SECONDS_TO_LEAVE)
        worker.kill()
