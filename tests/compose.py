"""Run the services of docker/compose.yaml as plain processes, on free ports of loopback."""

import json
import os
import re
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import psycopg
import yaml
from loopback import free_port
from services import Postgres
from support import ROOT, require_program, wait_for

DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()
HEALTH_CHECK = json.loads(re.search(r"HEALTHCHECK .*\n +CMD (.*)", DOCKERFILE)[1])


def read_services(**variables):
    """As Compose fills them in. A variable that has no default must be given."""

    def value(match):
        name, kind, fallback = match.groups()
        return variables[name] if kind == "?" else variables.get(name, fallback)

    text = (ROOT / "docker/compose.yaml").read_text()
    services = json.dumps(yaml.safe_load(text)["services"])
    return json.loads(re.sub(r"\$\{(\w+):([-?])(.*?)\}", value, services))


class _PostgresImage(Postgres):
    """Like the image, it makes the user's database, and asks for the password over TCP."""

    def __init__(self, environment, port):
        self._environment, self._port = environment, port

    def _prepare(self):
        super()._prepare()
        rules = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self.folder / "data/pg_hba.conf").write_text(rules)

    def _spawn(self, **options):
        settings = ["-k", self.folder, "-p", str(self._port), "-h", "127.0.0.1", "--fsync=off"]
        return subprocess.Popen(
            [self._program, "-D", "data", *settings], user=self._user, **options
        )

    def _url(self, database):
        return f"postgresql://fallax@/{database}?host={self.folder}&port={self._port}"

    def start(self):
        super().start()
        names = ("POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_DB")
        user, password, database = (self._environment[name] for name in names)
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"ALTER ROLE {user} PASSWORD '{password}'")
            connection.execute(f"CREATE DATABASE {database}")


@contextmanager
def _running_redis(service, folder):
    require_program("redis-server", package="redis-server")
    command = [*service["command"], "--bind", "127.0.0.1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def is_healthy(service):
    kind, *command = service["healthcheck"]["test"]
    assert kind == "CMD"
    environment = {**os.environ, **service["environment"]}
    return not subprocess.run(command, env=environment, capture_output=True).returncode


@contextmanager
def running_storage(folder):
    """Start Redis and PostgreSQL, and yield every service with their addresses filled in."""
    passwords = {name: secrets.token_hex(24) for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD")}
    text, ports = json.dumps(read_services(**passwords)), {}
    for host, port in (("postgres", 5432), ("redis", 6379)):
        ports[host] = free_port()
        text = text.replace(f"@{host}:{port}/", f"@127.0.0.1:{ports[host]}/")
        text = text.replace(f'"{port}"', f'"{ports[host]}"')
    services = json.loads(text)
    with ExitStack() as stack:
        postgres = _PostgresImage(services["postgres"]["environment"], ports["postgres"])
        stack.enter_context(postgres.running())
        stack.enter_context(_running_redis(services["redis"], folder))
        wait_for(lambda: all(is_healthy(services[name]) for name in ports))
        yield services
