"""Analysing a thread. The browser makes up each site's page, and the server's sites are local."""

import pytest
from loopback import free_port
from samples import FALLACY, PLAIN
from thread_platforms import CONVERSATION

from extension import x_page as x
from extension.browser import press_closing_button
from extension.overlay import Overlay
from fallax.thread_schema import CAVEAT

REPLIES = [row for n in range(110, 120) for row in (x.post(n, f"Reply {n}."), x.DIVIDER)]
SUGGESTIONS = [x.DISCOVER_MORE, *(x.post(n, "Something else.") for n in range(200, 212))]


@pytest.fixture(autouse=True)
def sites(platform_server, relay, monkeypatch):
    sites, server = platform_server
    sites.reset()
    monkeypatch.setattr(relay.client, "base_url", server.url)
    return sites


@pytest.fixture
def open_at(browser):
    def open_at(url, html=f"<p>{PLAIN}</p>"):
        page = browser.context.new_page()
        page.route("**", lambda route: route.fulfill(content_type="text/html", body=html))
        page.goto(url)
        return page

    return open_at


def ask(browser, page):
    browser.settled_panel(page).get_by_role("button", name="Analyse this thread").focus()
    press_closing_button(browser.own_page("panel.html"))


def analysis(browser):
    url = browser.url("thread.html")
    return browser.until(lambda: next((p for p in browser.context.pages if url in p.url), None))


def wait_for_heading(page, name):
    page.get_by_role("heading", name=name).wait_for()


def report_in(page):
    body = page.frame_locator("#report").locator("body")
    body.get_by_text(CAVEAT).first.wait_for()
    return body


def submissions(relay):
    return [exchange.sent for exchange in relay.exchanges if exchange.path == "/v1/threads"]


def test_an_x_thread_is_gathered_while_scrolling_and_sent_only_when_asked(browser, open_at, relay):
    rows = [
        x.post(90, "An earlier post."),
        x.post(x.CLAIM, "The bridge is shut <img alt=🚧> &lt;b&gt;", "writer", x.quoted("Old.")),
        x.post(101, FALLACY, "first", x.VIDEO),
        x.post(102, "Really?", "second"),
        "<button>Show replies</button>",
        x.DIVIDER,
        x.advert(300),
        x.post(103, "", "third", x.quoted("Not theirs.")),
        x.DIVIDER,
        *REPLIES,
        *SUGGESTIONS,
    ]
    page = open_at(x.URL, x.thread_page(rows))
    ask(browser, page)
    box = Overlay(browser, page)
    box.wait_for_text("3 posts gathered")
    page.keyboard.press("Space")
    page.wait_for_function("scrollY > 600")
    x.scroll_over(page, 0, len(rows))
    ask(browser, page)
    box.wait_for_text("14 posts gathered")
    assert box.find("StaticText", "handles to 127.0.0.1:8377.")
    assert submissions(relay) == []

    box.click("Analyse")

    report = report_in(analysis(browser))
    [sent] = submissions(relay)
    assert [tuple(p[key] for key in ("id", "parent", "author", "text")) for p in sent["posts"]] == [
        ("100", None, "writer", "The bridge is shut 🚧 <b>"),
        ("101", "100", "first", FALLACY),
        ("102", "101", "second", "Really?"),
        ("103", "100", "third", "[no text]"),
        *((str(n), "100", "reader", f"Reply {n}.") for n in range(110, 120)),
    ]
    assert (sent["partial"], sent["model"]) == (True, "general")
    assert "The bridge is shut 🚧 <b>" in report.inner_text()
    browser.until(lambda: not box.find("dialog", "Analyse this thread"))
    assert browser.control.evaluate("chrome.storage.session.get()") == {}


def test_rows_that_cannot_be_placed_wait_and_leaving_ends_the_gathering(browser, open_at):
    rows = [x.post(x.CLAIM, "A claim.", "writer"), *REPLIES, *SUGGESTIONS]
    page = open_at(x.URL, x.thread_page(rows))
    x.scroll_over(page, 9, 10)
    ask(browser, page)
    box = Overlay(browser, page)
    box.wait_for_text("Scroll to the post that you opened")

    x.scroll_over(page, 0, 1)
    x.scroll_over(page, len(rows) - 7, len(rows))
    box.wait_for_text("Scroll back over them")
    box.wait_for_text("4 posts gathered")
    x.scroll_over(page, 3, 7)
    box.wait_for_text("9 posts gathered")

    page.evaluate("history.pushState(null, '', '/home')")
    x.scroll_over(page, 9, len(rows))
    box.wait_for_text("You have left the thread")
    assert box.find("heading", "9 posts gathered")
    box.click("Cancel")
    browser.until(lambda: not box.find("dialog", "Analyse this thread"))


def test_a_threads_address_is_sent_and_its_report_lasts_until_deleted(
    browser, open_at, relay, sites
):
    ask(browser, open_at(f"{sites.bluesky_url()}/liked-by?ref=private"))
    page = analysis(browser)
    report_in(page)
    page.reload()
    report = report_in(page)
    assert [sent["url"] for sent in submissions(relay)] == [sites.bluesky_url()]
    assert CONVERSATION[1].text in report.inner_text()
    assert report.evaluate("body => [origin, getComputedStyle(body).margin !== '8px']") == [
        "null",
        True,
    ]
    report.locator("article [href='#post-1']").click()
    report.locator("#post-1:target").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the report").click()
    assert CAVEAT in download.value.path().read_text()

    address = page.url
    page.get_by_role("button", name="Delete from the server").click()
    wait_for_heading(page, "Deleted")
    assert relay.client.get(f"/v1/jobs/{address.partition('job=')[2]}").status_code == 404
    page.goto(address)
    wait_for_heading(page, "This analysis has expired")


def test_the_menu_entry_scans_nothing_and_a_failed_job_can_be_tried_again(
    browser, open_at, relay, sites
):
    sites.conversation = []
    url = sites.hacker_news_url()
    browser.choose_from_menu(open_at(url), menuItemId="analyse-thread", pageUrl=f"{url}#3")
    page = analysis(browser)
    wait_for_heading(page, "The thread could not be analysed")
    assert "Hacker News" in page.inner_text("#note")

    sites.reset()
    page.get_by_role("button", name="Try again").click()
    report_in(page)
    assert [sent["url"] for sent in submissions(relay)] == [url, url]
    assert relay.analyses == []


def test_a_thread_outlasts_a_server_that_is_down_or_busy(browser, open_at, relay, sites):
    browser.configure(server=f"http://127.0.0.1:{free_port()}")
    ask(browser, open_at(sites.bluesky_url()))
    page = analysis(browser)
    page.get_by_text("No server answers").wait_for()

    relay.refuse("/v1/threads", retry_after=600)
    browser.control.evaluate("chrome.storage.local.remove('server')")
    page.reload()
    page.get_by_text("Try again in 600 seconds.").wait_for()

    times = relay.refuse("/v1/threads", retry_after=2)
    page.get_by_role("button", name="Try again").click()
    page.get_by_text("Trying again in 2 seconds.").wait_for()
    relay.admit()
    report_in(page)
    assert times[1] - times[0] >= 2


def test_a_job_is_followed_through_the_queue(browser, relay):
    job = {"status": "queued"}
    relay.intercept = lambda request: "/jobs/" in request.path and (200, {}, job)
    page = browser.open(browser.url("thread.html?job=1"))
    wait_for_heading(page, "Waiting for its turn")
    job["status"] = "running"
    wait_for_heading(page, "Reading the thread")
    assert page.get_by_role("progressbar").is_visible()


def test_it_is_not_offered_away_from_threads_or_on_a_site_that_is_off(browser, open_at, relay):
    browser.configure(sites={"bsky.app": "never"})
    thread = "https://bsky.app/profile/writer.example/post/k1"
    for url in ("https://x.com/home", "https://news.test/writer/status/100", thread):
        page = open_at(url)
        panel = browser.settled_panel(page)
        assert panel.locator("#thread").is_hidden()
        panel.close()
    browser.choose_from_menu(page, menuItemId="analyse-thread", pageUrl=thread)
    browser.wait_for_badge(page, "!")
    assert submissions(relay) == []
