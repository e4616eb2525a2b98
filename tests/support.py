"""Run Fallax as its users do: as a command, and as a server in its own process."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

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


def wait_for(condition, seconds=120):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def assert_problem(response, status, detail=""):
    assert response.status_code == response.json()["status"] == status
    assert response.headers["content-type"] == "application/problem+json"
    assert detail in response.json()["detail"]
    assert status != 429 or int(response.headers["retry-after"]) > 0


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
    environment: dict = field(default_factory=dict)

    def create_key(self, role="reader"):
        command = ["keys", "create", "test", "--role", role]
        return run_fallax(*command, home=self.home, **self.environment).stdout.strip()

    def client(self, key=None):
        return httpx.Client(base_url=self.url, headers=key and bearer(key), timeout=120)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels. The server must need no key."""
        text = httpx.get(f"{self.url}/metrics", timeout=120).text
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


@contextmanager
def running_server(home, *arguments, prefix=(), **environment):
    log = home / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*prefix, FALLAX, "serve", "--port", "0", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env={**os.environ, "FALLAX_HOME": str(home), **environment},
        ) as process,
    ):
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, log.read_text()
            yield Server(address[0], home, log, process, environment)
        finally:
            process.terminate()


@contextmanager
def running_worker(home, *arguments, **environment):
    """Yields the process of `fallax worker`, which logs to worker.log in `home`."""
    log = home / "worker.log"
    with (
        log.open("a") as errors,
        subprocess.Popen(
            [FALLAX, "worker", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env={**os.environ, "FALLAX_HOME": str(home), **environment},
        ) as process,
    ):
        try:
            assert "ready" in process.stdout.readline(), log.read_text()
            yield process
        finally:
            process.terminate()
            process.communicate()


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
