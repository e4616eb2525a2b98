"""The settings, and everything that is stored, on SQLite and on PostgreSQL."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import alembic.command
import alembic.config
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text
from support import run_fallax

from fallax.errors import BusyError, SetupError
from fallax.jobs.store import MAX_ATTEMPTS, JobStore
from fallax.schema import ReportRequest
from fallax.settings import Settings
from fallax.storage import tables
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore
from fallax.storage.reports import ReportStore
from fallax.thread_schema import Post, ThreadRequest


def thread(text="Hello."):
    return ThreadRequest([Post("1", text=text)])


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    if request.param == "sqlite":
        return Settings(tmp_path)
    return Settings(
        tmp_path, database_url=request.getfixturevalue("postgres_server").create_database()
    )


@pytest.fixture
def engine(settings):
    engine = open_database(settings)
    yield engine
    engine.dispose()


def test_the_migrations_make_the_declared_tables(engine):
    def is_declared(table, name, kind, reflected, declared):
        return kind != "table" or name in tables.metadata.tables

    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": is_declared})
        assert compare_metadata(context, tables.metadata) == []


def test_processes_may_migrate_at_once(settings):
    def create_key(name):
        url = settings.database_url or ""
        return run_fallax("keys", "create", name, home=settings.home, FALLAX_DATABASE_URL=url)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(create_key, "abc"))
    assert [run.returncode for run in runs] == [0, 0, 0], [run.stderr for run in runs]


def test_the_first_releases_database_is_upgraded(tmp_path):
    old = create_engine(f"sqlite:///{tmp_path}/fallax.db")
    config = alembic.config.Config()
    config.set_main_option("script_location", "fallax:storage/migrations")
    with old.begin() as config.attributes["connection"]:
        alembic.command.upgrade(config, "0001")
    secret = KeyStore(old).create("early", "reader")
    engine = open_database(Settings(tmp_path))
    key = KeyStore(engine).find(secret)
    assert JobStore(engine, Settings(tmp_path)).add(thread(), key.id)


def test_a_newer_database_asks_for_an_upgrade(engine, settings):
    with engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer Fallax"):
        open_database(settings)


def test_keys_are_found_until_revoked_and_dated_in_utc(engine):
    keys = KeyStore(engine)
    secret = keys.create("library", "reader")
    key = keys.find(secret)
    assert key.created.tzinfo == UTC and abs(datetime.now(UTC) - key.created) < timedelta(hours=1)
    keys.revoke(key.id)
    assert keys.find(secret) is None and keys.find("\0") is None


def test_reports_keep_any_text(engine):
    reports, quote = ReportStore(engine), "a\0b \uffff0 \uffff1 \uffff\0 \\0 😀"
    report_id = reports.add(ReportRequest(quote, "straw_man"))
    assert [report.quote for report in reports.all()] == [quote]
    reports.remove(report_id)
    assert reports.all() == []


def test_a_job_has_one_worker_at_a_time(engine, settings):
    store = JobStore(engine, replace(settings, job_lease_seconds=-1))
    job_id = store.add(thread(), None)
    with ThreadPoolExecutor() as pool:
        [slow] = filter(None, pool.map(store.claim, [job_id] * 6))
    store.sweep()
    assert store.queued() == [job_id] and store.renew(slow) and store.queued() == []
    store.sweep()
    later = store.claim(job_id)
    assert not store.renew(slow)
    store.fail(slow, "Too late.")
    store.fail(later, "Bad \0 post.")
    assert store.find(job_id, None).error == "Bad \0 post."


def test_a_job_that_was_handed_back_keeps_its_attempts(engine, settings):
    store = JobStore(engine, settings)
    job_id = store.add(thread(), None)
    for _ in range(MAX_ATTEMPTS):
        store.hand_back(store.claim(job_id))
    assert store.claim(job_id).number == 1


def test_only_finished_jobs_expire(engine, settings):
    store = JobStore(engine, replace(settings, job_keep_seconds=-1))
    waiting, running, failed = (store.add(thread(), None) for _ in range(3))
    store.claim(running)
    store.fail(store.claim(failed), "No.")
    store.sweep()
    assert store.find(waiting, None) and store.find(running, None) and not store.find(failed, None)


def test_racing_requests_cannot_pass_a_keys_limit(engine, settings):
    store = JobStore(engine, replace(settings, job_limit_per_key=3))

    def add(key_id):
        with suppress(BusyError):
            return store.add(thread(), key_id) and key_id

    with ThreadPoolExecutor(8) as pool:
        assert sorted(filter(None, pool.map(add, [1, 2] * 8))) == [1, 1, 1, 2, 2, 2]


def test_stored_text_is_bounded_and_one_key_cannot_take_it_all(engine, settings):
    store, large = JobStore(engine, replace(settings, job_storage_mb=1)), thread("a" * 500_000)
    first = store.add(large, 1)
    with pytest.raises(BusyError, match="your share"):
        store.add(thread(), 1)
    store.add(large, 2)
    with pytest.raises(BusyError, match="no room"):
        store.add(thread(), 3)
    assert store.remove(first, 1) and store.add(thread(), 3)


def test_deleted_text_leaves_the_file_however_rows_were_moved(tmp_path):
    settings, chance = Settings(tmp_path, job_limit_per_key=1000), random.Random(0)
    store, kept = JobStore(open_database(settings), settings), {}
    for number in range(200):
        job_id = store.add(thread(f"<{number}>" * chance.randint(5, 400)), None)
        kept[job_id] = number
        store.claim(chance.choice(list(kept)))
        if chance.random() < 0.7:
            store.remove(job_id := chance.choice(list(kept)), None)
            del kept[job_id]
    found = re.findall(rb"<(\d+)><\1>", (tmp_path / "fallax.db").read_bytes())
    assert set(map(int, found)) == set(kept.values())


@pytest.mark.parametrize(
    "variable, value, wanted",
    [
        ("FALLAX_DEVICE", "tpu", "auto, cpu or cuda"),
        ("FALLAX_JOB_KEEP_SECONDS", "a day", "a whole number"),
        ("FALLAX_JOB_LEASE_SECONDS", "0", "a whole number"),
        ("FALLAX_DATABASE_URL", "mysql://me:hunter2@db/fallax", "a postgresql:// URL"),
        ("FALLAX_BROKER_URL", "redis://:hunter2@cache:port", "a URL such as redis://"),
        ("FALLAX_LLM_URL", "localhost:8080/v1", "an http:// or https:// URL"),
    ],
)
def test_a_bad_setting_is_named_but_not_repeated(monkeypatch, variable, value, wanted):
    monkeypatch.setenv(variable, value)
    with pytest.raises(SetupError, match=f"{variable} must be {wanted}") as refusal:
        Settings.load()
    assert "hunter2" not in str(refusal.value)
