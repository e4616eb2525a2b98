import re
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from admin import command
from loopback import free_port
from released import TINY, newest_database, restore
from support import ROOT, run_fallax, serving_folder

from fallax import Analyzer


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def doctor(home):
    def run(*options, fails=True, **variables):
        report = command(home, "doctor", "--port", free_port(), *options, fails=fails, **variables)
        return " ".join(report.split())

    return run


@pytest.fixture
def change(home):
    """Runs SQL on a database that holds keys, models and jobs."""
    home.mkdir()
    restore(newest_database(), home)

    def run(statement):
        with closing(sqlite3.connect(home / "fallax.db")) as database, database:
            database.execute(statement)

    run("DELETE FROM jobs WHERE status = 'done'")
    run("UPDATE jobs SET updated = strftime('%s') + 3600")
    return run


def test_a_fresh_machine_has_no_fault_and_is_left_as_it_was(doctor, home):
    assert doctor(fails=False).endswith("No faults.") and not home.exists()


def test_settings_that_are_misspelt_or_bad_are_named_but_not_quoted(doctor):
    names = ["FALLAX_DATABSE_URL", "FALAX_X_TOKEN", "fallax_llm_key", "FALLAX_PORT", "FLASK_HOME"]
    report = doctor(**dict.fromkeys([*names, "FALLAX_BROKER_URL"], "hunter2"))
    for meant in ("DATABASE_URL", "X_TOKEN", "LLM_KEY"):
        assert f"Did you mean FALLAX_{meant}?" in report
    assert "warning Settings FALLAX_PORT is not" in report and "FLASK" not in report
    assert "FALLAX_BROKER_URL must be" in report and "4 faults" in report
    assert "hunter2" not in report


def test_every_variable_that_the_code_names_is_known(doctor):
    sources = (
        path for part in ("server", "bot", "exporter") for path in (ROOT / part).rglob("*.py")
    )
    names = {name for path in sources for name in re.findall(r"FALLAX_[A-Z]\w+", path.read_text())}
    assert "not a setting" not in doctor(fails=False, **dict.fromkeys(names - {"FALLAX_HOME"}, ""))


def test_a_home_that_is_unwritable_or_nearly_full(doctor, home, monkeypatch):
    home.touch()
    assert "fault Home Could not write" in doctor()
    home.unlink()
    for megabytes, level in ((900, "warning"), (10, "fault")):
        usage = partial(SimpleNamespace, free=megabytes * 10**6)
        monkeypatch.setattr(shutil, "disk_usage", lambda _, usage=usage: usage())
        assert f"{level} Home {home} has {megabytes} MB free" in doctor(fails=level == "fault")


@pytest.mark.parametrize("password", ["hunter2", "hunter@hunter2", "hunter2#x", "hunter2?x"])
def test_an_unreachable_database_and_broker_give_no_password_away(doctor, password):
    place = f"fallax:{password}@127.0.0.1:{free_port()}"
    report = doctor(
        FALLAX_DATABASE_URL=f"postgresql://{place}/fallax", FALLAX_BROKER_URL=f"redis://{place}/0"
    )
    assert "fault Database" in report and "fault Broker" in report and "hunter" not in report
    assert ("%40" in report) == (password != "hunter2")


def test_a_shared_broker_needs_a_shared_database(doctor, cluster):
    assert "FALLAX_DATABASE_URL too" in doctor(FALLAX_BROKER_URL=cluster["FALLAX_BROKER_URL"])
    assert "warning Keys" in doctor(fails=False, **cluster)


def test_a_database_that_is_too_new_or_damaged(doctor, change, home):
    change("UPDATE alembic_version SET version_num = '9999'")
    assert "newer Fallax. Upgrade" in doctor()
    (home / "fallax.db").write_text("Not a database. " * 100)
    assert "restore it from a backup" in doctor()


def test_damaged_bundles(doctor, change, tmp_path):
    assert "Installed and intact: general" in doctor("--bundle", TINY, fails=False)
    (shutil.copytree(TINY, tmp_path / "own") / "judge/head.onnx").write_text("")
    change("UPDATE chunks SET content = zeroblob(10)")
    report = doctor("--bundle", tmp_path / "own")
    assert "head.onnx is missing or damaged" in report and "models rollback general" in report


def test_a_server_for_others_needs_a_live_key(doctor, change):
    assert "ok Keys 1 live" in doctor("--require-key", fails=False)
    change("UPDATE keys SET revoked = created")
    assert "fallax keys create" in doctor("--require-key")


def test_jobs_that_wait_are_a_fault_unless_a_worker_is_busy(doctor, change):
    assert "1 waiting" in doctor(fails=False)
    change("UPDATE jobs SET updated = strftime('%s') - 100")
    assert "no worker has touched" in doctor()
    change(
        "INSERT INTO jobs (id, status, attempts, updated, size, content) "
        "VALUES ('busy', 'running', 1, strftime('%s') + 3600, 0, x'')"
    )
    assert "1 waiting" in doctor(fails=False)


def test_a_port_that_something_else_has_taken(doctor, tmp_path):
    with serving_folder(tmp_path) as url:
        assert "Another program is using" in doctor("--port", url.rpartition(":")[2])


def test_a_gpu_that_cannot_be_used(doctor, tmp_path):
    (tmp_path / "nvidia-smi").touch(0o755)
    automatic = doctor(fails=False, PATH=str(tmp_path))
    if Analyzer(TINY).info.device == "cuda":
        assert "Models run on cuda" in automatic
    else:
        assert "warning Device" in automatic and "no usable GPU" in doctor(FALLAX_DEVICE="cuda")


def test_two_builds_of_onnx_runtime(doctor, tmp_path, monkeypatch):
    for name in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{name}-1.dist-info").mkdir()
        (tmp_path / f"{name}-1.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "pip uninstall onnxruntime onnxruntime-gpu" in doctor()


def test_an_onnx_runtime_that_was_half_removed(home, tmp_path):
    (tmp_path / "onnxruntime.py").touch()
    done = run_fallax("doctor", "--port", free_port(), home=home, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and "does not load" in done.stdout and "Database" in done.stdout
