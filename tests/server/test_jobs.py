"""The job routes, on a server with its own worker and no set-up."""

import sqlite3
import uuid
from contextlib import closing

import pytest
from jobs_client import POSTS, Jobs
from samples import FALLACY, PLAIN
from support import PATIENCE_SECONDS, files_holding, running_server, wait_for

from fallax.thread_schema import MAX_POSTS

MARKUP = "<script>alert('kept\0as text')</script>"
UNKNOWN = uuid.UUID(int=1)


def count(database, table):
    """None until the table has been made."""
    with closing(sqlite3.connect(database, timeout=PATIENCE_SECONDS)) as connection:
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchall():
            return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture(scope="module")
def jobs(server):
    return Jobs(server)


@pytest.fixture(scope="module")
def finished(jobs):
    posts = [*POSTS, {"id": "3", "parent": "2", "text": MARKUP, "stance": "comment"}]
    job_id = jobs.submit(posts=posts, scheme="deny", partial=True)
    jobs.result(job_id)
    return job_id


def test_a_thread_is_analysed_as_it_was_sent(jobs, finished):
    result = jobs.result(finished)
    assert [post["text"] for post in result["posts"]] == [PLAIN, FALLACY, MARKUP]
    assert result["posts"][1]["findings"][0]["fallacy"] == "slippery_slope"
    assert (result["contested_by"], result["scheme"], result["partial"]) == (["2"], "deny", True)


@pytest.mark.parametrize("part, kind", [("/picture", "image/svg+xml"), ("/report", "text/html")])
def test_pages_may_have_style_and_no_script(jobs, finished, part, kind):
    response = jobs.get(finished, part)
    assert response.headers["content-type"].startswith(kind)
    assert "<svg" in response.text and "<script" not in response.text
    policy = response.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; style-src 'unsafe-inline';")
    assert "script" not in policy and response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    "body, status, reason",
    [
        ({}, 400, "either"),
        ({"posts": POSTS, "url": "https://example.org"}, 400, "either"),
        ({"posts": []}, 400, "no post"),
        ({"posts": [*POSTS, {"id": "3", "text": PLAIN}]}, 400, "no parent"),
        ({"posts": [{"id": "1", "text": PLAIN, "stance": "cross"}]}, 400, "stance"),
        ({"posts": POSTS, "scheme": "shouting"}, 400, "deny"),
        ({"posts": POSTS, "model": "absent"}, 400, "no such model"),
        ({"url": "https://example.org/thread"}, 400, "not the URL of a post"),
        ({"posts": POSTS * MAX_POSTS}, 413, "limit"),
    ],
)
def test_bad_input_is_refused_and_not_queued(server, jobs, body, status, reason):
    before = count(server.home / "fallax.db", "jobs")
    response = jobs.post(**body)
    assert response.status_code == status and reason in response.json()["detail"]
    assert count(server.home / "fallax.db", "jobs") == before is not None


@pytest.mark.parametrize("job_id", [UNKNOWN, "1", "%00"])
def test_an_unknown_job_is_not_found(jobs, job_id):
    assert jobs.get(job_id).status_code == jobs.delete(job_id).status_code == 404


def test_only_the_key_that_submitted_a_job_can_see_or_delete_it(server, jobs, finished):
    owner, admin = Jobs(server, server.create_key()), Jobs(server, server.create_key("admin"))
    job_id = owner.submit(posts=POSTS)
    owner.result(job_id)
    for stranger, hidden in [(admin, job_id), (jobs, job_id), (owner, finished)]:
        for part in ("", "/picture", "/report"):
            assert stranger.get(hidden, part).status_code == 404
        assert stranger.delete(hidden).status_code == 404
    assert owner.delete(job_id).status_code == 204


def test_a_server_with_keys_takes_no_job_without_one(keyed_server):
    stranger = Jobs(keyed_server)
    assert stranger.post(posts=POSTS).status_code == stranger.get(UNKNOWN).status_code == 401


def test_an_extension_may_delete_a_job(server, finished):
    asking = {"Origin": "moz-extension://fallax", "Access-Control-Request-Method": "DELETE"}
    response = server.request("OPTIONS", f"/v1/jobs/{finished}", headers=asking)
    assert "DELETE" in response.headers["access-control-allow-methods"]


def test_a_job_expires_and_leaves_nothing_in_any_file(tmp_path):
    secret = "The marmalade is under the stairs."
    with running_server(tmp_path) as server:
        job_id = Jobs(server).submit(posts=[{"id": "1", "text": secret}])
        assert Jobs(server).result(job_id)["posts"][0]["text"] == secret
    assert files_holding(secret, tmp_path) == [tmp_path / "fallax.db"]
    assert server.log.read_text() == ""
    # A second server, since on the first the job could have expired before it was read.
    with running_server(tmp_path, "--no-worker", FALLAX_JOB_KEEP_SECONDS="1") as server:
        wait_for(lambda: Jobs(server).get(job_id).status_code == 404)
        wait_for(lambda: count(tmp_path / "broker.db", "messages") == 0)
    assert files_holding(secret, tmp_path) == []
    assert server.log.read_text() == ""


def test_with_no_worker_jobs_wait_and_are_bounded(tmp_path):
    with running_server(tmp_path, "--no-worker", FALLAX_JOB_LIMIT_PER_KEY="2") as server:
        jobs = Jobs(server)
        first, second = jobs.submit(posts=POSTS), jobs.submit(posts=POSTS)
        refused = jobs.post(posts=POSTS)
        assert refused.status_code == 429 and int(refused.headers["retry-after"]) > 0
        early = jobs.get(first, "/report")
        assert early.status_code == 409 and "queued" in early.json()["detail"]
        jobs.delete(second)
        jobs.delete(jobs.submit(posts=POSTS))
        wait_for(lambda: count(tmp_path / "broker.db", "messages") == 1)
        assert jobs.get(first).json()["status"] == "queued"
