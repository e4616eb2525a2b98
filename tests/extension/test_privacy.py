"""Nothing is read before the reader asks, and nothing but text is sent."""

import json
import zipfile

import pytest
from playwright.sync_api import expect
from samples import FALLACY, PLAIN

from extension.browser import DIST, marks, point_in_mark
from extension.overlay import Overlay


def content_scripts_in(browser, page):
    cdp = browser.context.new_cdp_session(page)
    urls = []
    cdp.on("Debugger.scriptParsed", lambda script: urls.append(script["url"]))
    cdp.send("Debugger.enable")
    cdp.detach()
    return [url for url in urls if url.startswith(browser.url(""))]


@pytest.mark.parametrize("name", ["chrome", "firefox"])
def test_the_store_package_asks_for_no_site_at_install(name):
    with zipfile.ZipFile(DIST / f"fallax-{name}.zip") as package:
        manifest = json.loads(package.read("manifest.json"))
    assert manifest == json.loads((DIST / name / "manifest.json").read_text())
    assert manifest["permissions"] == ["activeTab", "contextMenus", "scripting", "storage"]
    assert manifest["host_permissions"] == ["*://127.0.0.1/*", "*://localhost/*"]
    assert not {"content_scripts", "web_accessible_resources"} & manifest.keys()
    assert "upgrade" not in manifest["content_security_policy"]["extension_pages"]


def test_firefox_is_told_that_a_threads_address_may_be_sent():
    gecko = json.loads((DIST / "firefox/manifest.json").read_text())["browser_specific_settings"]
    declared = gecko["gecko"]["data_collection_permissions"]
    assert declared == {"required": ["websiteContent", "browsingActivity"]}


def test_no_script_runs_in_a_tab_until_the_reader_asks(browser, visit, scanned, relay):
    unused = visit(f"<p>{PLAIN}</p>", host="localhost")
    used = scanned(f"<p>{FALLACY}</p>", host="localhost")
    browser.configure(sensitivity="balanced")
    assert content_scripts_in(browser, used)
    assert not content_scripts_in(browser, unused)
    used.reload()
    assert not content_scripts_in(browser, used)
    assert relay.texts == [FALLACY]


def test_requests_come_from_the_background_without_the_address(browser, visit, relay):
    page = visit(f"<p>{FALLACY}</p>")
    browser.context.add_cookies([{"name": "session", "value": "1", "url": "http://127.0.0.1"}])
    from_page = []
    page.on("request", lambda request: from_page.append(request.url))
    browser.scan(page)
    [exchange] = relay.analyses
    assert from_page == []
    assert exchange.headers["origin"] + "/" == browser.url("")
    assert not {"cookie", "referer"} & exchange.headers.keys()
    assert exchange.sent == {
        "texts": [FALLACY],
        "contexts": [None],
        "sensitivity": "balanced",
        "model": "general",
    }


def test_a_page_can_neither_read_the_key_nor_drive_the_card(browser, scanned, server, open_card):
    browser.configure(apiKey=server.create_key())
    page = scanned(f"<p>{FALLACY}</p>")
    assert page.evaluate("[typeof chrome.runtime, typeof window[Symbol.for('fallax')]]") == [
        "undefined",
        "undefined",
    ]
    read_storage = """chrome.scripting.executeScript({target: {tabId: tab.id},
        func: () => chrome.storage.local.get().then(() => "read", () => "refused")})"""
    assert browser.on_tab(page, read_storage)[0]["result"] == "refused"

    page.evaluate(
        """([clientX, clientY]) => document.querySelector("p")
            .dispatchEvent(new MouseEvent("click", {clientX, clientY, bubbles: true}))""",
        point_in_mark(page, FALLACY),
    )
    assert not Overlay(browser, page).card()
    open_card(page)
    assert page.evaluate("document.body.nextElementSibling.shadowRoot") is None


def test_always_on_scans_each_visit_to_that_site_alone(browser, visit, relay):
    page = visit(f"<p>{FALLACY}</p>", host="localhost")
    panel = browser.settled_panel(page)
    panel.get_by_label("Always on this site").click()
    browser.until(browser.always_on_scripts)
    panel.close()
    other = visit(f"<p>{PLAIN}</p>", host="127.0.0.1")
    page.reload()
    browser.until(lambda: marks(page) == [FALLACY] and browser.badge(page) == "1")
    assert not content_scripts_in(browser, other)

    always = browser.settled_panel(page).get_by_label("Always on this site")
    expect(always).to_be_checked()
    always.click()
    browser.until(lambda: not browser.always_on_scripts())


def test_a_site_that_is_off_stays_off_after_a_restart(launch, tmp_path, site, relay):
    url = site.add(f"<p>{FALLACY}</p>")
    with launch(tmp_path) as browser:
        browser.own_page("welcome.html").close()
        page = browser.open(url)
        browser.settled_panel(page).get_by_label("Never on this site").click()
        browser.until(lambda: marks(page) == [])
    relay.reset()
    with launch(tmp_path) as browser:
        browser.own_page("welcome.html").close()
        page = browser.open(url)
        assert "off on this site" in browser.settled_panel(page).inner_text("#note")
        assert not content_scripts_in(browser, page)
    assert relay.analyses == []


def test_a_protected_page_gets_a_plain_message(browser):
    panel = browser.settled_panel(browser.open("chrome://version/"))
    assert "does not let Fallax read this page" in panel.inner_text("#note")
