"""The card and the panel."""

import pytest
from markdown_it import MarkdownIt
from samples import FALLACY, POPULARITY

from extension.browser import let_timers_run, marks, point_in_mark, press_closing_button
from extension.overlay import Overlay

GAP = "<div style='height: 2000px'></div>"
PAST_THE_HOVER_DELAY_MS = 800


def test_hovering_explains_the_finding_without_taking_the_focus(browser, scanned, relay):
    page = scanned(f"<input><p>{FALLACY}</p>")
    page.focus("input")
    overlay = Overlay(browser, page)
    page.mouse.move(*point_in_mark(page, FALLACY))
    name, description = overlay.wait_for_card()
    [finding] = relay.findings
    case = finding["cases"][0]
    assert name.lower() == f"possible {finding['name']}".lower()
    for part in (finding["explanation"], finding["question"], case["text"], "% sure"):
        assert part in description
    assert case["counterargument"] in description
    assert page.evaluate("document.activeElement.localName") == "input"

    page.mouse.move(5, 5)
    browser.until(lambda: not overlay.card())


def test_the_card_does_not_move_the_page(scanned, open_card):
    page = scanned(f"{GAP}<section id=part tabindex=-1><p>{FALLACY}</p></section>{GAP}")
    page.evaluate("scrollTo(0, 1500)")
    state = "[scrollY, document.documentElement.scrollHeight, document.documentElement.outerHTML]"
    before = page.evaluate(state)
    overlay = open_card(page)
    assert page.evaluate(state)[:2] == before[:2]
    overlay.wait_for_focus("Possible")
    page.keyboard.press("Escape")
    assert page.evaluate(state) == before
    assert page.evaluate("document.activeElement.id") == "part"


def test_the_card_survives_hostile_styles_and_a_new_body(browser, visit, open_card):
    page = visit(
        f"""<style nonce=n>
        :not(:defined), div, [popover] {{ display: none !important; opacity: 0 !important }}
        html, body {{ transform: translate(20px, 30px); overflow: hidden }}
        * {{ font-size: 30px !important; letter-spacing: 3px }}
        </style><p>{FALLACY}</p>""",
        headers={
            "content-security-policy": "default-src 'none'; style-src 'nonce-n';"
            "require-trusted-types-for 'script'"
        },
    )
    styles = """() => [...document.querySelectorAll("html, body, p")]
        .map(getComputedStyle).map((s) => [s.font, s.margin, s.color, s.background])"""
    before = page.evaluate(styles)
    browser.scan(page)
    page.evaluate("document.body.replaceWith(document.body.cloneNode(true))")
    browser.until(lambda: marks(page) == [FALLACY])
    overlay = open_card(page)
    left, top, right, bottom = overlay.box(overlay.card())
    assert right - left == 400
    assert point_in_mark(page, FALLACY)[1] < top < bottom <= page.evaluate("innerHeight")
    assert page.evaluate(styles) == before


def test_the_card_works_over_a_modal_dialog(browser, scanned, open_card):
    page = scanned(f"<dialog id=story><p>{FALLACY}</p></dialog><script>story.showModal()</script>")
    open_card(page).click("Dismiss")
    browser.until(lambda: marks(page) == [])


def test_the_card_goes_beside_a_mark_when_it_fits_neither_above_nor_below(scanned, open_card):
    page = scanned(f"<p style='position: fixed; top: 240px; left: 0; width: 500px'>{FALLACY}</p>")
    page.set_viewport_size({"width": 1100, "height": 560})
    page.wait_for_function("innerHeight === 560")
    overlay = open_card(page)
    left, top, right, bottom = overlay.box(overlay.card())
    assert 400 < left < right < 1100
    assert 0 < top < 240 < 400 < bottom < 560


def test_the_keyboard_alone_lists_jumps_reads_and_leaves(browser, visit):
    page = visit(f"<input id=start><p>{FALLACY}</p>{GAP}<p>{POPULARITY}</p>{GAP}")
    page.focus("#start")
    panel = browser.settled_panel(page)
    assert panel.get_by_role("list", name="Findings").get_by_role("button").count() == 2
    panel.keyboard.press("ArrowDown")
    press_closing_button(panel)

    overlay = Overlay(browser, page)
    assert POPULARITY in overlay.wait_for_card()[1]
    assert 0 < point_in_mark(page, POPULARITY)[1] < page.evaluate("innerHeight")
    page.keyboard.press("Tab")
    overlay.wait_for_focus("Previous finding")
    page.keyboard.press("Enter")
    browser.until(lambda: FALLACY in overlay.wait_for_card()[1])
    page.keyboard.press("Escape")
    assert not overlay.card()
    assert page.evaluate("document.activeElement.id") == "start"


@pytest.mark.parametrize("route", ["panel", "click"])
def test_in_a_tall_frame_the_card_opens_on_the_screen(browser, visit, site, route):
    inner = site.add(f"{GAP}<p>{FALLACY}</p>")
    page = visit(f"<iframe width=640 height=4000 src={inner}></iframe>")
    frame = page.frames[1]
    panel = browser.open_panel(page)
    finding = panel.get_by_role("list", name="Findings").get_by_role("button")
    finding.wait_for()
    if route == "panel":
        press_closing_button(panel)
    else:
        panel.close()
        frame.locator("p").evaluate("p => p.scrollIntoView({block: 'end'})")
        before = page.evaluate("scrollY")
        line = frame.locator("p").bounding_box()
        page.mouse.click(line["x"] + 30, line["y"] + 10)

    # A point in the closed card finds its host.
    shown_rows = """() => Array.from({length: innerHeight}, (_, y) => y).filter((y) =>
        y % 10 === 0 && document.elementFromPoint(100, y)?.matches("html > div"))
        .map((y) => y + frameElement.getBoundingClientRect().top)"""
    height = page.evaluate("innerHeight")
    browser.until(lambda: (rows := frame.evaluate(shown_rows)) and 0 < rows[0] < rows[-1] < height)
    assert route == "panel" or page.evaluate("scrollY") == before


def test_the_shortcut_opens_the_panel(browser):
    [command] = browser.control.evaluate("chrome.commands.getAll()")
    assert (command["name"], command["shortcut"]) == ("_execute_action", "Alt+Shift+F")


def test_a_drag_opens_nothing_and_a_marked_link_navigates(browser, scanned):
    page = scanned(
        f"<p id=navigation>{FALLACY}</p><p id=fallax><a id=chrome href=#next>{POPULARITY}</a></p>"
    )
    overlay = Overlay(browser, page)
    x, y = point_in_mark(page, FALLACY)
    page.mouse.move(x - 100, y)
    page.mouse.down()
    page.mouse.move(x, y, steps=3)
    page.mouse.up()
    page.mouse.move(x + 2, y)
    let_timers_run(page, PAST_THE_HOVER_DELAY_MS)
    assert page.evaluate("String(getSelection())")
    assert not overlay.card()

    page.mouse.click(*point_in_mark(page, POPULARITY))
    page.wait_for_url("**#next")
    assert not overlay.card()


def test_markup_from_the_page_or_the_server_stays_text(browser, visit, relay, open_card):
    markup = "<img src=x onerror=alert(1)> *[a](b)*"

    def add_markup(_, findings):
        findings[0].update(name=markup, question=markup, explanation=markup)

    relay.edit = add_markup
    page = visit(f"<p>{FALLACY}</p>")
    page.evaluate("title => document.title = title", markup)
    panel = browser.settled_panel(page)
    assert markup in panel.inner_text("#findings")
    panel.get_by_role("button", name="Copy as Markdown").click()
    panel.get_by_text("Copied").wait_for()
    panel.close()
    assert markup in open_card(page).wait_for_card()[1]

    editor = visit("<textarea></textarea>")
    editor.press("textarea", "ControlOrMeta+V")
    html = MarkdownIt().render(browser.until(lambda: editor.input_value("textarea")))
    assert f"<blockquote>\n<p>{FALLACY}</p>" in html
    assert html.count("&lt;img src=x onerror=alert(1)&gt; *[a](b)*") == 4


def test_stopping_clears_the_marks_and_the_badge(browser, visit):
    page = visit(f"<p>{FALLACY}</p>")
    browser.settled_panel(page).get_by_role("button", name="Stop and clear").click()
    browser.until(lambda: marks(page) == [] and browser.badge(page) == "")
    assert page.evaluate("document.adoptedStyleSheets.length") == 0
