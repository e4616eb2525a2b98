"""Which sentences the models are given, for text as people write it."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import FALLACY, GERMAN, PLAIN, RECIPE

from fallax.analysis.sentences import plain_form
from fallax.analysis.windows import is_foreign, split_windows
from fallax.documents.markdown import read_markdown
from fallax.documents.sources import read_documents


def sentences(text):
    return [sentence for window in split_windows(text) for sentence in window.plain]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Are you serious?! It is today.", ["are you serious?!", "it is today."]),
        ("All do it... So it is right", ["all do it...", "so it is right"]),
        ("It passed.[1][2] It failed.3 Odd.", ["it passed.[1][2]", "it failed.3", "odd."]),
        ("Dr. Rao paid $3.50 on a.com. Fine.", ["dr. rao paid $3.50 on a.com.", "fine."]),
        ('"It is bad. Go home."', ['"it is bad.', 'go home."']),
        ("1. Taxes are theft\n2. All agree on it", ["taxes are theft", "all agree on it"]),
        ("* Taxes are theft\n* All agree on it", ["taxes are theft", "all agree on it"]),
        ("> I don´t trust the govern\u00ad\nment or\n> the press at all these days", None),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, expected):
    assert sentences(text) == (
        expected or ["i don't trust the government or the press at all these days"]
    )


@pytest.mark.parametrize("width", [30, 72, 170])
def test_wrapping_changes_no_sentence(width):
    text = f"{PLAIN} {FALLACY} {RECIPE} " * 3
    assert sentences(textwrap.fill(text, width)) == sentences(text)


def test_a_long_paragraph_is_cut_evenly():
    sizes = [len(window.sentences) for window in split_windows(f"{PLAIN} " * 19)]
    assert len(sizes) == 3 and max(sizes) - min(sizes) <= 1


def test_english_is_not_skipped_with_its_foreign_neighbour():
    windows = split_windows(f"Everyone I know takes it, so it must work.\n\n{GERMAN}")
    assert [is_foreign(window.sentences) for window in windows] == [False, True]


@settings(max_examples=300)
@given(st.text("ab .?\n\r>\"'[]-*\u00ad\u200bé😀", max_size=120))
def test_no_letter_is_lost_or_read_twice(text):
    def letters(plain):
        return [character for character in plain if character.isalpha()]

    assert letters("".join(sentences(text))) == letters(plain_form(text))
    assert len(read_markdown(text).readable) == len(text)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", "---\nNote: one.\n\nTwo.\n\n---\n\nThree.", ["note: one.", "two.", "three."]),
        (
            "a.md",
            "# The new road is bad\nAll of us know it",
            ["the new road is bad", "all of us know it"],
        ),
        ("a.md", "- one item\n- two item\n", ["one item", "two item"]),
        ("a.md", "- one item\r- two item\r", ["one item", "two item"]),
        ("a.md", "<!-- x -->It&rsquo;s<br>so if x <y and z> 3", ["it's so if x <y and z> 3"]),
        ("a.md", "a" + "_" * 100 + "b", ["a" + "_" * 100 + "b"]),
        (
            "a.html",
            "<p>trust no agent<br><br>we meet at noon",
            ["trust no agent", "we meet at noon"],
        ),
        ("a.html", "<p>One.</p></body></html><div>Two.</div>", ["one.", "two."]),
        ("a.html", "<!doctype html><title>x</title><article><p>One.</p></article>", ["one."]),
        ("a.html", "<div aria-hidden=true>One.</div><dialog>Two.</dialog>", ["one.", "two."]),
        ("a.csv", 'id, text\n1, "Hello, world"', ["hello, world"]),
        ("a.jsonl", '{"text": "cut \\ud83d"}', ["cut ?"]),
    ],
)
def test_files_lose_no_prose(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    [document] = read_documents(str(tmp_path / name))
    assert sentences(document.readable) == expected
