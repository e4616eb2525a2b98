"""/fallacy with a link. The bot can reach only the relay, so it is the server that fetches."""

import httpx
import pytest
from aiohttp import web
from samples import FALLACY
from thread_platforms import CONVERSATION, Entry

from bot.discord_stand_in import Discord
from bot.findings import finding
from bot.slack_stand_in import Slack
from bot.stand_in import running_bot
from fallax.thread_schema import CAVEAT

JOB = "00000000-0000-4000-8000-000000000000"


@pytest.fixture(autouse=True)
def sites(platform_server, relay, monkeypatch):
    sites, server = platform_server
    sites.reset()
    monkeypatch.setattr(relay, "target", server.url)
    return sites


def answer_to(person, link, **options):
    """The answer, and on Discord the message with the report."""
    assert person.check(link, **options).text.startswith("Reading the thread.")
    first = person.next_message()
    return (person.next_message(), first) if first.files else (first, None)


def script_job(relay, *polls):
    """Each poll is a job's fields or a status. The last is repeated."""
    waiting = list(polls)

    def script(request):
        if request.method == "POST":
            return web.json_response({"id": JOB}, status=202)
        if request.method == "DELETE" or request.path.endswith("/report"):
            return web.Response(text="<html>")
        poll = waiting.pop(0) if waiting[1:] else waiting[0]
        if isinstance(poll, int):
            return web.Response(status=poll)
        return web.json_response({"id": JOB, **poll})

    relay.script = script


def done(text="A claim.", author="writer", replies=1, findings=(), **fields):
    """A job in which every reply denies the claim."""
    blank = {"stance_given": False, "standing": "stands", "credulous": [], "sceptical": []}
    posts = [
        {"id": str(n), "parent": "0" if n else None, "text": text, "author": f"{author}{n}"}
        | {"stance": "deny", "strength": 1, "findings": findings if n else [], **blank}
        for n in range(replies + 1)
    ]
    result = {
        "summary": "A summary.",
        "caveat": CAVEAT,
        "veracity": {"label": "unverified", "probability_true": 0.5},
        "contested_by": [post["id"] for post in posts[1:]],
        "posts": posts,
        "scheme": "deny",
        "partial": False,
        **{name: [] for name in ("attacks", "notes", "models")},
    }
    return {"status": "done", "result": result | fields}


def test_a_thread_is_summed_up_in_private_and_then_deleted(kind, bot, person, relay, sites):
    sites.conversation, log = [*CONVERSATION, Entry(5, 1, FALLACY)], bot.log

    answer, report = answer_to(person, sites.bluesky_url(), sensitivity="eager")

    lines = answer.text.splitlines()
    assert answer.private
    assert lines[:3] == [
        "A thread of 5 posts.",
        "The claim, by user1:",
        f"“{CONVERSATION[0].text}”",
    ]
    assert lines[4].startswith("Contested by: ")
    assert f"“{FALLACY}”\nIn a post by user5.\nAsk: " in answer.text
    assert answer.text.count(CAVEAT) == 1
    assert relay.bodies[0]["sensitivity"] == "eager"
    if kind is Discord:
        assert report.private
        assert FALLACY in report.files["thread.html"].decode()
    method, job = relay.calls[-1]
    assert (method, httpx.get(relay.target + job).status_code) == ("DELETE", 404)
    assert bot.logged_since(log) == []

    public = person.press(answer, "Share in channel")
    assert (public.private, public.text) == (False, f"{answer.text}\nShared by reader_one.")


@pytest.mark.parametrize(
    ("kind", "typed"),
    [
        (Slack, "<https://news.ycombinator.com/item?id=1&amp;p=2>"),
        (Slack, "<http://bsky.app/profile/writer.example/post/k1|A post on Bluesky>"),
        (Discord, " <https://news.ycombinator.com/item?id=1> "),
        (Discord, "[A story](<https://news.ycombinator.com/item?id=1>)"),
        (Discord, "bsky.app/profile/writer.example/post/k1"),
    ],
)
def test_a_link_is_read_as_its_platform_writes_it(kind, person, typed):
    answer, _ = answer_to(person, typed, **({"encoded": True} if kind is Slack else {}))
    assert answer.text.startswith("A thread of 4 posts.")


@pytest.mark.parametrize("kind", [Slack])
def test_a_message_that_is_a_link_with_a_shortened_label_is_a_thread(person, sites):
    message = f"<{sites.bluesky_url()}|bsky.app/profile/…/post/k1>"
    assert person.check_message(message, encoded=True).text.startswith("Reading the thread.")
    assert person.next_message().text.startswith("A thread of 4 posts.")


def test_a_link_that_is_no_thread_or_a_deleted_one_is_explained(person, sites):
    refusal = person.check_message("https://example.com/news/story")
    assert refusal.text.startswith("That link was not read. ")
    assert "X, Bluesky or Hacker News" in refusal.text
    assert refusal.text.endswith("paste its text after /fallacy.")
    assert sites.requests == []

    failure, _ = answer_to(person, sites.hacker_news_url(99))
    assert failure.text.startswith("That thread was not read. Hacker News")


def test_a_link_within_a_text_is_only_text(person, sites):
    assert FALLACY in person.check(f"{sites.bluesky_url()}\n\n{FALLACY}").text
    assert sites.requests == []


def test_the_wait_outlasts_a_restart_of_the_server(person, relay, sites):
    script_job(relay, 502, done(replies=2, notes=["Only part of the thread could be read."]))
    answer, _ = answer_to(person, sites.x_url())
    assert answer.text.splitlines()[3:7] == [
        "A summary.",
        "Contested by: writer1, writer2 (2 replies)",
        "No fallacies found.",
        "Only part of the thread could be read.",
    ]


def test_a_job_that_has_gone_is_explained(person, relay, sites):
    script_job(relay, 404)
    assert "no longer has that thread" in answer_to(person, sites.x_url())[0].text


@pytest.mark.parametrize("kind", [Slack])
def test_a_job_that_takes_too_long_is_given_up(platform, relay, sites, tmp_path):
    with running_bot(platform, relay.url, tmp_path, "--thread-timeout", "1") as bot:
        script_job(relay, {"status": "queued"})
        assert "not ready in time" in answer_to(platform.person(), sites.x_url())[0].text
        assert relay.calls[-1] == ("DELETE", f"/v1/jobs/{JOB}")
        assert "Check that it has a worker" in bot.log[-1]


@pytest.mark.parametrize("kind", [Discord])
def test_the_answer_comes_even_if_the_report_is_too_large(person, relay, sites):
    script_job(relay, done())
    person.attachment_limit = 1
    answer, report = answer_to(person, sites.x_url())
    assert report is None
    assert "The full report could not be attached." in answer.text


@pytest.mark.parametrize("filler", ["word ", "*_<@1>", "🙂"])
def test_a_long_thread_fits_stays_text_and_is_paged_surest_first(person, relay, sites, filler):
    long = filler * 400
    fields = dict.fromkeys(("quote", "name", "question"), long) | {"details": {"speaker": long}}
    findings = [finding(confidence=n / 10, cases=[], **fields) for n in (6, 9)]
    script_job(relay, done(long, long, 5, findings, summary=long, notes=[long]))

    answer, _ = answer_to(person, sites.x_url())
    second = person.press(answer, "Next")

    assert answer.alive == []
    assert "Found 10 possible fallacies. Showing 4 to 6, with 7 left out." in second.text
    assert [page.text.count("90% sure") for page in (answer, second)] == [3, 2]
    assert not person.press(second, "Share in channel").private
