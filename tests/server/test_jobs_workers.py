"""Real workers and brokers, and what happens when they are killed."""

import json
import shutil
import signal
from contextlib import suppress

import psutil
import pytest
from jobs_client import POSTS, URL, Jobs, slow_site
from samples import FALLACY, PLAIN
from support import run_fallax, running_server, running_worker, wait_for

from fallax.bundle import SHIPPED
from fallax.jobs.store import MAX_ATTEMPTS

SHORT_LEASE = {"FALLAX_JOB_LEASE_SECONDS": "2"}


@pytest.fixture
def site():
    with slow_site() as running:
        yield running


def only_child(process):
    def child():
        children = list(filter(alive, psutil.Process(process.pid).children()))
        return len(children) == 1 and children[0]

    return wait_for(child)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def has_models(process):
    return any("onnxruntime" in part.path for part in psutil.Process(process.pid).memory_maps())


def texts(result):
    return [post["text"] for post in result["posts"]]


def test_the_servers_worker_is_restarted_and_uses_the_servers_bundles(tmp_path, site):
    bundle = shutil.copytree(SHIPPED / "general", tmp_path / "own")
    manifest = json.loads((bundle / "manifest.json").read_text())
    (bundle / "manifest.json").write_text(json.dumps({**manifest, "name": "own"}))
    with running_server(tmp_path, "--bundle", bundle, **site.settings, **SHORT_LEASE) as server:
        jobs = Jobs(server)
        job_id = jobs.submit(url=URL, model="own")
        site.await_visit()
        wait_for(lambda: jobs.get(job_id).json()["status"] == "running")
        assert not has_models(only_child(server.process))
        only_child(server.process).kill()
        site.open.set()
        result = jobs.result(job_id)
        assert texts(result) == [PLAIN, FALLACY]
        assert "own" in [model["name"] for model in result["models"]]

        missing = jobs.submit(url=f"{URL}0")
        assert "Hacker News" in jobs.ended(missing)["error"]
        assert "Hacker News" in jobs.get(missing, "/picture").json()["detail"]


def test_the_worker_goes_with_its_server_and_the_job_survives(tmp_path, site):
    # The lease is too long to help, so the job has to be handed back.
    settings = {**site.settings, "FALLAX_JOB_LEASE_SECONDS": "1000"}
    job_id = None
    for stop in ("kill", "terminate"):
        with running_server(tmp_path, **settings) as server:
            job_id = job_id or Jobs(server).submit(url=URL)
            site.await_visit()
            worker = only_child(server.process)
            getattr(server.process, stop)()
            wait_for(lambda worker=worker: not alive(worker))
            (tmp_path / "broker.db").unlink()
    site.open.set()
    with running_server(tmp_path, **settings) as server:
        assert texts(Jobs(server).result(job_id)) == [PLAIN, FALLACY]


def test_a_worker_drops_jobs_that_are_fatal_or_overdue(tmp_path, site):
    settings = {**site.settings, **SHORT_LEASE, "FALLAX_JOB_TIME_LIMIT_SECONDS": "3"}
    with (
        running_server(tmp_path, "--no-worker", **settings) as server,
        running_worker(tmp_path, **settings) as worker,
    ):
        jobs = Jobs(server)
        fatal = jobs.submit(url=URL)
        for _ in range(MAX_ATTEMPTS):
            site.await_visit()
            only_child(worker).kill()
        assert "worker died on this thread 3 times" in jobs.ended(fatal)["error"]

        assert "took over 3 s" in jobs.ended(jobs.submit(url=URL))["error"]


def test_a_cluster_loses_no_job_to_its_broker_database_or_workers(
    tmp_path_factory, site, cluster, redis_server, postgres_server
):
    settings = {**cluster, **site.settings, **SHORT_LEASE}
    homes = [tmp_path_factory.mktemp("machine") for _ in range(3)]
    with running_server(homes[0], "--no-worker", **settings) as server:
        jobs = Jobs(server, server.create_key())
        with redis_server.down():
            job_id = jobs.submit(url=URL)
            wait_for(lambda: "Could not queue jobs" in server.log.read_text())
        with running_worker(homes[1], **settings) as doomed:
            site.await_visit()
            # Deleting a running job frees the worker for the next.
            deleted, job_id = job_id, jobs.submit(url=URL)
            assert jobs.delete(deleted).status_code == 204
            site.await_visit()
            # Stopped first, or it might start a child that would outlive it.
            doomed.send_signal(signal.SIGSTOP)
            only_child(doomed).kill()
            doomed.kill()
        site.open.set()
        with running_worker(homes[2], **settings) as worker:
            assert texts(jobs.result(job_id)) == [PLAIN, FALLACY]
            assert Jobs(server).get(job_id).status_code == 404

            with postgres_server.down():
                assert jobs.post(posts=POSTS).status_code == 503
            with redis_server.down():
                job_id = jobs.submit(posts=[{"id": "1", "text": f"{PLAIN}\0"}])
            assert texts(jobs.result(job_id)) == [f"{PLAIN}\0"]
            # ONNX Runtime does not survive a fork.
            assert has_models(only_child(worker)) and not has_models(worker)
    assert worker.returncode == 0
    files = [file for home in homes for file in home.iterdir()]
    assert all(file.suffix == ".log" and PLAIN not in file.read_text() for file in files)


def test_a_worker_says_when_it_cannot_reach_the_database(tmp_path):
    url = f"postgresql://fallax:hunter2@/fallax?host={tmp_path}"
    refused = run_fallax("worker", home=tmp_path, FALLAX_DATABASE_URL=url)
    assert refused.returncode == 1 and "Could not open the database" in refused.stderr
    assert "hunter2" not in refused.stderr and "Traceback" not in refused.stderr
