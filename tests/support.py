"""Run Fallax as its users do: as a command, and as a server in its own process."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FALLAX = str(Path(sys.executable).with_name("fallax"))


def unavailable(reason):
    """Skip, except in CI, where nothing may."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_program(*names, package):
    for name in names:
        if path := shutil.which(name):
            return path
    unavailable(f"needs {names[0]}: install the {package} package")


def run_fallax(*arguments, home, stdin=None, **environment):
    return subprocess.run(
        [FALLAX, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "FALLAX_HOME": str(home), **environment},
    )


@dataclass
class Server:
    url: str
    home: Path
    log: Path
    process: subprocess.Popen

    def create_key(self, role="reader"):
        return run_fallax("keys", "create", "test", "--role", role, home=self.home).stdout.strip()


@contextmanager
def running_server(home, *arguments, prefix=()):
    log = home / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*prefix, FALLAX, "serve", "--port", "0", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env={**os.environ, "FALLAX_HOME": str(home)},
        ) as process,
    ):
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, log.read_text()
            yield Server(address[0], home, log, process)
        finally:
            process.terminate()


@contextmanager
def serving_folder(folder):
    """A plain file server on loopback; yields its URL."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{files.server_port}"
        finally:
            files.shutdown()
