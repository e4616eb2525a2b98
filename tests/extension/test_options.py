import pytest
from loopback import free_port, serving
from playwright.sync_api import expect
from samples import FALLACY, PLAIN

from extension.browser import marks
from extension.servers import mark_the_last_words


@pytest.fixture
def options(browser):
    page = browser.open(browser.url("options.html"))
    page.wait_for_selector("#status[data-state=connected]")
    return page


def connect(options, address, key=""):
    options.get_by_label("Server address").fill(address)
    options.get_by_label("API key").fill(key)
    options.get_by_role("button", name="Test connection").click()


def toggle(browser, box):
    """Waits for the list to be drawn anew, since that would swallow a click."""
    drawn = box.element_handle()
    drawn.click()
    browser.until(lambda: not drawn.evaluate("box => box.isConnected"))


def wait_for_status(options, text):
    expect(options.get_by_role("status")).to_contain_text(text)


def test_the_first_run_page_says_how_to_start_and_names_the_server(browser):
    page = browser.open(browser.url("welcome.html"))
    wait_for_status(page, "Connected")
    assert "fallax serve" in page.inner_text("main")
    assert "its visible text, to 127.0.0.1:8377 and nowhere else" in page.inner_text("main")


def test_testing_the_connection_tells_mistakes_apart(options, site, keyed_server):
    port = keyed_server.url.rsplit(":", 1)[1]
    key = keyed_server.create_key()
    for address, typed_key, expected in [
        ("ftp://localhost", "", "not an http or https address"),
        (f"127.0.0.1:{free_port()}", "", "No server answers"),
        (f"127.0.0.1:{site.port}", "", "it is not Fallax"),
        (f"http://fallax.test:{port}", "", "permission to reach fallax.test"),
        (keyed_server.url, "", "needs an API key"),
        (keyed_server.url, "wrong", "does not accept this API key"),
        (keyed_server.url, "“wrong”", "does not accept this API key"),
        (f" localhost:{port}// ", f"{key} ", f"Connected to Fallax at localhost:{port}."),
    ]:
        connect(options, address, typed_key)
        wait_for_status(options, expected)
    assert options.inner_text("#server-name") == f"localhost:{port}"


def test_a_keyed_server_is_used_for_scans(browser, options, keyed_server, scanned, relay):
    connect(options, keyed_server.url, keyed_server.create_key())
    wait_for_status(options, f"Connected to Fallax at {keyed_server.url.removeprefix('http://')}")
    assert marks(scanned(f"<p>{FALLACY}</p>")) == [FALLACY]
    assert relay.analyses == []


def test_another_service_is_sent_neither_text_nor_key(browser, visit, relay):
    seen = []

    def redirect(request):
        seen.append((request.path, request.headers["authorization"]))
        return 307, {"location": f"http://127.0.0.1:{relay.port}{request.path}"}, b""

    with serving(redirect) as port:
        browser.configure(server=f"http://127.0.0.1:{port}", apiKey="secret")
        panel = browser.settled_panel(visit(f"<p>{FALLACY}</p>"))
        expect(panel.locator("#note")).to_contain_text("it is not Fallax")
    assert (set(seen), relay.exchanges) == ({("/health", None)}, [])


def test_a_failed_scan_says_why_and_resumes_once_mended(browser, visit):
    browser.configure(server=f"http://127.0.0.1:{free_port()}")
    page = visit(f"<p>{FALLACY}</p>")
    expect(browser.open_panel(page).locator("#note")).to_contain_text("No server answers")
    browser.wait_for_badge(page, "!")
    browser.control.evaluate("chrome.storage.local.remove('server')")
    browser.until(lambda: marks(page) == [FALLACY])


def test_the_servers_refusal_is_passed_on(browser, visit):
    browser.configure(model="retired")
    panel = browser.settled_panel(visit(f"<p>{FALLACY}</p>"))
    expect(panel.locator("#note")).to_contain_text("no such model")


def test_a_scan_waits_as_long_as_a_busy_server_asks(scanned, relay):
    times = relay.refuse("/v1/analyze", retry_after=1, count=1)
    assert marks(scanned(f"<p>{FALLACY}</p>")) == [FALLACY]
    assert times[1] - times[0] >= 1


def test_the_chosen_model_is_used_and_its_details_are_shown(
    browser, options, scanned, open_card, relay
):
    def describe(text, findings):
        mark_the_last_words(text, findings)
        findings[0]["details"] = {"speaker": "<b>ADAMS</b>", "component": "premise"}

    relay.edit = describe
    options.get_by_label("Model").select_option("debate")
    browser.until(lambda: browser.stored("model") == "debate")
    page = scanned(f"<p>{PLAIN}</p>")
    _, description = open_card(page, relay.findings[0]["quote"]).wait_for_card()
    assert relay.analyses[0].sent["model"] == "debate"
    assert "speaker <b>adams</b> component premise" in description.lower()


def test_changes_reach_open_tabs(browser, scanned, options, relay):
    page = scanned(f"<p>{FALLACY}</p>")
    [finding] = relay.findings
    options.bring_to_front()
    toggle(browser, options.get_by_label(finding["name"]))
    browser.until(lambda: marks(page) == [])
    toggle(browser, options.get_by_label(finding["name"]))
    browser.until(lambda: marks(page) == [FALLACY])
    assert len(relay.analyses) == 1

    options.get_by_label("Eager").check()
    browser.until(lambda: relay.analyses[-1].sent["sensitivity"] == "eager")
    browser.until(lambda: marks(page) == [FALLACY])

    options.get_by_label("Site", exact=True).fill("https://News.test/story")
    options.get_by_label("When to scan it").select_option("never")
    options.get_by_role("button", name="Add site").click()
    browser.until(lambda: marks(page) == [])
    options.get_by_role("button", name="Remove news.test").click()
    expect(options.locator("#sites li")).to_have_count(0)


def test_dismissed_findings_are_kept_without_their_text(browser, scanned, options, open_card):
    page = scanned(f"<p>{FALLACY}</p>")
    open_card(page).click("Dismiss")
    restore = options.get_by_role("button", name="Restore 1 dismissed finding")
    options.bring_to_front()
    restore.wait_for()
    assert "library" not in str(browser.control.evaluate("chrome.storage.local.get()"))
    restore.click()
    restore.wait_for(state="hidden")
    page.reload()
    browser.scan(page)
    assert marks(page) == [FALLACY]
