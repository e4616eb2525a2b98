"""What holds of sentences, windows and turns for any text. The examples are seeded."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from samples import GERMAN, PLAIN

from fallax.analysis.sentences import plain_form
from fallax.analysis.turns import speech_windows, split_turns
from fallax.analysis.windows import CONTEXT_LENGTH, WINDOW_LENGTH, is_foreign, split_windows

thorough = settings(max_examples=200)

PIECES = [
    *(" ", " ", ". ", "? ", ", ", ":", ": ", "\n", "\n\n", "\r\n", "\r", "\u2028", "\t", "\u00a0"),
    *("> ", "* ", "1. ", "**", '"', "(", ")", "[1]", "\u00ad", "\u00ad\n", "\ufeff", "\u200b"),
    *("ANN", "Bo Vale", "ANN: ", "\nBo: ", "(00:12)", "Dr. ", "www.a.com", "😀", "e\u0301"),
    *(PLAIN, GERMAN, "and so on " * 50, "x" * 250),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


def assert_in_order(spans, text):
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    assert edges == sorted(edges) and all(span.start < span.end for span in spans)


def sentences(windows):
    return [sentence for window in windows for sentence in window.sentences]


@thorough
@given(texts, texts)
def test_sentences_are_in_order_and_windows_are_short(text, context):
    windows = list(split_windows(text, context))
    assert_in_order(sentences(windows), text)
    assert sentences(windows) == sentences(split_windows(text))
    for window in windows:
        assert window.sentences and all(window.plain)
        assert len(" ".join(window.plain)) <= 2 * WINDOW_LENGTH
        assert len(window.context) <= CONTEXT_LENGTH
        assert is_foreign(window.sentences) in (True, False)


@thorough
@given(texts)
def test_no_word_lies_between_sentences(text):
    found = sentences(split_windows(text))
    edges = [0, *(edge for sentence in found for edge in (sentence.start, sentence.end)), len(text)]
    for start, end in list(pairwise(edges))[::2]:
        assert not any(map(str.isalpha, plain_form(text[start:end])))


@thorough
@given(texts, texts, st.integers(0, 600))
def test_turns_are_in_order_and_no_window_crosses_one(text, context, reach):
    turns = split_turns(text)
    assert_in_order(turns, text)
    assert all(turn.speaker for turn in turns[1:])
    windows = list(speech_windows(text, context, reach))
    assert_in_order(sentences(windows), text)
    for window in windows:
        assert any(t.start <= window.span.start and window.span.end <= t.end for t in turns)
        assert len(window.context) <= reach


@thorough
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ANN", "Bo Vale", "MR. O'NEIL", "Speaker 2", "Émile Roy"]),
            st.from_regex(r"[A-Za-z][a-z ,'😀]{0,80}[.?!]", fullmatch=True),
        ),
        max_size=8,
    ),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_a_transcript_gives_back_the_turns_that_made_it(turns, gap):
    text = gap.join(f"{speaker}: {speech}" for speaker, speech in turns)
    assert [(t.speaker, text[t.start : t.end].strip()) for t in split_turns(text)] == turns
