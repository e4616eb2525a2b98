"""What is logged, counted and stored."""

import json
import random
import re
import subprocess
import sys

import alembic.command
import alembic.config
from language_model import KEY, language_model
from samples import FALLACY
from sqlalchemy import create_engine, event, text
from support import files_holding, run_fallax, running_server

from fallax.admin_schema import CaseRequest
from fallax.schema import ReportRequest
from fallax.settings import Settings
from fallax.storage.cases import CaseStore
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore
from fallax.storage.reports import ReportStore

MARK = "zanzibar"


def test_no_text_query_or_secret_reaches_the_log_the_metrics_or_the_disk(tmp_path):
    key = KeyStore(open_database(Settings(tmp_path))).create("Quixote's key", "admin")
    passage = f"{MARK}. {FALLACY}"
    with (
        language_model() as model,
        running_server(tmp_path, "--no-worker", FALLAX_LOG="json", **model.environment) as server,
        server.client(key) as client,
    ):
        job = client.post("/v1/threads", json={"posts": [{"id": MARK, "text": passage}]})
        report = client.post("/v1/reports", json={"quote": passage, "fallacy": "straw_man"})
        case = client.post(f"/v1/admin/reports/{report.json()['id']}/accept")
        answers = [
            *(job, report, case),
            client.post(f"/v1/analyze?q={MARK}", json={"texts": [passage], "contexts": [MARK]}),
            client.post("/v1/analyze", json={"texts": [passage], "model": MARK}),
            client.post("/v1/analyze", json={MARK: MARK}),
            client.post("/v1/analyze", content=MARK),
            client.post("/v1/counterarguments", json={"quote": passage}),
            client.post("/v1/threads", json={"url": f"https://example.com/{MARK}"}),
            client.get("/v1/models", headers={"Authorization": f"Bearer {MARK}"}),
            client.get(f"/{MARK}", headers={"User-Agent": MARK, "Referer": MARK}),
            client.get(f"/static/{MARK}"),
            client.request(MARK, "/health"),
            client.delete(f"/v1/jobs/{job.json()['id']}"),
            client.delete(f"/v1/admin/cases/{case.json()['ids'][0]}"),
            metrics := client.get("/metrics"),
        ]
    log = server.log.read_text()
    for secret in (MARK, key, KEY, "Quixote", job.json()["id"]):
        assert secret.lower() not in (log + metrics.text).lower()
    assert files_holding(MARK, tmp_path) == []
    lines = [json.loads(line) for line in log.splitlines()]
    assert [line["status"] for line in lines] == [answer.status_code for answer in answers]
    assert set(lines[3]) == {"time", "level", "message", "method", "route", "status", "ms", "key"}
    assert (lines[3]["route"], lines[3]["key"]) == ("/v1/analyze", 1)
    assert 'requests_total{method="POST",route="/v1/analyze",status="400"} 3' in metrics.text


def test_onnx_runtime_keeps_no_device_id_or_events_for_its_maker(tmp_path, monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "CI", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    (user := tmp_path / "user").mkdir()
    (tmp_path / "text.txt").write_text(FALLACY)
    done = run_fallax("check", tmp_path / "text.txt", home=tmp_path, HOME=str(user))
    assert "1 possible fallacy" in done.stdout
    assert list(user.iterdir()) == []


def test_a_librarys_traceback_is_logged_without_its_message():
    script = (
        "import logging, sys; from fallax.logs import start_logging; start_logging('quiet')\n"
        "try: int(sys.argv[1])\n"
        "except ValueError: logging.getLogger('library').exception('It failed.')"
    )
    logged = subprocess.run([sys.executable, "-c", script, MARK], capture_output=True, text=True)
    assert "error: It failed. ValueError" in logged.stderr and MARK not in logged.stderr


def test_deleted_reports_and_cases_leave_the_file_however_rows_were_moved(tmp_path):
    engine, chance = open_database(Settings(tmp_path)), random.Random(0)
    event.listen(engine, "checkout", lambda sqlite, *_: sqlite.execute("PRAGMA synchronous = OFF"))
    reports, cases = ReportStore(engine), CaseStore(engine)
    removers = {}
    for number in range(1200):
        passage = f"<{number}>" * chance.randint(5, 60)
        if number % 2:
            removers[number] = (reports.remove, reports.add(ReportRequest(passage, "straw_man")))
        else:
            removers[number] = (cases.remove, cases.add("general", [CaseRequest(passage, "none")]))
    for number in chance.sample(list(removers), 720):
        remove, row = removers.pop(number)
        remove(row)
    found = re.findall(rb"<(\d+)><\1>", (tmp_path / "fallax.db").read_bytes())
    assert set(map(int, found)) == set(removers)


def test_the_first_releases_reports_are_kept_and_can_be_erased(tmp_path):
    config = alembic.config.Config()
    config.set_main_option("script_location", "fallax:storage/migrations")
    with create_engine(f"sqlite:///{tmp_path}/fallax.db").begin() as connection:
        config.attributes["connection"] = connection
        alembic.command.upgrade(config, "0001")
        row = (
            "INSERT INTO reports VALUES (7, :quote, 'straw_man', 'general', '2026-01-01 00:00:00')"
        )
        connection.execute(text(row), {"quote": MARK})
    reports = ReportStore(open_database(Settings(tmp_path)))
    assert reports.get(7).quote == MARK
    reports.remove(7)
    assert MARK.encode() not in (tmp_path / "fallax.db").read_bytes()
