"""SIGKILL in the middle of a write loses nothing that the server had acknowledged."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import httpx
import pytest
from admin import command
from jobs_client import Jobs
from released import OLD_TINY, newest_database, restore
from support import running_server, wait_for

_ACKNOWLEDGED = 5
_MOST_WRITES = 400


def call(client, method, path, body=None):
    answer = client.request(method, path, json=body).raise_for_status()
    return answer.content and answer.json()


def kill_while_writing(server, writes):
    """Return how many of `writes` were acknowledged. The next was under way."""
    done, process = [], server.process
    journal = server.home / "fallax.db-journal"

    def write_until_cut_off():
        with suppress(httpx.TransportError):
            for write in writes:
                done.append(write())

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write_until_cut_off)
        wait_for(lambda: len(done) >= _ACKNOWLEDGED or writer.done())
        while not writer.done() and process.returncode is None:
            if journal.exists():
                process.send_signal(signal.SIGSTOP)
                # This returns once every thread has stopped, and not only the first.
                os.waitpid(process.pid, os.WUNTRACED)
                if journal.exists():
                    process.kill()
                    process.wait()
                else:
                    process.send_signal(signal.SIGCONT)
        writer.result()
    assert process.returncode == -signal.SIGKILL and journal.exists()
    return len(done)


@pytest.fixture
def key(tmp_path):
    return restore(newest_database(), tmp_path)["key"]


def serving(home):
    """With no expiry and no rate limit to write of their own accord."""
    names = ("JOB_KEEP_SECONDS", "RATE_REQUESTS_PER_MINUTE", "RATE_REPORTS_PER_HOUR")
    return running_server(home, "--no-worker", **{f"FALLAX_{name}": str(10**9) for name in names})


def texts(count):
    return [f"Passage number {number} is in question." for number in range(count)]


def test_reports_survive(tmp_path, key):
    with serving(tmp_path) as server:
        report = partial(call, Jobs(server, key), "POST", "reports")
        bodies = ({"quote": text, "fallacy": "leap"} for text in texts(_MOST_WRITES))
        count = kill_while_writing(server, (partial(report, body) for body in bodies))
    with serving(tmp_path) as server:
        kept = [report["quote"] for report in call(Jobs(server, key), "GET", "admin/reports")]
    assert kept[1:] == texts(count)


def test_case_edits_survive_and_none_is_half_done(tmp_path, key):
    # An edit deletes the case with that text and adds another, so half of one would lose the case.
    edits = [
        {"text": "Passage one.", "label": "leap", "goal": goal} for goal in texts(_MOST_WRITES)
    ]
    with serving(tmp_path) as server:
        edit = partial(call, client := Jobs(server, key), "POST", "admin/cases")
        call(client, "DELETE", "admin/cases/1")
        count = kill_while_writing(server, (partial(edit, case) for case in edits))
    with serving(tmp_path) as server:
        [case] = call(client := Jobs(server, key), "GET", "admin/cases")
        [result] = call(client, "POST", "analyze", {"texts": ["Passage one."]})["results"]
    assert case["goal"] == edits[count - 1]["goal"]
    assert [finding["fallacy"] for finding in result["findings"]] == ["leap"]


def test_activations_survive(tmp_path, key):
    command(tmp_path, "models", "install", OLD_TINY, "--name", "general", "--force")
    with serving(tmp_path) as server:
        listed = call(client := Jobs(server, key), "GET", "admin/models")
        active, other = (m["version"] for m in listed if m["name"] == "general" and m["installed"])
        versions = [other, active] * (_MOST_WRITES // 2)
        activate = partial(call, client, "POST", "admin/models/general/activate")
        bodies = ({"version": version, "force": True} for version in versions)
        count = kill_while_writing(server, (partial(activate, body) for body in bodies))
    with serving(tmp_path) as server:
        served = call(client := Jobs(server, key), "POST", "analyze", {"texts": ["Hello."]})
        assert served["model"]["version"] == versions[count - 1]
        earlier = [call(client, "POST", "admin/models/general/rollback") for _ in range(count)]
    assert [model["version"] for model in earlier] == [active, *versions][:count][::-1]
