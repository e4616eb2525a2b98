"""Real pages, saved with their article bodies for Mozilla's Readability."""

import re
from collections import Counter

import lxml.html
import pytest

from extension.browser import marks
from extension.servers import mark_the_last_words

PAGES = [
    "ars-1", "bbc-1", "breitbart", "daringfireball-1", "google-sre-book-1", "iab-1",
    "lifehacker-post-comment-load", "medium-2", "nytimes-1", "salon-1", "spiceworks", "wikipedia",
]  # fmt: skip


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


def squeeze(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("name", PAGES)
def test_a_saved_page_is_read_marked_and_left_unchanged(browser, site, relay, public_data, name):
    folder = public_data / "pages/test/test-pages" / name
    # The page's own scripts would change the DOM, and hide any change of ours.
    no_scripts = {"content-security-policy": "script-src 'none'"}
    page = browser.open(site.add_document((folder / "source.html").read_text(), headers=no_scripts))
    before = page.content()
    relay.edit = mark_the_last_words
    browser.scan(page)

    article = lxml.html.fromstring((folder / "expected.html").read_text())
    expected = words(article.text_content())
    read = (expected & words(" ".join(relay.texts))).total() / expected.total()
    print(f"{name}: {read:.1%} of the article's words read, {len(relay.findings)} findings")
    assert read >= 0.95
    assert len(relay.texts) == len(set(relay.texts))
    assert page.content() == before

    quotes = {squeeze(finding["quote"]) for finding in relay.findings}
    drawn = [squeeze(text) for name in ("fallax", "fallax-quoted") for text in marks(page, name)]
    # A highlight is in several ranges where it steps over code or hidden text.
    assert [quote for quote in quotes if quote not in "".join(drawn)] == []
    assert [text for text in drawn if not any(text in quote for quote in quotes)] == []
