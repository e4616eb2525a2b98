"""A reader's request for a counterargument, which the server passes to a language model."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from language_model import Raw, language_model
from support import PATIENCE_SECONDS, files_holding, running_server

from fallax.enrichment.endpoint import MAX_ANSWER_CHARACTERS
from fallax.web.counterarguments import MAX_CONCURRENT

QUOTE = "He wears odd socks, so his sums are wrong."
ROUTE = "/v1/counterarguments"


@pytest.fixture(scope="module")
def stand_in():
    with language_model() as model:
        yield model


@pytest.fixture
def model(stand_in):
    stand_in.reset()
    return stand_in


@pytest.fixture(scope="module")
def writing_server(stand_in, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("writing"), **stand_in.environment) as running:
        yield running


def ask(server, quote=QUOTE, **options):
    return server.request("POST", ROUTE, json={"quote": quote}, **options)


def test_by_default_no_text_leaves_the_server(server):
    assert server.request("GET", ROUTE).json() == {"host": None}
    response = ask(server)
    assert response.status_code == 404 and "sent nowhere" in response.json()["detail"]


def test_a_reader_gets_a_counterargument_that_is_kept_nowhere(writing_server, model):
    assert writing_server.request("GET", ROUTE).json() == {"host": "127.0.0.1"}
    for _ in range(2):
        assert ask(writing_server).json() == {"counterargument": f"Write: {QUOTE}"}
    assert len(model.requests) == 2
    assert files_holding("odd socks", writing_server.home) == []


def test_bad_requests_are_not_passed_on(writing_server, model):
    assert ask(writing_server, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert ask(writing_server, headers={"Origin": "https://other.example"}).status_code == 403
    assert {ask(writing_server, quote).status_code for quote in ("", " ", "x" * 5_001)} == {400}
    assert not model.requests


def test_a_long_answer_is_cut(writing_server, model):
    model.reply = lambda _: "word " * 5_000
    assert len(ask(writing_server).json()["counterargument"]) == MAX_ANSWER_CHARACTERS


def test_readers_are_not_shown_what_a_failing_endpoint_says(writing_server, model):
    model.reply = lambda request: Raw(429, f"Account 1234 is overdrawn: {request.argument}")
    response = ask(writing_server)
    assert response.status_code == 503 and "busy" in response.json()["detail"]
    seen = response.text + writing_server.log.read_text()
    assert "overdrawn" not in seen and "odd socks" not in seen


def test_a_silent_endpoint_holds_up_only_a_few_readers_and_not_for_good(writing_server, model):
    arrived, release = threading.Semaphore(0), threading.Event()
    model.reply = lambda _: arrived.release() or release.wait(PATIENCE_SECONDS) and "Too late."
    with ThreadPoolExecutor(MAX_CONCURRENT) as readers:
        waiting = [readers.submit(ask, writing_server) for _ in range(MAX_CONCURRENT)]
        assert all(arrived.acquire(timeout=PATIENCE_SECONDS) for _ in waiting)
        turned_away = ask(writing_server)
        assert turned_away.status_code == 429 and turned_away.headers["Retry-After"]
        assert writing_server.request("GET", "/health").status_code == 200
        assert all("gave no answer" in reader.result().text for reader in waiting)
    release.set()
    assert ask(writing_server).status_code == 200
