"""The program of the server's own worker: one process, which ends when its input is closed."""

import os
import signal
import sys
from pathlib import Path
from threading import Thread

from fallax.jobs.lease import Lease
from fallax.jobs.worker import SOLITARY, worker_app
from fallax.settings import Settings


def _leave() -> None:
    try:
        if lease := Lease.current:
            lease.hand_back()
    finally:
        os._exit(0)


def _leave_with_server() -> None:
    # The system closes the server's end of the pipe however the server dies.
    os.read(sys.stdin.fileno(), 1)
    _leave()


if __name__ == "__main__":
    Thread(target=_leave_with_server, daemon=True).start()
    # The interrupted thread may be inside a transaction, so another does the leaving.
    signal.signal(signal.SIGTERM, lambda *_: Thread(target=_leave).start())
    app = worker_app(Settings.load(), [Path(folder) for folder in sys.argv[1:]])
    app.WorkController(pool_cls="solo", concurrency=1, **SOLITARY).start()
