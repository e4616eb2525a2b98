"""Dismissing, muting and reporting a finding."""

import pytest
from samples import FALLACY, PLAIN, POPULARITY

from extension.browser import marks


@pytest.mark.parametrize("choice", ["Dismiss", "Mute this type"])
def test_a_late_reply_does_not_undo_a_choice(browser, scanned, relay, open_card, choice):
    page = scanned(f"<p>{FALLACY}</p>")
    relay.flowing.clear()
    late = f"<p>{FALLACY} {PLAIN}</p><p>{POPULARITY}</p>"
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", late)
    browser.until(lambda: len(relay.analyses) == 2)
    open_card(page).click(choice)
    browser.until(lambda: marks(page) == [])
    relay.flowing.set()
    assert browser.until(lambda: marks(page)) == [POPULARITY]

    browser.until(lambda: browser.stored("dismissed") or browser.stored("muted"))
    page.goto(page.url)
    browser.scan(page)
    assert marks(page) == []


@pytest.mark.parametrize(
    ("choice", "notice"), [("Dismiss", "dismissed."), ("Mute this type", "muted on every site.")]
)
def test_a_choice_can_be_undone(browser, scanned, open_card, choice, notice):
    page = scanned(f"<p>{FALLACY}</p>")
    overlay = open_card(page)
    overlay.click(choice)
    browser.wait_for_badge(page, "0")
    # The words come late, and move the button.
    overlay.wait_for_text(notice)
    overlay.click("Undo")
    browser.until(lambda: marks(page) == [FALLACY])


def test_a_report_is_sent_only_once_confirmed(scanned, open_card, server, relay):
    overlay = open_card(scanned(f"<p>{FALLACY}</p>"))
    overlay.click("Report as wrong")
    overlay.wait_for_text("sends the passage to 127.0.0.1:8377")
    assert "/v1/reports" not in [exchange.path for exchange in relay.exchanges]
    overlay.click("Send report")
    overlay.wait_for_text("Report sent")
    reports = server.request("GET", "/v1/admin/reports", server.create_key("admin")).json()
    assert FALLACY in [report["quote"] for report in reports]


def test_a_choice_that_is_slow_to_be_saved_does_not_outlast_a_reset(browser, scanned, open_card):
    card = open_card(scanned(f"<p>{FALLACY}</p>"))
    browser.control.evaluate("""() => new Promise((held) => navigator.locks.request("settings",
        () => new Promise((resolve) => { window.release = resolve; held() })))""")
    card.click("Dismiss")
    browser.until(lambda: browser.control.evaluate("navigator.locks.query()")["pending"])
    browser.control.evaluate("setTimeout(release, 1000)")
    browser.reset()
    browser.control.evaluate("navigator.locks.request('settings', () => {})")
    assert browser.stored("dismissed") is None
