import os
import socket

import pytest
from samples import FALLACY, GERMAN, PLAIN
from support import (
    assert_problem,
    files_holding,
    require_program,
    run_fallax,
    running_server,
)

EXTENSION = "chrome-extension://abcdefghijklmnopabcdefghijklmnop"


def analyze(server, headers=None, **body):
    body = {"texts": [FALLACY], **body}
    return server.request("POST", "/v1/analyze", json=body, headers=headers)


def test_analysis_follows_the_contract(server):
    text = f"👨‍👩‍👧 𝐁𝐨𝐥𝐝 news. {PLAIN} {FALLACY}"
    body = analyze(server, texts=[text, PLAIN, GERMAN], contexts=[None, "Any news?", None]).json()
    found, plain, german = body["results"]
    [finding] = found["findings"]
    assert body["model"]["name"] == "general"
    assert text[finding["start"] : finding["end"]] == finding["quote"] == FALLACY
    assert set(finding) == {
        *("start", "end", "quote", "fallacy", "name"),
        *("confidence", "explanation", "question", "cases", "details"),
    }
    assert (plain["findings"], plain["skipped"], german["skipped"]) == ([], None, "not_english")


def test_clients_can_learn_the_labels_and_the_api(server):
    assert server.request("GET", "/health").json()["service"] == "fallax"
    models = {model["name"]: model for model in server.request("GET", "/v1/models").json()}
    assert len(models["general"]["fallacies"]) == 19
    assert "/v1/analyze" in server.request("GET", "/schema/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("body", "status", "detail"),
    [
        ({"texts": []}, 400, "no text"),
        ({"texts": [" "]}, 400, "no text"),
        ({"texts": "one"}, 400, "texts"),
        ({"texts": [1]}, 400, "texts"),
        ({"contexts": []}, 400, "0 contexts"),
        ({"sensitivity": "loud"}, 400, "sensitivity"),
        ({"model": "../general"}, 400, "There are: general"),
        ({"texts": ["a"] * 257}, 413, "256"),
        ({"texts": ["a" * 500_001] * 2}, 413, "1,000,000"),
        ({"contexts": ["a" * 1_000_001]}, 413, "contexts"),
    ],
)
def test_bad_requests_say_what_is_wrong(server, body, status, detail):
    assert_problem(analyze(server, **body), status, detail)


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"[]", b"null", b'{"texts": ["\\ud83d"]}', b'{"texts": ["\xff"]}', b"[" * 10**5],
    ids=range(7),
)
def test_malformed_bodies_are_refused(server, content):
    assert_problem(server.request("POST", "/v1/analyze", content=content), 400)


def test_a_body_past_a_limit_is_refused_before_it_is_decoded(server):
    with server.client() as client:
        assert_problem(client.post("/v1/analyze", content=b" " * 25_000_000), 413, "24,065,536")
        for value in (b"{},", b'"ab",'):
            content = b'{"texts": [' + value * 600_000 + b'""]}'
            assert_problem(client.post("/v1/analyze", content=content), 413, "500,000 values")
    assert analyze(server, contexts=['\\",[{' * 200_000]).status_code == 200


def test_an_unknown_route_is_a_problem_document(server):
    assert_problem(server.request("GET", "/nowhere"), 404)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": f"{EXTENSION}.example.com"},
        {"Host": "example.com", "Origin": "http://example.com"},
        {"Host": "localhost.example.com"},
    ],
)
def test_no_other_site_can_use_a_loopback_server(server, headers):
    response = analyze(server, headers)
    assert_problem(response, 403)
    assert "access-control-allow-origin" not in response.headers


def test_its_own_page_and_extensions_can(server):
    assert analyze(server, {"Origin": server.url}).status_code == 200
    assert (
        analyze(server, {"Origin": EXTENSION}).headers["access-control-allow-origin"] == EXTENSION
    )


def test_it_will_not_listen_off_loopback_without_keys(tmp_path):
    refused = run_fallax("serve", "--host", "0.0.0.0", "--port", 0, home=tmp_path)
    assert refused.returncode == 1 and "fallax keys create" in refused.stderr


def test_a_busy_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = run_fallax("serve", "--port", taken.getsockname()[1], home=tmp_path)
    assert refused.returncode == 1 and "Could not listen" in refused.stderr


def test_a_report_is_kept_until_the_admin_deletes_it(server):
    admin, quote = server.create_key("admin"), "A \x1b[31m reported'); -- passage"
    sent = server.request("POST", "/v1/reports", json={"quote": quote, "fallacy": "straw_man"})
    reports = "/v1/admin/reports"
    assert server.request("GET", reports, admin).json()[-1]["quote"] == quote
    listing = run_fallax("reports", "list", home=server.home).stdout
    assert "reported');" in listing and "\x1b" not in listing
    assert server.request("DELETE", f"{reports}/{sent.json()['id']}", admin).status_code == 204
    assert b"reported');" not in (server.home / "fallax.db").read_bytes()


def test_on_one_core_it_starts_cleanly_and_keeps_no_text(tmp_path):
    core = str(min(os.sched_getaffinity(0)))
    pinned = [require_program("taskset", package="util-linux"), "-c", core]
    with running_server(tmp_path, prefix=pinned) as server:
        assert analyze(server, texts=[f"Zanzibar. {FALLACY}"]).json()["results"][0]["findings"]
        assert analyze(server, texts=["Zanzibar"], sensitivity="Zanzibar").status_code == 400
    assert server.log.read_text() == ""
    assert files_holding("Zanzibar", tmp_path) == []
