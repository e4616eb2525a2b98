"""Pages that change under the scan, and a browser that does."""

import pytest
from playwright.sync_api import expect
from samples import FALLACY, PLAIN, POPULARITY, RECIPE

from extension.browser import let_timers_run, marks
from extension.overlay import Overlay

PAST_THE_REREADING_MS = 500


def append_paragraph(page, text):
    page.evaluate("text => document.body.insertAdjacentHTML('beforeend', `<p>${text}`)", text)


def is_painted(element):
    marked = element.screenshot()
    element.evaluate("() => { kept = CSS.highlights.get('fallax'); CSS.highlights.clear() }")
    plain = element.screenshot()
    element.evaluate("() => { CSS.highlights.set('fallax', kept) }")
    return marked != plain


def test_a_page_that_renders_itself_keeps_its_nodes(browser, visit, relay):
    page = visit(f"<article id=story><p>{FALLACY}</p></article>")
    page.evaluate("""() => {
        window.original = story.firstChild.firstChild;
        window.mutations = 0;
        new MutationObserver(() => mutations++).observe(
            document, {subtree: true, childList: true, attributes: true, characterData: true});
    }""")
    browser.scan(page)
    assert marks(page) == [FALLACY]
    assert page.evaluate("[mutations, story.firstChild.firstChild === original]") == [0, True]

    for render in ("original.data = original.data", "story.innerHTML = story.innerHTML"):
        page.evaluate(render)
        browser.until(lambda: marks(page) == [FALLACY])
    assert relay.texts == [FALLACY]


def test_an_idle_page_with_a_clock_sends_nothing_more(scanned, relay, open_card):
    page = scanned(f"""<p>{FALLACY}</p><p id=clock>Updated 0 seconds ago</p><script>
        let seconds = 0;
        setInterval(() => {{
            clock.textContent = `Updated ${{++seconds}} seconds ago`;
            document.body.classList.toggle("tick");
        }}, 1000)</script>""")
    overlay = open_card(page)
    page.wait_for_function("seconds >= 10")
    assert len(relay.analyses) == 1
    assert overlay.card()


@pytest.mark.parametrize("tick", ["clock.firstChild.textContent", "clock.firstChild.outerHTML"])
def test_a_ticking_sentence_is_sent_once(browser, scanned, relay, tick):
    page = scanned("<div id=clock><p>Updated 5 seconds ago.</p></div>")
    line = "Updated 6 seconds ago."
    page.evaluate(f"text => {tick} = text", f"<p>{line}</p>" if "HTML" in tick else line)
    append_paragraph(page, PLAIN)
    browser.until(lambda: PLAIN in relay.texts)
    assert relay.texts == ["Updated 5 seconds ago.", PLAIN]

    browser.configure(sensitivity="eager")
    browser.until(lambda: line in relay.texts)


def test_a_clock_that_ticks_before_the_first_reply_is_sent_once(browser, visit, relay):
    page = visit("<p id=clock>Updated 5 seconds ago.</p>")
    relay.flowing.clear()
    browser.open_panel(page).close()
    browser.until(lambda: relay.analyses)
    page.evaluate("clock.textContent = 'Updated 6 seconds ago.'")
    let_timers_run(page, PAST_THE_REREADING_MS)
    append_paragraph(page, PLAIN)
    relay.flowing.set()
    browser.until(lambda: PLAIN in relay.texts)
    assert relay.texts == ["Updated 5 seconds ago.", PLAIN]


def test_single_page_navigation_clears_old_marks(browser, scanned, relay):
    page = scanned(f"<main id=view><p>{FALLACY}</p></main>")
    browser.wait_for_badge(page, "1")
    page.evaluate("location.hash = 'comments'")
    let_timers_run(page, PAST_THE_REREADING_MS)
    assert (marks(page), browser.badge(page)) == ([FALLACY], "1")

    page.evaluate("text => { history.pushState(0, '', '/next'); view.innerHTML = text }", PLAIN)
    browser.wait_for_badge(page, "0")
    assert marks(page) == []
    assert relay.texts == [FALLACY, PLAIN]


def test_text_is_marked_when_shown_and_unmarked_when_hidden(browser, scanned):
    page = scanned(f"<style>body:not(.open) p {{ display: none }}</style><p>{FALLACY}</p>")
    for expected in ([FALLACY], []):
        page.evaluate("document.body.classList.toggle('open')")
        browser.until(lambda expected=expected: marks(page) == expected)
        browser.wait_for_badge(page, str(len(expected)))


def test_late_shadow_roots_are_visibly_marked(browser, scanned):
    page = scanned(f"<p>{PLAIN}</p><more-replies></more-replies>")
    page.evaluate("""customElements.define("more-replies", class extends HTMLElement {
        constructor() { super(); this.attachShadow({mode: "open"}).innerHTML = "<slot></slot>" }
    })""")
    page.evaluate(
        "text => document.querySelector('more-replies').shadowRoot.innerHTML += `<p>${text}`",
        FALLACY,
    )
    browser.until(lambda: marks(page) == [FALLACY])
    browser.until(lambda: is_painted(page.locator("more-replies p")))


def test_marks_on_a_large_page_are_painted_wherever_the_reader_goes(browser, scanned):
    page = scanned(f"{'<p><b></b><br></p>' * 2000}<p id=last>{FALLACY}</p>")
    last = page.locator("#last")
    last.scroll_into_view_if_needed()
    browser.until(lambda: is_painted(last))
    page.evaluate("document.body.prepend(document.createElement('hr'))")
    browser.until(lambda: is_painted(last))


def test_scrolling_sends_each_paragraph_once(browser, scanned, relay):
    texts = [f"The number {n} bus leaves from the station." for n in range(60)]
    page = scanned("".join(f"<p>{text}</p>" for text in texts + texts[:5]))
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    append_paragraph(page, FALLACY)
    browser.until(lambda: FALLACY in marks(page))
    page.evaluate("scrollTo(0, 0)")
    append_paragraph(page, RECIPE)
    browser.until(lambda: RECIPE in relay.texts)
    assert sorted(relay.texts) == sorted([*texts, FALLACY, RECIPE])


def test_frames_are_scanned_as_they_come_change_and_go(browser, scanned, site):
    never_loaded = f"<iframe loading=lazy style='margin-top: 20000px' src={site.add('')}></iframe>"
    page = scanned(f"<iframe id=inner src={site.add(f'<p>{FALLACY}')}></iframe>{never_loaded}")
    frame = page.frames[1]
    browser.wait_for_badge(page, "1")
    frame.evaluate("text => document.querySelector('p').textContent = text", POPULARITY)
    browser.until(lambda: marks(frame) == [POPULARITY])
    browser.wait_for_badge(page, "1")

    page.evaluate("text => inner.srcdoc = `<p>${text}<p>${text}`", FALLACY)
    browser.wait_for_badge(page, "2")
    page.evaluate("inner.remove()")
    browser.wait_for_badge(page, "0")


@pytest.mark.parametrize("fill", ["late.src = url", "late.contentDocument.write(`<p>${text}`)"])
def test_a_frame_that_starts_empty_is_marked_once_filled(browser, scanned, site, fill):
    page = scanned("<iframe id=late width=600 height=500></iframe>")
    frame = page.frames[1]
    browser.until(lambda: frame.evaluate("CSS.highlights.size"))
    page.evaluate(f"([url, text]) => {{ {fill} }}", [site.add(f"<p>{FALLACY}"), FALLACY])
    browser.wait_for_badge(page, "1")
    browser.until(lambda: is_painted(frame.locator("p")))
    frame.locator("p").click(position={"x": 30, "y": 10})
    browser.until(lambda: frame.evaluate("document.activeElement.matches('html > div')"))


def test_another_sites_frame_is_read_only_with_permission(browser, visit, site, relay):
    allowed = site.add(f"<p>{FALLACY}", host="localhost")
    other = site.add(f"<p>{RECIPE}", host="comments.test")
    page = visit("".join(f"<iframe width=600 src={url}></iframe>" for url in (allowed, other)))
    panel = browser.open_panel(page)
    panel.get_by_text("1 possible fallacy").wait_for()
    panel.get_by_text("Embedded content from other sites").click()
    expect(panel.locator("#embeds button")).to_have_text(["Read comments.test"])
    assert relay.texts == [FALLACY]


def test_the_scan_recovers_when_the_worker_is_stopped(browser, visit, relay):
    browser.configure(sensitivity="eager")
    page = visit(f"<p>{FALLACY}</p>")
    relay.flowing.clear()
    panel = browser.open_panel(page)
    browser.until(lambda: relay.analyses)
    panel.close()
    cdp = browser.context.new_cdp_session(browser.control)
    cdp.send("ServiceWorker.enable")
    cdp.send("ServiceWorker.stopAllWorkers")
    browser.until(lambda: len(relay.analyses) == 2)
    relay.flowing.set()
    browser.wait_for_badge(page, "1")
    assert marks(page) == [FALLACY]
    assert relay.analyses[1].sent["sensitivity"] == "eager"


def test_after_an_update_the_old_script_stops_and_says_so(launch, tmp_path, site, relay):
    with launch(tmp_path) as browser:
        browser.own_page("welcome.html").close()
        page = browser.open(site.add(f"<p>{FALLACY}</p>"))
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        browser.scan(page)
        browser.load_extension()
        page.bring_to_front()
        append_paragraph(page, PLAIN)
        Overlay(browser, page).wait_for_text("Reload the page")
        assert (marks(page), relay.texts, errors) == ([], [FALLACY], [])

        browser.scan(page)
        assert marks(page) == [FALLACY]
