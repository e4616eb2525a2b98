"""The context menu."""

import pytest
from samples import FALLACY, GERMAN, PLAIN, RECIPE

from extension.browser import marks
from extension.overlay import Overlay


@pytest.fixture
def check_selection(browser):
    def check_selection(page, text):
        browser.choose_from_menu(page, menuItemId="check-selection", frameId=0, selectionText=text)
        return Overlay(browser, page)

    return check_selection


def select(page, text):
    assert page.evaluate("text => window.find(text)", text)


def test_only_the_selection_is_sent_and_marked(visit, check_selection, relay):
    page = visit(f"<p>{RECIPE}</p><p>{PLAIN} {FALLACY} {PLAIN}</p>", host="localhost")
    select(page, FALLACY)
    assert FALLACY in check_selection(page, FALLACY).wait_for_card()[1]
    assert marks(page) == relay.texts == [FALLACY]
    assert relay.context_of(FALLACY) is None


def test_a_selection_on_a_scanned_page_is_counted_once(browser, scanned, check_selection):
    page = scanned(f"<p>{FALLACY}</p>")
    select(page, FALLACY)
    check_selection(page, FALLACY).wait_for_card()
    assert marks(page) == [FALLACY]
    assert browser.settled_panel(page).inner_text("h1") == "1 possible fallacy"
    browser.wait_for_badge(page, "1")


def test_a_selection_takes_no_context_from_a_scanned_page(scanned, check_selection, relay):
    page = scanned(f"<p>{PLAIN} {FALLACY}</p><p>{RECIPE}</p>")
    select(page, FALLACY)
    check_selection(page, FALLACY).wait_for_card()
    assert relay.context_of(FALLACY) is None


def test_a_selection_is_read_through_web_components(visit, check_selection, relay):
    shadow = "<template shadowrootmode=open>{}</template>".format
    page = visit(
        f"""<div>{shadow("<p>Posted today.</p><div><slot></slot></div>")}
          <p id=first>{FALLACY}</p><div>{shadow(PLAIN)}</div><p id=last>{RECIPE}</p>
        </div>""",
        host="localhost",
    )
    page.evaluate("getSelection().setBaseAndExtent(first, 0, last, 1)")
    check_selection(page, f"{FALLACY} {PLAIN} {RECIPE}").wait_for_card()
    assert relay.texts == [FALLACY, PLAIN, RECIPE]
    assert FALLACY in marks(page)


def test_a_selection_in_a_form_field_gets_a_card(visit, check_selection):
    page = visit(f"<textarea>{FALLACY}</textarea>", host="localhost")
    page.locator("textarea").select_text()
    assert FALLACY in check_selection(page, FALLACY).wait_for_card()[1]


@pytest.mark.parametrize(
    ("text", "notice"), [(PLAIN, "No fallacies found in the selection"), (GERMAN, "only English")]
)
def test_a_selection_with_no_finding_gets_a_notice(visit, check_selection, text, notice):
    page = visit(f"<p>{text}</p>", host="localhost")
    select(page, text)
    assert check_selection(page, text).wait_for_text(notice)


def test_a_selection_on_a_site_that_is_off_is_not_sent(browser, visit, check_selection, relay):
    browser.configure(sites={"localhost": "never"})
    page = visit(f"<p>{FALLACY}</p>", host="localhost")
    select(page, FALLACY)
    check_selection(page, FALLACY).wait_for_text("off on this site")
    assert relay.analyses == []
