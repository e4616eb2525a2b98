"""The server with too much to do, with clients that misbehave, and with no room on its disk."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from jobs_client import POSTS
from samples import FALLACY, GERMAN, PLAIN
from support import PATIENCE_SECONDS, assert_problem, bearer, running_server, wait_for

from fallax.analysis.scheduler import Scheduler, Ticket
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore
from fallax.web.bodies import MAX_HELD_BYTES

# Every paragraph reaches the judge, so no test lasts until a book has been read.
BOOK = f"{FALLACY}\n\n" * 3_000
HEAD = b"POST /v1/analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Its queue takes four requests or two books from one client."""
    settings = {
        "FALLAX_QUEUE_REQUESTS": "8",
        "FALLAX_QUEUE_CHARACTERS": str(4 * len(BOOK)),
        "FALLAX_CONNECTION_LIMIT": "80",
        "FALLAX_CONNECTION_TIMEOUT_SECONDS": "1000",
    }
    with running_server(tmp_path_factory.mktemp("small"), "--no-worker", **settings) as server:
        yield server
    assert server.log.read_text() == ""


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    home = tmp_path_factory.mktemp("impatient")
    with running_server(home, "--no-worker", FALLAX_CONNECTION_TIMEOUT_SECONDS="5") as server:
        yield server
    assert server.log.read_text() == ""


@pytest.fixture
def leaving(small):
    """Closes a test's connections, after which the server must hold nothing of theirs."""
    with ExitStack() as stack:
        yield stack
    wait_for(lambda: not small.metric("fallax_queue_requests") + small.metric("fallax_body_bytes"))


def new_key(server, role="reader"):
    return bearer(KeyStore(open_database(Settings(server.home))).create("test", role))


def send(server, stack, texts, headers=None):
    """Sends a request, and leaves its answer to be read."""
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE_SECONDS)
    stack.callback(connection.close)
    connection.request("POST", "/v1/analyze", json.dumps({"texts": texts}), headers or {})
    return connection


def connect(server, stack, content=b""):
    address = ("127.0.0.1", urlsplit(server.url).port)
    connection = stack.enter_context(socket.create_connection(address, timeout=PATIENCE_SECONDS))
    connection.sendall(content)
    return connection


def is_closed(connection):
    with suppress(ConnectionError):
        return connection.recv(1) == b""
    return True


def test_turns_go_round_the_clients_and_then_round_each_ones_requests():
    scheduler, order, go = Scheduler(1), [], threading.Event()
    tickets = {name: Ticket(name[0]) for name in ("a1", "a2", "a3", "b1")}

    def request(name):
        def items():
            yield name
            queued.release()

        list(scheduler.map(tickets[name], order.append, items()))

    queued = threading.Semaphore(0)
    with ThreadPoolExecutor(6) as callers:
        callers.submit(scheduler.run, Ticket(), lambda: queued.release() or go.wait())
        for name in ("a1", "a1", "a2", "a3", "b1"):
            queued.acquire()
            callers.submit(request, name)
        queued.acquire()
        go.set()
    assert order == ["a1", "b1", "a2", "a3", "a1"]


def test_fifty_books_hold_up_no_message_and_are_dropped_when_their_client_goes(small, leaving):
    def answered(status):
        return small.metric("fallax_requests_total", route="/v1/analyze", status=status)

    greedy, refused, gone = new_key(small), answered("429"), answered("499")
    for _ in range(50):
        send(small, leaving, [BOOK], greedy)
    wait_for(lambda: answered("429") == refused + 48)
    with small.client() as client:
        for number, headers in enumerate([greedy, new_key(small), {}]):
            answer = client.post(
                "/v1/analyze", json={"texts": [f"{number}. {FALLACY}"]}, headers=headers
            )
            assert answer.json()["results"][0]["findings"]
    assert small.metric("fallax_queue_requests") == 2
    leaving.close()
    wait_for(lambda: answered("499") == gone + 2)


def test_a_full_queue_refuses_one_text_and_many_while_health_answers(small, leaving):
    # Each client may take half of what it finds free. No request ends before the test does.
    for requests in (4, 2, 1, 1):
        key = new_key(small)
        for _ in range(requests):
            send(small, leaving, [BOOK[: len(BOOK) // 4]], key)
        wait_for(lambda n=requests: small.metric("fallax_queue_requests") >= 8 - n)
    wait_for(lambda: small.metric("fallax_queue_requests") == 8)
    with small.client() as client:
        for texts in ([PLAIN], [PLAIN] * 256):
            assert_problem(client.post("/v1/analyze", json={"texts": texts}), 429, "queue is full")
        assert client.get("/health").status_code == 200


def test_one_clients_uploads_take_bounded_memory_and_leave_room_for_others(small, leaving):
    for _ in range(20):
        connect(small, leaving, HEAD % 20_000_001 + b" " * 20_000_000)
    assert 0 < small.metric("fallax_body_bytes") < 0.51 * MAX_HELD_BYTES
    with small.client() as client:
        body = {"texts": [PLAIN], "contexts": ["word " * 100_000]}
        assert client.post("/v1/analyze", json=body, headers=new_key(small)).status_code == 200


def test_memory_levels_off_under_the_largest_request(small):
    def send_largest(number):
        # Foreign text is skipped, so this is quick. Each character of the context takes 12 bytes.
        text = (f"{number} " + f"{GERMAN}\n\n" * 7_000)[:1_000_000]
        content = json.dumps({"texts": [text], "contexts": ["😀" * 1_000_000]})
        assert small.request("POST", "/v1/analyze", content=content).is_success
        return psutil.Process(small.process.pid).memory_info().rss

    sizes = [send_largest(number) for number in range(8)]
    assert min(sizes[-2:]) - max(sizes[:3]) < 40e6


def test_idle_and_slow_connections_are_closed(impatient, leaving):
    beginnings = [b"", b"GET /hea", HEAD % 100 + b"{"]
    connections = [connect(impatient, leaving, content) for content in beginnings]
    dripping = connect(impatient, leaving, HEAD % 10**6)

    def drip_is_refused():
        try:
            dripping.sendall(b" ")
        except ConnectionError:
            return True

    wait_for(drip_is_refused)
    assert all(map(is_closed, connections))


def test_a_client_that_reads_no_answer_is_dropped(impatient, leaving):
    admin = new_key(impatient, "admin")
    table = "text,label,goal\n" + "".join(f"Case {n},none,{'x' * 5_000}\n" for n in range(2_000))
    imported = impatient.request("POST", "/v1/admin/cases/import", content=table, headers=admin)
    assert imported.is_success
    request = (
        "GET /v1/admin/cases HTTP/1.1\r\nHost: localhost\r\nAuthorization: {Authorization}\r\n\r\n"
    )
    connect(impatient, leaving, request.format(**admin).encode())
    wait_for(lambda: impatient.metric("fallax_body_bytes") > 10**7)
    wait_for(lambda: impatient.metric("fallax_body_bytes") == 0)


def test_idle_connections_cannot_shut_others_out(small, leaving):
    for _ in range(200):
        connect(small, leaving)
    assert small.request("GET", "/health").status_code == 200
    wait_for(lambda: small.metric("process_open_fds") < 80 + 40)


def test_sigterm_finishes_the_requests_in_flight(tmp_path):
    with running_server(tmp_path) as server, ExitStack() as stack:
        reading = send(server, stack, [f"{FALLACY}\n\n" * 40])
        connect(server, stack)
        # A fast machine may have answered already.
        done = partial(server.metric, "fallax_requests_total", route="/v1/analyze")
        wait_for(lambda: server.metric("fallax_queue_requests") or done())
        server.process.terminate()
        assert len(json.load(reading.getresponse())["results"][0]["findings"]) == 40
        server.process.wait(PATIENCE_SECONDS)
    assert server.log.read_text() == ""


def test_a_disk_that_takes_no_writes_stops_only_what_must_be_stored(tmp_path):
    settings = {"FALLAX_RATE_REPORTS_PER_HOUR": "2"}
    with running_server(tmp_path, "--no-worker", **settings) as server, server.client() as client:
        client.headers.update(new_key(server, "admin"))
        process, unlimited = psutil.Process(server.process.pid), psutil.RLIM_INFINITY
        report = {"quote": PLAIN, "fallacy": "straw_man"}
        process.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited))
        assert client.post("/v1/analyze", json={"texts": [FALLACY]}).status_code == 200
        assert_problem(client.post("/v1/threads", json={"posts": POSTS}), 503, "full")
        case = {"text": PLAIN, "label": "none"}
        assert_problem(client.post("/v1/admin/cases", json=case), 503, "disk")
        for status in (503, 503, 429):
            assert_problem(client.post("/v1/reports", json=report), status)
        process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
        assert client.post("/v1/threads", json={"posts": POSTS}).status_code == 202
