"""Redis and PostgreSQL servers of the tests' own, which a test may stop and start again."""

import os
import shutil
import signal
import subprocess
import uuid
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import redis
from loopback import free_port
from support import require_program, wait_for


class _Service:
    @contextmanager
    def running(self):
        # Not under pytest's folder, which is too long for a socket and closed to other users.
        with TemporaryDirectory(prefix="fallax-") as folder:
            self.folder = Path(folder)
            self._prepare()
            try:
                self.start()
                yield self
            finally:
                self.stop()

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = self._spawn(stdout=output, stderr=output, cwd=self.folder)
        wait_for(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.send_signal(self._STOP)
        self.process.wait()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


class Redis(_Service):
    """It saves nothing, so a restart loses every message."""

    _STOP = signal.SIGKILL

    def _prepare(self):
        self._program = require_program("redis-server", package="redis-server")
        self._port = free_port()
        self._databases = iter(range(256))

    def _spawn(self, **options):
        settings = ["--bind", "127.0.0.1", "--port", str(self._port), "--databases", "256"]
        return subprocess.Popen([self._program, *settings, "--save", ""], **options)

    def _answers(self):
        try:
            with redis.Redis.from_url(f"redis://127.0.0.1:{self._port}") as client:
                return client.ping()
        except redis.ConnectionError:
            return False

    def create_database(self):
        """The URL of an empty one."""
        return f"redis://127.0.0.1:{self._port}/{next(self._databases)}"


class Postgres(_Service):
    """Its time zone is far from UTC, to expose code that forgets to convert."""

    _STOP = signal.SIGINT

    def _prepare(self):
        debian = sorted(glob("/usr/lib/postgresql/*/bin/initdb"))
        initdb = Path(require_program("initdb", *debian, package="postgresql")).resolve()
        self._program = initdb.with_name("postgres")
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        options = [
            "--username=fallax",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run(
            [initdb, *options, "data"],
            user=self._user,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def _spawn(self, **options):
        settings = ["--listen_addresses=", "--fsync=off", "--timezone=Asia/Tokyo"]
        command = [self._program, "-D", "data", "-k", self.folder, "-p", "5432", *settings]
        return subprocess.Popen(command, user=self._user, **options)

    def _answers(self):
        try:
            with psycopg.connect(self._url("postgres")):
                return True
        except psycopg.OperationalError:
            return False

    def _url(self, database):
        return f"postgresql://fallax@/{database}?host={self.folder}&port=5432"

    def create_database(self):
        """The URL of an empty one."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)
