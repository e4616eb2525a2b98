"""An admin's cases and readers' reports, beside a running server."""

import csv
import io
import json

import pytest
from admin import admin_client, analyze, command
from samples import DILEMMA, DILEMMA_REWORDED, FALLACY, PLAIN
from support import running_server, wait_for

AWKWARD = ['=HYPERLINK("x")', "'+1 to that", "'Tis so", '@ann; -3 isn\'t\r\n"much", café \x1b[31m']


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("cases")) as server, admin_client(server) as admin:
        yield server, admin


@pytest.fixture
def site(own_server):
    yield own_server
    _, admin = own_server
    for kind in ("cases", "reports"):
        for row in admin.get(f"/{kind}").json():
            admin.delete(f"/{kind}/{row['id']}").raise_for_status()


def findings(server, text):
    return analyze(server, text)["results"][0]["findings"]


def report(server, quote):
    body = {"quote": quote, "fallacy": "false_dilemma"}
    return server.request("POST", "/v1/reports", json=body).json()["id"]


def test_the_command_corrects_a_running_server_and_takes_it_back(site):
    server, _ = site
    before = findings(server, DILEMMA_REWORDED)
    command(server.home, "cases", "add", DILEMMA, "--label", "Straw man")
    wait_for(lambda: [f["fallacy"] for f in findings(server, DILEMMA_REWORDED)] == ["straw_man"])
    case_id = command(server.home, "cases", "add", DILEMMA.upper(), "--label", "none").split()[1]
    wait_for(lambda: not findings(server, DILEMMA_REWORDED))
    assert len(command(server.home, "cases", "list").splitlines()) == 2
    assert "no case 999" in command(server.home, "cases", "remove", case_id, 999, fails=True)
    command(server.home, "cases", "remove", case_id)
    wait_for(lambda: findings(server, DILEMMA_REWORDED) == before)
    assert DILEMMA.upper().encode() not in (server.home / "fallax.db").read_bytes()


def test_a_report_becomes_a_case_that_readers_see_only_if_the_admin_says_so(site):
    server, admin = site
    admin.post(f"/reports/{report(server, DILEMMA)}/accept").raise_for_status()
    assert findings(server, DILEMMA_REWORDED) == [] and admin.get("/reports").json() == []

    command(server.home, "reports", "accept", report(server, DILEMMA), "--label", "straw_man")
    wait_for(lambda: findings(server, DILEMMA_REWORDED))
    assert DILEMMA not in json.dumps(findings(server, DILEMMA_REWORDED))
    admin.post("/cases/import", params={"shown": True}, content=admin.get("/cases/export").content)
    assert DILEMMA not in json.dumps(findings(server, DILEMMA_REWORDED))

    accepted = {"label": "straw_man", "shown": True}
    admin.post(f"/reports/{report(server, DILEMMA)}/accept", json=accepted).raise_for_status()
    assert findings(server, DILEMMA_REWORDED)[0]["cases"][0]["text"] == DILEMMA


@pytest.mark.parametrize("name", ["export.csv", "export.jsonl"])
def test_exports_cannot_run_in_a_spreadsheet_and_import_as_they_were(site, tmp_path, name):
    server, admin = site
    for quote in AWKWARD:
        report(server, quote)
    header, *rows = csv.reader(io.StringIO(admin.get("/reports/export").text, newline=""))
    assert header == ["text", "label"] and not any(row[0][0] in "=+-@" for row in rows)
    for group in ("reports", "cases"):
        command(server.home, group, "export", tmp_path / name)
        command(server.home, "cases", "import", tmp_path / name)
        stored = [(c["text"], c["label"], c["shown"]) for c in admin.get("/cases").json()]
        assert stored == [(quote, "none", False) for quote in AWKWARD]
    assert "\x1b" not in command(server.home, "cases", "list")


def test_a_spreadsheet_imports_as_people_save_it(site):
    _, admin = site
    table = f"\ufeffOur cases\r\n\r\nLabel;Notes; TEXT;Shown\r\n;;;\r\nRed Herring;;{PLAIN};Yes\r\n"
    assert admin.post("/cases/import", content=table).status_code == 201
    [case] = admin.get("/cases").json()
    assert (case["text"], case["label"], case["shown"]) == (PLAIN, "red_herring", True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,label\nOne,none\nTwo,nonsense\n", "line 3 has the label 'nonsense'"),
        ("text,label\nOne,none\nONE,straw_man\n", "line 3 has the text of line 2"),
        ("text,label\nOne,none\n,none\n", "line 3 has no text"),
        ("text,label,shown\nOne,none,perhaps\n", "yes or no"),
        ("text,kind\nOne,none\n", "no column is called 'label'"),
        ("text,label\n", "no cases"),
        ('{"text": "One", "label": "none"}\n{"text": "Two"}', "line 2 needs a field"),
        pytest.param(f"text,label\n{'x' * 5001},none\n", "over 5,000", id="long"),
        pytest.param("text,label\n" + "x,none\n" * 10_001, "limit is 10,000", id="many"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(site, table, message):
    _, admin = site
    answer = admin.post("/cases/import", content=table)
    assert answer.is_client_error and message in answer.json()["detail"]
    assert admin.get("/cases").json() == []


def test_bad_requests_lose_no_report(site):
    server, admin = site
    report_id = report(server, FALLACY)
    answers = [
        admin.post(f"/reports/{report_id}/accept", json={"label": "nonsense"}),
        admin.post(f"/reports/{report_id + 1}/accept"),
        admin.delete(f"/cases/{10**30}"),
        admin.get("/cases", params={"model": "thread"}),
    ]
    assert {answer.status_code for answer in answers} == {400}
    assert len(admin.get("/reports").json()) == 1
