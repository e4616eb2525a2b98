"""Every later release must open what earlier ones wrote."""

import sqlite3
from contextlib import closing

import msgspec
import pytest
from alembic.script import ScriptDirectory
from jobs_client import Jobs
from released import BUNDLES, DATABASES, TINY, record, restore
from support import ROOT, running_server

from fallax import Analyzer, bundle
from fallax.thread_schema import Post
from fallax.threads.analyzer import ThreadAnalyzer
from fallax.threads.tree import build_thread


def each(folder, pattern):
    found = sorted(folder.glob(pattern))
    return pytest.mark.parametrize("fixture", found, ids=[path.name for path in found])


def assert_same_findings(results, recorded):
    for result, expected in zip(results, recorded, strict=True):
        for finding, was in zip(result["findings"], expected["findings"], strict=True):
            assert finding["confidence"] == pytest.approx(was["confidence"], abs=0.03)
            assert [c["text"] for c in finding["cases"]] == [c["text"] for c in was["cases"]]
            fields = was.keys() - {"confidence", "cases"}
            assert {name: finding[name] for name in fields} == {name: was[name] for name in fields}


def test_todays_bundle_format_has_fixtures():
    tasks = {bundle.read_any_manifest(bundle.SHIPPED / n).task for n in bundle.shipped_models(None)}
    for task in tasks:
        folder = BUNDLES / f"format-{bundle.FORMAT_VERSION}-{task}"
        assert folder.is_dir(), "run tests/fixtures/make_bundles.py"
        assert bundle.read_any_manifest(folder).format_version == bundle.FORMAT_VERSION


def test_todays_migration_has_a_fixture():
    head = ScriptDirectory(ROOT / "server/fallax/storage/migrations").get_current_head()
    assert (DATABASES / f"{head}.db").is_file(), "run tests/fixtures/make_database.py"
    for path in DATABASES.glob("*.db"):
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            assert database.execute("SELECT * FROM alembic_version").fetchall() == [(path.stem,)]


@each(BUNDLES, "*-fallacies")
def test_a_fallacy_bundle_finds_what_it_found(fixture):
    was = record(fixture)
    results = msgspec.to_builtins(Analyzer(fixture, "cpu").analyze(was["texts"]))
    assert any(result["findings"] for result in results)
    assert_same_findings(results, was["results"])


@each(BUNDLES, "*-thread")
def test_a_thread_bundle_reads_what_it_read(fixture):
    was = record(fixture)
    thread = build_thread(msgspec.convert(was["posts"], list[Post]), False)
    result = ThreadAnalyzer(fixture, "cpu").analyze(thread, Analyzer(TINY, "cpu"))
    assert [post.stance for post in result.posts] == was["stances"]
    assert msgspec.to_builtins(result.veracity) == pytest.approx(was["veracity"], abs=0.01)


@each(DATABASES, "*.db")
def test_a_database_is_upgraded_and_served_with_all_that_it_held(fixture, tmp_path):
    held = restore(fixture, tmp_path)
    with running_server(tmp_path, FALLAX_JOB_KEEP_SECONDS=str(10**9)) as server:
        client = Jobs(server, held["key"])
        assert Jobs(server, held["revoked_key"]).request("GET", "models").status_code == 401
        [report] = client.request("GET", "admin/reports").json()
        assert report["quote"] == held["report"]
        if "model" in held:
            was = record(BUNDLES / held["model"])
            answer = client.request("POST", "analyze", json={"texts": was["texts"]})
            assert_same_findings(answer.json()["results"], was["results"])
        for job_id in held.get("jobs", []):
            assert [post["text"] for post in client.result(job_id)["posts"]] == held["posts"]
        client.request("POST", f"admin/reports/{report['id']}/accept").raise_for_status()
        cases = {case["text"] for case in client.request("GET", "admin/cases").json()}
        assert cases == {held["report"], held.get("case")} - {None}
