"""Choices about sites. No driver can answer the browser's prompt, so a stand-in does."""

import pytest
from playwright.sync_api import expect
from samples import FALLACY

from extension.browser import let_timers_run, marks


def answer_prompts(page, answer):
    page.evaluate(
        f"() => {{ chrome.permissions.request = async (r) => {{ asked = r; return {answer} }} }}"
    )


def add_site(browser, typed, mode):
    options = browser.open(browser.url("options.html"))
    answer_prompts(options, "true")
    options.get_by_label("Site", exact=True).fill(typed)
    options.get_by_label("When to scan it").select_option(mode)
    options.get_by_role("button", name="Add site").click()
    browser.until(lambda: browser.stored("sites"))
    return options


def test_refusing_the_prompt_keeps_a_site_off(browser, visit, relay):
    browser.configure(sites={"news.test": "never"})
    panel = browser.settled_panel(visit(f"<p>{FALLACY}</p>"))
    answer_prompts(panel, "false")
    always = panel.get_by_label("Always on this site")
    always.click()
    browser.until(lambda: not always.is_checked())
    expect(panel.get_by_label("Never on this site")).to_be_checked()
    assert (browser.stored("sites"), relay.analyses) == ({"news.test": "never"}, [])


def test_a_prompt_that_closes_the_panel_changes_nothing_until_granted(browser, visit):
    browser.configure(sites={"localhost": "never"})
    panel = browser.settled_panel(visit(f"<p>{FALLACY}</p>", host="localhost"))
    answer_prompts(panel, "new Promise(() => {})")
    panel.get_by_label("Always on this site").click()
    browser.until(lambda: browser.stored("requested"))
    panel.close()
    assert browser.stored("sites") == {"localhost": "never"}
    browser.context.service_workers[-1].evaluate("chrome.permissions.onAdded.dispatch({})")
    browser.until(lambda: browser.stored("sites") == {"localhost": "always"})


@pytest.mark.parametrize("mode", ["always", "never"])
def test_unticking_a_choice_starts_no_scan(browser, visit, relay, mode):
    page = visit(f"<p>{FALLACY}</p>", host="localhost")
    panel = browser.settled_panel(page)
    box = panel.get_by_label(f"{mode} on this site")
    box.click()
    browser.until(lambda: browser.stored("sites") == {"localhost": mode})
    if mode == "always":
        panel.get_by_role("button", name="Stop and clear").click()
    browser.until(lambda: marks(page) == [])
    expect(panel.locator("h1")).to_have_text("Stopped" if mode == "always" else "Switched off")
    expect(box).to_be_checked()
    box.click()
    browser.until(lambda: browser.stored("sites") == {})
    expect(panel.locator("h1")).to_have_text("Stopped")
    let_timers_run(page, 1000)
    assert (panel.inner_text("h1"), marks(page), relay.texts) == ("Stopped", [], [FALLACY])


@pytest.mark.parametrize(
    ("typed", "host"),
    [("news.test", "www.news.test"), ("www.news.test", "news.test"), ("news.test", "m.news.test")],
)
def test_never_covers_a_site_under_its_other_names(browser, visit, relay, typed, host):
    add_site(browser, typed, "never")
    panel = browser.settled_panel(visit(f"<p>{FALLACY}</p>", host=host))
    assert "off on this site" in panel.inner_text("#note")
    assert relay.analyses == []


def test_always_asks_for_a_site_with_and_without_www(browser):
    options = add_site(browser, "news.test", "always")
    assert options.evaluate("asked.origins") == ["*://news.test/*", "*://www.news.test/*"]
