"""What is read, what goes with it, and where the marks land."""

from samples import FALLACY, GERMAN, PLAIN, POPULARITY, RECIPE

from extension.browser import marks
from extension.servers import mark_the_last_words


def test_a_click_marks_the_fallacy_with_no_configuration(browser, scanned, relay):
    page = scanned(f"<p>{RECIPE}</p><p>{FALLACY}</p>")
    assert marks(page) == [FALLACY]
    assert relay.texts == [RECIPE, FALLACY]
    browser.wait_for_badge(page, "1")


def test_finding_nothing_is_stated(browser, visit):
    page = visit(f"<p>{PLAIN}</p>")
    assert browser.settled_panel(page).inner_text("h1") == "No fallacies found"
    browser.wait_for_badge(page, "0")


def test_marks_do_not_drift_after_emoji(scanned, relay):
    page = scanned(
        f"<p>\n   We had a lovely day out 😀 👩‍👩‍👧‍👦 𝐁𝐨𝐥𝐝   in the park.\n  {FALLACY}</p>"
    )
    [finding] = relay.findings
    assert finding["start"] > 0
    assert marks(page) == [finding["quote"]]


def test_half_a_surrogate_pair_does_not_spoil_the_request(browser, visit):
    page = visit(f"<p id=cut>{PLAIN}</p><p>{FALLACY}</p>")
    page.evaluate("cut.append(String.fromCharCode(0xd83d))")
    browser.scan(page)
    assert FALLACY in marks(page)


def test_a_mark_crosses_inline_markup_and_steps_over_hidden_text(scanned, relay):
    body = (
        FALLACY.replace("If", "<span style='float: left'>I</span>f")
        .replace("the library", "<a href='#'>the <em>library</em></a>")
        .replace("weekends", "weekends<span hidden> (secret)</span>")
    )
    page = scanned(f"<p>{body}</p>")
    assert relay.texts == [FALLACY]
    assert "".join(marks(page)) == FALLACY


def test_only_visible_prose_is_read(scanned, relay):
    wrappers = [
        "<nav><p>{}</p></nav>",
        "<div role=navigation>{}</div>",
        "<footer>{}</footer>",
        "<pre>{}</pre>",
        "<p><code>{}</code></p>",
        "<textarea>{}</textarea>",
        "<input value='{}'>",
        "<select><option>{}</select>",
        "<button>{}</button>",
        "<div contenteditable><p>{}</p></div>",
        "<noscript>{}</noscript>",
        "<p hidden>{}</p>",
        "<p aria-hidden=true>{}</p>",
        "<p style='visibility: hidden'>{}</p>",
        "<p style='opacity: 0'>{}</p>",
        "<p style='font-size: 0'>{}</p>",
        "<p style='position: absolute; left: -9999px'>{}</p>",
        "<p style='position: absolute; clip: rect(0 0 0 0)'>{}</p>",
        "<p style='width: 1px; height: 1px; overflow: hidden'>{}</p>",
        "<details><p>{}</p></details>",
        "<iframe hidden srcdoc='{}'></iframe>",
        "<ul class=site-menu><li><a href=/>Latest from the council</a></ul>",
        "<p><code>secret</code></p>",
        "<div class=wmd-preview><p>{}</p></div>",
        "<div class=d-editor-preview><p>{}</p></div>",
        "<form><div class=livePreview>{}</div></form>",
        "<table><tr><td class='blob-code blob-code-inner'>{}</table>",
        "<div class=syntaxhighlighter><div class=line>{}</div></div>",
        "<div class=ace_editor><div class=ace_line>{}</div></div>",
        "<p style='position: fixed; top: 0; right: 0; transform: translateX(100%)'>{}</p>",
        "<p style='position: fixed; top: 0; left: 0; transform: translateX(-100%)'>{}</p>",
        "<p style='position: fixed; top: 0; right: -400px; width: 400px'>{}</p>",
        "<p style='position: fixed; top: 100%'>{}</p>",
        "<p style='position: absolute; left: -300px; width: 300px'>{}</p>",
        "<p style='transform: scale(0)'>{}</p>",
        "<p style='scale: 1 0'>{}</p>",
    ]
    unread = "".join(w.format(f"Wrapper {n} holds a secret.") for n, w in enumerate(wrappers))
    scanned(f"{unread}<form><input name=matches><p>{PLAIN}</p></form>")
    assert relay.texts == [PLAIN]


def test_text_that_only_resembles_a_drawer_or_a_draft_is_read(scanned, relay):
    wrappers = [
        "<p class=story-preview>{}</p>",
        "<p style='position: fixed; top: 0; right: -100px; width: 400px'>{}</p>",
        "<p style='position: absolute; top: 3000px'>{}</p>",
        "<div style='position: fixed; top: 0; left: 0'><p style='position: fixed'>{}</p></div>",
        "<div style='translate: 1px'><p style='position: fixed; top: 3000px'>{}</p></div>",
        "<p style='transform: scale(0.9)'>{}</p>",
    ]
    texts = [f"Wrapper {n} is in sight." for n in range(len(wrappers))]
    scanned("".join(map(str.format, wrappers, texts, strict=True)))
    assert sorted(relay.texts) == texts


def test_a_single_term_of_code_stays_in_its_sentence(scanned, relay):
    scanned("<p>The <code>make</code> tool builds it<code>; rm -r build</code>.</p>")
    assert relay.texts == ["The make tool builds it."]


def test_paragraphs_parted_by_line_breaks_are_separate(scanned, relay):
    scanned(f"<div>{PLAIN}<br>\n<br>{RECIPE}</div>")
    assert relay.texts == [PLAIN, RECIPE]


def test_a_very_long_paragraph_is_cut_between_sentences(scanned, relay):
    relay.edit = mark_the_last_words
    text = " ".join([RECIPE] * 30)
    page = scanned(f"<p>{text}</p>")
    assert len(relay.texts) == 2
    assert " ".join(relay.texts) == text
    assert relay.texts[0].endswith(".")
    assert marks(page) == [finding["quote"] for finding in relay.findings]


def test_what_is_on_screen_goes_first(browser, visit, relay):
    page = visit(f"<p style='height: 3000px'>{RECIPE}<p id=here style='height: 3000px'>{PLAIN}")
    page.evaluate("here.scrollIntoView()")
    browser.scan(page)
    assert [exchange.sent["texts"] for exchange in relay.analyses] == [[PLAIN], [RECIPE]]


def test_the_context_is_the_text_before_or_the_comment_answered(scanned, relay):
    parent, first, second = (f"This is the {n} comment." for n in ("parent", "first", "second"))
    top, indented, last = (f"This is the {n} row." for n in ("top", "indented", "last"))
    scanned(
        f"""<p>{PLAIN}</p><p>{RECIPE}</p>
        <article><p>{parent}</p>
          <article><p>{first}</p></article>
          <article><div>posted by a reader</div><p>{second}</p></article>
        </article>
        <div class=comment>{top}</div>
        <div class=comment style='margin-left: 40px'>{indented}</div>
        <div class=comment style='margin-left: 40px'>{last}</div>"""
    )
    expected = {PLAIN: None, RECIPE: PLAIN, first: parent, second: parent, top: RECIPE, last: top}
    assert {text: relay.context_of(text) for text in expected} == expected


def test_a_finding_in_a_quotation_is_shown_as_quoted_speech(scanned, open_card, relay):
    # A model may well pass over what is only quoted.
    relay.edit = mark_the_last_words
    page = scanned(f"<blockquote>{FALLACY}</blockquote><p>“{POPULARITY}”</p>")
    assert marks(page) == []
    assert len(marks(page, "fallax-quoted")) == 2
    assert "Quoted speech" in open_card(page, relay.findings[0]["quote"]).wait_for_card()[1]


def test_a_german_page_gets_a_notice_and_no_marks(browser, visit):
    page = visit(f"<p>{GERMAN}</p>")
    assert "only English" in browser.settled_panel(page).inner_text("#note")
    assert marks(page) == []


def test_a_page_of_50_000_nodes_is_read_to_its_end(browser, visit, relay):
    """benchmarks/extension.py times the tasks on such a page."""
    row = "<p>" + "<b>Row</b> <i>of</i> " * 4 + "the table.</p>"
    page = visit(f"<p>{FALLACY}</p>{row * 2000}<p>{PLAIN}</p>")
    browser.scan(page)
    assert FALLACY in marks(page)
    assert len(relay.texts) == 3
    assert relay.analyses[-1].sent["texts"] == [PLAIN]
