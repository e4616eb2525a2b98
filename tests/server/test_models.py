"""Installing, activating and rolling back, beside running servers."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from admin import admin_client, analyze, command, reseal, small_bundle
from samples import FALLACY, PLAIN
from sqlalchemy import event
from support import FALLAX, PATIENCE_SECONDS, running_server, wait_for

from fallax import Analyzer, InputError, SetupError, bundle
from fallax.registry import Registry, local_thread_analyzer, models
from fallax.registry.catalog import Catalog
from fallax.settings import Settings
from fallax.storage.database import open_database

GENERAL = bundle.read_manifest(bundle.SHIPPED / "general")
# The second chunk's write never ends, so an install cannot finish before it is killed.
STALL = """CREATE TRIGGER stall BEFORE INSERT ON chunks WHEN EXISTS (SELECT 1 FROM chunks) BEGIN
    WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless)
    SELECT count(*) FROM endless;
END"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return small_bundle(tmp_path_factory.mktemp("small"))


def version(folder):
    return bundle.read_any_manifest(folder).version


def execute(home, statement):
    with closing(sqlite3.connect(home / "fallax.db", timeout=PATIENCE_SECONDS)) as database:
        return database.execute(statement).fetchone()


def chunk_count(home):
    return execute(home, "SELECT count(*) FROM chunks")[0]


def test_a_swap_and_its_rollback_fail_no_request_and_keep_the_cases(tmp_path):
    # This version calls one type something else, so a case of that type must wait for the rollback.
    types = [
        msgspec.structs.replace(kind, id="other") if kind.id == "straw_man" else kind
        for kind in GENERAL.fallacies
    ]
    other, home = small_bundle(tmp_path / "other", fallacies=types), tmp_path / "home"
    bundle.write_cases(other, [], bundle.read_cases(other)[1][:0])
    reseal(other)
    command(home, "cases", "add", FALLACY, "--label", "red_herring")
    command(home, "cases", "add", PLAIN, "--label", "straw_man")
    (tmp_path / "essay.txt").write_text(f"{PLAIN} {FALLACY}")
    done, seen = threading.Event(), []

    def read():
        while not done.wait(0.05):
            answer = analyze(server, f"{PLAIN} {FALLACY}")
            found = [finding["fallacy"] for finding in answer["results"][0]["findings"]]
            seen.append((answer["model"]["version"], found))

    with running_server(home) as server, ThreadPoolExecutor() as pool:
        reader = pool.submit(read)
        try:
            printed = command(home, "models", "install", other, "--force", "--activate")
            assert "lacks these labels of the model in service: straw_man" in printed
            wait_for(lambda: seen and seen[-1][0] == version(other))
            assert "unused  straw_man" in command(home, "cases", "list")
            assert f"{version(other)}  active" in command(home, "models", "list")
            checked = command(home, "check", tmp_path / "essay.txt", "--json")
            assert [f["fallacy"] for f in json.loads(checked)["findings"]] == ["red_herring"]
            removal = ("models", "remove", "general", version(other))
            assert "in service" in command(home, *removal, fails=True)
            assert "(shipped) is active" in command(home, "models", "rollback")
            wait_for(lambda: seen[-1][0] == GENERAL.version)
        finally:
            done.set()
        reader.result()
    expected = {GENERAL.version: ["straw_man", "red_herring"], version(other): ["red_herring"]}
    assert all(found == expected[served] for served, found in seen)
    assert "no activation left" in command(home, "models", "rollback", fails=True)
    command(home, *removal)
    assert chunk_count(home) == 0 and not any((home / "bundles").iterdir())
    assert server.log.read_text() == ""


def test_machines_that_share_postgresql_agree(tmp_path, small, postgres_server):
    url = postgres_server.create_database()
    settings = Settings(tmp_path / "second", "cpu", database_url=url)
    second = Registry(open_database(settings), settings, [small])
    retired = weakref.ref(second.analyzer("general"))
    small_bundle(tmp_path / "better", name="mine", scores={"f1": 1.0})
    archive = Path(shutil.make_archive(tmp_path / "upload", "zip", tmp_path, "better"))
    with (
        running_server(tmp_path, "--bundle", small, FALLAX_DATABASE_URL=url) as server,
        admin_client(server) as admin,
        archive.open("rb") as upload,
    ):
        installed = admin.post("/models", params={"name": "general"}, content=upload).json()
        assert all(score["right"] == score["right_in_service"] for score in installed["scores"])
        new = installed["model"]["version"]
        assert analyze(server, PLAIN)["model"]["version"] == version(small) != new
        assert admin.post("/models/general/activate").json()["active"]
        assert analyze(server, PLAIN)["model"]["version"] == new
        admin.post("/cases", json={"text": f"{PLAIN}\0", "label": "straw_man"}).raise_for_status()
        wait_for(lambda: second.analyzer("general").check(PLAIN).findings)
        assert second.served()[0].version == new
        wait_for(lambda: retired() is None)

        admin.post("/models/general/activate", json={"version": "shipped"}).raise_for_status()
        assert admin.post("/models/general/rollback").json()["version"] == new
        assert admin.post("/models/general/rollback").json()["installed"] is None
        assert admin.delete(f"/models/general/versions/{new}").status_code == 204
        assert new not in admin.get("/models").text
        wait_for(lambda: not any((settings.home / "bundles").iterdir()))
        for answer in (admin.post("/models", content=b"junk"), admin.post("/models/%00/rollback")):
            assert answer.status_code == 400


def test_a_clearly_worse_model_needs_force_whatever_it_claims(tmp_path, small):
    settings = Settings(tmp_path / "home", "cpu")
    catalog = Catalog(open_database(settings), settings, [small])
    never = msgspec.structs.replace(GENERAL.thresholds, screen=2)
    silent = small_bundle(tmp_path / "silent", thresholds=never, scores={"f1": 1.0})
    with pytest.raises(InputError, match="clearly worse .* on fallacies it gets 0 of 43"):
        models.install(catalog, silent, None, force=False)
    assert catalog.versions.all() == []
    models.install(catalog, silent, None, force=True)
    with pytest.raises(InputError, match="clearly worse"):
        models.activate(catalog, "general", None, force=False)
    assert models.activate(catalog, "general", None, force=True).version == version(silent)


def test_an_install_that_is_killed_or_fills_the_disk_leaves_nothing_in_service(tmp_path, small):
    settings = Settings(tmp_path, "cpu")
    engine = open_database(settings)
    install = [FALLAX, "models", "install", small, "--name", "mine", "--activate"]
    execute(tmp_path, STALL)
    with subprocess.Popen(install, env={"FALLAX_HOME": str(tmp_path)}) as process:
        try:
            wait_for(lambda: chunk_count(tmp_path) > 0)
        finally:
            process.kill()
    execute(tmp_path, "DROP TRIGGER stall")
    assert "mine" not in command(tmp_path, "models", "list")

    full = open_database(settings)
    event.listen(full, "checkout", lambda database, *_: database.execute("PRAGMA max_page_count=1"))
    with pytest.raises(SetupError, match="disk is full"):
        models.install(Catalog(full, settings), small, "mine", force=False)

    command(tmp_path, "models", "install", small, "--name", "mine", "--activate")
    [weights, *_] = (tmp_path / "bundles").glob("[0-9a-f]*/judge/*.weights")
    weights.write_bytes(b"damaged")
    registry = Registry(engine, settings)
    assert "mine" in [model.name for model in registry.served()]
    assert weights.read_bytes() == b"damaged"
    assert registry.analyzer("mine").check(FALLACY) == Analyzer(small, "cpu").check(FALLACY)
    assert weights.read_bytes() == (small / "judge" / weights.name).read_bytes()
    assert "no longer in service" in command(tmp_path, "models", "rollback", "mine")
    registry.refresh()
    with pytest.raises(InputError, match="no such model"):
        registry.analyzer("mine")


def test_a_thread_model_installs_with_the_weights_that_it_borrows(tmp_path, monkeypatch):
    copy = shutil.copytree(bundle.SHIPPED / "thread", tmp_path / "thread")
    manifest = msgspec.structs.replace(bundle.read_thread_manifest(copy), scores={"new": 1.0})
    bundle.write_manifest(copy, manifest)
    printed = command(tmp_path, "models", "install", copy, "--activate", "--force")
    assert "Stances: " in printed
    monkeypatch.setenv("FALLAX_HOME", str(tmp_path))
    active = local_thread_analyzer().manifest
    assert active.scores == {"new": 1.0} and active.shared == []


def test_a_home_with_no_changes_costs_a_command_no_database_library(tmp_path):
    open_database(Settings(tmp_path, "cpu")).dispose()
    script = (
        "import sys, fallax.registry; fallax.registry.local_analyzer(); "
        "assert 'sqlalchemy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], env={"FALLAX_HOME": str(tmp_path)}, check=True)
