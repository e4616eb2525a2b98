"""Threads from URLs, against stand-ins on loopback."""

import gzip
import threading
import time
from dataclasses import replace

import pytest
from thread_platforms import CONVERSATION, DID, TOKEN, Answer, Entry, running_platforms

from fallax.errors import FallaxError, InputError, SetupError
from fallax.settings import Settings
from fallax.threads.fetching import api, check_url, fetch_thread

SITES = ("x", "bluesky", "hacker_news")
MONTH = 30 * 24 * 3600


@pytest.fixture(autouse=True)
def platforms(monkeypatch):
    with running_platforms() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def waits(monkeypatch):
    """What this thread would have slept. Others, left by earlier tests, sleep as usual."""
    seconds, sleep, ours = [], time.sleep, threading.current_thread()
    monkeypatch.setattr(
        time,
        "sleep",
        lambda s: seconds.append(s) if threading.current_thread() is ours else sleep(s),
    )
    return seconds


def fetch(url, **settings):
    return fetch_thread(url, replace(Settings.load(), **settings))


def outline(thread):
    """Each post's author and text, with its parent's author."""
    pairs = zip(thread.posts, thread.parents, strict=True)
    return {(post.author, post.text, thread.posts[parent].author) for post, parent in pairs}


def expected(entries):
    return {(f"user{e.number}", e.text, f"user{e.parent or e.number}") for e in entries}


def chain(size):
    return [Entry(n, n - 1 or None, f"Post {n}.") for n in range(1, size + 1)]


def fan(size):
    return [Entry(n, 1 if n > 1 else None, f"Post {n}.") for n in range(1, size + 1)]


@pytest.mark.parametrize("site", SITES)
def test_every_platform_gives_the_same_thread(platforms, site):
    thread = fetch(getattr(platforms, f"{site}_url")())
    assert outline(thread) == expected(CONVERSATION)
    assert (thread.partial, thread.notes) == (False, [])
    sent = {request.authorization for request in platforms.requests}
    assert sent == {f"Bearer {TOKEN}" if site == "x" else None}


@pytest.mark.parametrize("site", ["x", "bluesky"])
def test_a_link_to_a_reply_reads_the_whole_conversation(platforms, site):
    thread = fetch(getattr(platforms, f"{site}_url")(3))
    assert (outline(thread), thread.partial) == (expected(CONVERSATION), False)


@pytest.mark.parametrize("site", ["x", "bluesky"])
def test_replies_outlive_a_deleted_first_post(platforms, site):
    platforms.conversation = [Entry(1, None, None), *CONVERSATION[1:3]]
    thread = fetch(getattr(platforms, f"{site}_url")(3))
    assert [post.author for post in thread.posts[:1]] == [None]
    assert {post.author for post in thread.posts[1:]} == {"user2", "user3"}
    assert thread.partial and "The thread's first post is missing." in thread.notes


def test_a_hacker_news_comment_is_the_claim_of_its_own_page(platforms):
    thread = fetch(platforms.hacker_news_url(2))
    assert ([post.id for post in thread.posts], thread.partial) == (["2", "3"], False)


@pytest.mark.parametrize("site", SITES)
def test_a_post_that_does_not_exist(platforms, site):
    with pytest.raises(InputError, match="has no such post"):
        fetch(getattr(platforms, f"{site}_url")(99))


def test_urls_as_people_copy_them(platforms):
    id = platforms.x_id(1)
    for url in [
        f"https://twitter.com/writer/status/{id}?s=20&t=a-b",
        f"http://mobile.twitter.com/writer/statuses/{id}/",
        f" https://www.X.com/i/web/status/{id}/photo/1\n",
        platforms.bluesky_url(author=DID) + "?ref_src=embed",
        "https://news.ycombinator.com/item?p=2&id=1#3",
    ]:
        assert outline(fetch(url)) == expected(CONVERSATION)


def test_no_other_url_causes_a_request(platforms):
    here = platforms.url.removeprefix("http://")
    for url in [
        f"{platforms.url}/api/v1/items/1",
        f"http://x.com@{here}/writer/status/1",
        f"http://{here}/https://x.com/writer/status/1",
        "https://x.com/writer",
        "https://x.com/writer/status/1/../2",
        "https://x.com/writer/status/١",
        "https://bsky.app/profile/writer.example/post/..",
        "https://news.ycombinator.com/item?id=1x",
        "",
    ]:
        for call in (check_url, fetch_thread):
            with pytest.raises(InputError, match="not the URL of a post"):
                call(url, Settings.load())
    check_url(platforms.x_url(), Settings.load())
    assert platforms.requests == []


def test_a_redirect_is_not_followed(platforms):
    platforms.answers[1] = Answer(302, headers={"Location": f"{platforms.url}/api/v1/items/1"})
    with pytest.raises(FallaxError, match="redirect"):
        fetch(platforms.hacker_news_url())
    assert len(platforms.requests) == 1


@pytest.mark.parametrize("token", [None, "two\nlines", "naïve"])
def test_x_needs_a_token(platforms, token):
    with pytest.raises(InputError, match="FALLAX_X_TOKEN"):
        check_url(platforms.x_url(), replace(Settings.load(), x_token=token))


def test_a_refused_token_is_not_repeated_in_the_message(platforms):
    with pytest.raises(SetupError, match="401: check FALLAX_X_TOKEN") as refusal:
        fetch(platforms.x_url(), x_token="expired-secret")
    assert "secret" not in str(refusal.value)


def test_x_is_read_page_by_page(platforms):
    platforms.conversation = chain(250)
    thread = fetch(platforms.x_url())
    assert (outline(thread), thread.partial) == (expected(chain(250)), False)
    assert platforms.posts_billed == 250


def test_the_cost_of_x_is_capped(platforms):
    platforms.conversation = fan(900)
    thread = fetch(platforms.x_url())
    assert len(thread.posts) == platforms.posts_billed == 501
    assert thread.partial and "X charges for each post" in thread.notes[-1]


def test_endless_empty_pages_end(platforms):
    platforms.answers = dict.fromkeys(range(2, 99), Answer(200, {"meta": {"next_token": "0"}}))
    assert fetch(platforms.x_url()).partial
    assert len(platforms.requests) == 21


def test_an_old_x_thread_comes_from_the_archive(platforms, waits):
    platforms.started -= MONTH
    platforms.conversation = fan(150)
    thread = fetch(platforms.x_url())
    assert (len(thread.posts), thread.partial, waits) == (150, False, [1])


def test_an_old_x_thread_without_the_archive_is_partial(platforms):
    platforms.started -= MONTH
    platforms.archive_allowed = False
    thread = fetch(platforms.x_url())
    assert thread.partial and "seven days" in thread.notes[-1]


def test_pages_already_paid_for_survive_a_failure(platforms):
    platforms.conversation = fan(250)
    platforms.answers[3] = Answer(429, headers={"Retry-After": "600"})
    thread = fetch(platforms.x_url())
    assert (len(thread.posts), thread.partial) == (101, True)
    assert "Retry in 10 min" in thread.notes[-1]


def test_deep_bluesky_branches_are_followed(platforms):
    platforms.conversation = chain(45)
    thread = fetch(platforms.bluesky_url())
    assert (outline(thread), thread.partial) == (expected(chain(45)), False)


def test_following_bluesky_branches_has_an_end(platforms):
    platforms.conversation = chain(1500)
    thread = fetch(platforms.bluesky_url())
    assert (len(platforms.requests), len(thread.posts), thread.partial) == (101, 1011, True)


def test_a_thread_over_the_limit_is_cut_short(platforms):
    platforms.conversation = fan(10_050)
    thread = fetch(platforms.bluesky_url())
    assert (len(thread.posts), thread.partial) == (10_000, True)
    assert "over the limit" in thread.notes[-1]


@pytest.mark.parametrize("header", ["Retry-After", "x-rate-limit-reset", "ratelimit-reset"])
def test_a_short_rate_limit_is_waited_out(platforms, waits, header):
    value = 25 if header == "Retry-After" else int(time.time()) + 25
    platforms.answers[1] = Answer(429, headers={header: str(value)})
    assert len(fetch(platforms.bluesky_url()).posts) == 4
    assert len(waits) == 1 and 1 < waits[0] <= 25


@pytest.mark.parametrize(
    ("answer", "message", "waited"),
    [
        (Answer(429, headers={"Retry-After": "900"}), "Retry in 15 min", []),
        (Answer(429, headers={"Retry-After": "20"}), "rate limit", [20]),
        (Answer(429, headers={"Retry-After": "soon"}), "rate limit", [1, 2]),
        (Answer(503), "answered 503", [1, 2]),
        (Answer(403), "answered 403", []),
        (Answer(200, b"<html>"), "valid JSON", []),
        (Answer(200, {"id": 1, "children": 2}), "unexpected shape", []),
        (Answer(200, b'{"children":[' * 50_000), "nested too deeply", []),
        (Answer(200, b"{", {"Content-Length": "9"}), "could not be reached", []),
    ],
)
def test_trouble_ends_in_a_clear_error(platforms, waits, answer, message, waited):
    platforms.answers = dict.fromkeys(range(9), answer)
    with pytest.raises(FallaxError, match=message):
        fetch(platforms.hacker_news_url())
    assert waits == waited


def test_an_oversized_answer_is_refused(platforms):
    body = gzip.compress(b" " * 51_000_000, 1)
    platforms.answers[1] = Answer(200, body, {"Content-Encoding": "gzip"})
    with pytest.raises(InputError, match="over 50 MB"):
        fetch(platforms.hacker_news_url())


def test_a_silent_site_is_given_up(platforms, monkeypatch):
    given_up = threading.Event()
    monkeypatch.setattr(api, "_SILENCE_SECONDS", 0.1)
    platforms.answers[1] = Answer(200, lambda _: given_up.wait())
    with pytest.raises(FallaxError, match="in time"):
        fetch(platforms.hacker_news_url())
    given_up.set()


def test_an_answer_that_drips_for_ever_is_given_up(platforms, monkeypatch):
    def drip(stream):
        while stream.write(b" "):
            time.sleep(0.05)

    monkeypatch.setattr(api, "_THREAD_SECONDS", 0.1)
    platforms.answers[1] = Answer(200, drip)
    with pytest.raises(FallaxError, match="too long"):
        fetch(platforms.hacker_news_url())
