import os
from pathlib import Path

import pytest
from playwright.sync_api import expect
from services import Postgres, Redis
from support import PATIENCE_SECONDS, ROOT, run_fallax, running_server, unavailable
from thread_platforms import running_platforms

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def public_data():
    """The mirror of the public data sets."""
    folder = Path(os.environ.get("FALLAX_DATA") or ROOT.parent / "shared/data")
    if not (folder / "cocolofa").is_dir():
        unavailable("needs the public data: run `fallax data fetch` and set FALLAX_DATA")
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The real server with the shipped model, on loopback with no key."""
    with running_server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory):
    """The same, but it needs a key."""
    home = tmp_path_factory.mktemp("keyed-home")
    run_fallax("keys", "create", "first", home=home)
    with running_server(home, "--require-key") as running:
        yield running


@pytest.fixture(scope="session")
def redis_server():
    with Redis().running() as running:
        yield running


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres().running() as running:
        yield running


@pytest.fixture
def cluster(redis_server, postgres_server):
    """The settings that put servers and workers on one empty broker and database."""
    return {
        "FALLAX_BROKER_URL": redis_server.create_database(),
        "FALLAX_DATABASE_URL": postgres_server.create_database(),
    }


@pytest.fixture(scope="session")
def platform_server(tmp_path_factory):
    """Stand-ins for X, Bluesky and Hacker News, and a real server that fetches from them."""
    with (
        running_platforms() as sites,
        running_server(tmp_path_factory.mktemp("home"), **sites.environment) as server,
    ):
        yield sites, server
