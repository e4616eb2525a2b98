"""`fallax thread`."""

import json
import os
import pty
import subprocess
from contextlib import suppress

import msgspec
import pytest
from click.testing import CliRunner
from samples import FALLACY, GERMAN, PLAIN
from support import FALLAX
from thread_platforms import CONVERSATION, running_platforms

from fallax.cli import main
from fallax.thread_schema import CAVEAT, ThreadResult

POSTS = [
    {"id": 1, "text": PLAIN, "author": "ann"},
    {"id": 2, "parent": 1, "text": FALLACY, "author": "bo\x1b[2J", "stance": "deny"},
    {"id": 3, "parent": 1, "text": "Yes, I was there.\x1b]0;x\x07", "stance": "support"},
    {"id": 4, "parent": 2, "text": "[deleted]"},
    {"id": 5, "parent": 4, "text": GERMAN, "author": "cy", "stance": "comment"},
]


@pytest.fixture(autouse=True)
def platforms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "thread.json").write_text(json.dumps({"posts": POSTS, "partial": True}))
    with running_platforms() as running:
        for name, value in (running.environment | {"FALLAX_HOME": str(tmp_path / "home")}).items():
            monkeypatch.setenv(name, value)
        yield running


def thread(*arguments, stdin=None):
    return CliRunner().invoke(main, ["thread", *arguments], input=stdin, color=False)


def test_the_account_shows_the_tree_and_who_contests_the_claim():
    done = thread("thread.json", "--scheme", "deny")
    assert (done.exit_code, done.stderr) == (0, "")
    lines = done.stdout.splitlines()
    assert [line for line in lines if line.lstrip().startswith("#")] == [
        "#0 ann: claims, defeated",
        "  #1 bo[2J: denies, stands",
        "    #2 (id 4): comments, stands, deleted or missing",
        "      #3 cy: comments, stands, not in English",
        "  #4 (id 3): supports, stands",
    ]
    assert "  ! Possible slippery slope (" in done.stdout
    assert lines[-4:] == [
        "Contested by: #1 bo[2J.",
        "Possible fallacies in: #1 bo[2J.",
        "Note: Only part of the thread could be read.",
        CAVEAT,
    ]
    assert all(line.isprintable() for line in lines)


def test_json_and_a_report_from_standard_input(tmp_path):
    options = ["--json", "--html", "report.html", "--scheme", "rebut,deny", "--encoding", "utf-16"]
    done = thread("-", *options, stdin=json.dumps(POSTS).encode("utf-16"))
    result = msgspec.json.decode(done.stdout, type=ThreadResult)
    assert [post.standing for post in result.posts[:3]] == ["stands", "defeated", "stands"]
    assert (result.contested_by, result.scheme, result.partial) == (["2"], "deny,rebut", False)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<svg" in report and PLAIN in report


def test_a_url(platforms):
    result = json.loads(thread(platforms.bluesky_url(), "--json").stdout)
    assert {post["text"] for post in result["posts"]} == {entry.text for entry in CONVERSATION}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scheme", "shout"], "any of these rules"),
        (["--model", "nothing"], "nothing"),
        (["--thread-model", "general"], "thread"),
        (["--html", "nowhere/report.html"], "no such folder"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_paid_for(platforms, options, message):
    done = thread(platforms.x_url(), *options)
    assert done.exit_code and message in done.stderr.partition("Error: ")[2]
    assert platforms.requests == []


def test_a_missing_file_and_a_report_over_the_thread():
    assert thread("absent.json").stderr == "Error: absent.json: No such file or directory.\n"
    assert "left as it is" in thread("thread.json", "--html", "./thread.json").stderr


def test_a_long_chain_shows_progress_on_a_terminal_and_stays_narrow(tmp_path):
    posts = [{"id": n, "parent": n - 1 or None, "text": "Quite so."} for n in range(1, 61)]
    (tmp_path / "chain.json").write_text(json.dumps(posts))
    screen, terminal = pty.openpty()
    command = [FALLAX, "thread", "chain.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True) as process:
        os.close(terminal)
        shown = b""
        # Read as it comes, since a terminal that is full holds the command up.
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):
            while chunk := reader.read(4096):
                shown += chunk
        printed = process.stdout.read()
    assert process.returncode == 0 and b"Reading" in shown and b"100%" in shown
    assert f"\n{' ' * 12}#59 (id 60): " in printed and "answers #58" in printed
