"""Run Fallax as its users do: as a command, and as a server in its own process."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx
import pytest
from loopback import QuietHandler, handling
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parent.parent
FALLAX = str(Path(sys.executable).with_name("fallax"))
# Only a test that is failing ever waits this long.
PATIENCE_SECONDS = 120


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


def wait_for(condition, seconds=PATIENCE_SECONDS):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def files_holding(text, home):
    """In any case. A journal may go between being listed and being read."""
    found = []
    for path in home.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            if text.lower().encode() in path.read_bytes().lower():
                found.append(path)
    return found


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def assert_problem(response, status, detail=""):
    assert response.status_code == response.json()["status"] == status
    assert response.headers["content-type"] == "application/problem+json"
    assert detail in response.json()["detail"]
    assert status != 429 or int(response.headers["retry-after"]) > 0


def environment_of(home, **environment):
    return {**os.environ, "FALLAX_HOME": str(home), **environment}


def run_fallax(*arguments, home, stdin=None, **environment):
    return subprocess.run(
        [FALLAX, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment_of(home, **environment),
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

    def client(self, key=None, prefix=""):
        return httpx.Client(
            base_url=self.url + prefix,
            headers=key and bearer(key),
            timeout=PATIENCE_SECONDS,
            # The server could close an idle connection just as it is used again.
            limits=httpx.Limits(max_keepalive_connections=0),
            # It speaks plain HTTP, and loading the certificates is slow.
            verify=False,
        )

    def request(self, method, path, key=None, **options):
        with self.client(key) as client:
            return client.request(method, path, **options)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels. The server must need no key."""
        text = self.request("GET", "/metrics").text
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


@contextmanager
def _running(command, home, log, environment):
    with (
        log.open("a") as errors,
        subprocess.Popen(
            [*map(str, command)],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=environment_of(home, **environment),
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


@contextmanager
def running_server(home, *arguments, prefix=(), **environment):
    (log := home / "server.log").write_text("")
    command = [*prefix, FALLAX, "serve", "--port", "0", *arguments]
    with _running(command, home, log, environment) as process:
        address = re.search(r"http://\S+", process.stdout.readline())
        assert address, log.read_text()
        yield Server(address[0], home, log, process, environment)


@contextmanager
def running_worker(home, *arguments, **environment):
    """Yields the process of `fallax worker`, which logs to worker.log in `home`."""
    log = home / "worker.log"
    with _running([FALLAX, "worker", *arguments], home, log, environment) as process:
        assert "ready" in process.stdout.readline(), log.read_text()
        yield process


@contextmanager
def serving_folder(folder):
    """A plain file server on loopback; yields its URL."""
    with handling(partial(QuietHandler, directory=folder)) as port:
        yield f"http://127.0.0.1:{port}"
