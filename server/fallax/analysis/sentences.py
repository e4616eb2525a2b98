"""Cut text into paragraphs and sentences, in the one plain form that the models read.

Typography, case and line wrapping are removed before any boundary is chosen, so they cannot
change a finding. Offsets always refer to the text as it was sent.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import sentencex

MAX_SENTENCE_LENGTH = 400
_MAX_WORD_LENGTH = 200
_WIDEST_WRAP = 160

_LINE = re.compile(r"[^\r\n\u2028\u2029]+")
_ZERO_WIDTH = "\ufeff\u200b"
_ONE_LINE_BREAK = {"\n", "\r\n", "\r", "\u2028"}
_LIST_ITEM = re.compile(r"(?:[-*•]|#+|\d{1,2}[.)])$")
_WORD = re.compile(rf"\S{{1,{_MAX_WORD_LENGTH}}}")
_LINK = re.compile(r"(?:https?://|www\.)[^\s)\]>]*[^\s)\]>.,;!?]")
_ADDRESS = re.compile(r"[/@\\]|www\.|\.(?:com|org|net|edu|gov|io|uk|py|js|txt|pdf|html)\b", re.I)
_MISSING_SPACE = re.compile(r"\w[\w\u00ad][.!?]+[\"'”’)]?(?=[^\W\d_][^.]|[^\W\d_]$)")
_TYPOGRAPHY = str.maketrans("‘’‚‛`“”„‟«»‐‑–—−", '\'\'\'\'\'""""""-----', "*")
# The splitter keeps a whole quotation or aside as one sentence, and takes these stops for
# abbreviations once capitals are gone.
_ENCLOSURES = str.maketrans("", "", "\"'()[]{}<>_")
_NOT_ABBREVIATIONS = dict.fromkeys(
    ["no.", "i.", "me.", "is.", "it.", "in.", "on.", "or.", "us.", "may.", "man.", "ill.", "art."],
    "end.",
)


class Passage(NamedTuple):
    """A stretch of the original text, and its plain form."""

    start: int
    end: int
    plain: str


def plain_form(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if not text.isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace())
    return " ".join(_LINK.sub("link", text.lower()).translate(_TYPOGRAPHY).split())


def split_paragraphs(text: str) -> Iterator[list[Passage]]:
    """Yield the sentences of each paragraph."""
    for block in _blocks(text):
        for words in _unwrap(block):
            yield [piece for sentence in _sentences(words) for piece in _shorten(sentence)]


def _blocks(text: str) -> Iterator[list[list[Passage]]]:
    """Yield the words of each line, for each run of lines with no blank one among them."""
    block: list[list[Passage]] = []
    position = 0
    for line in _LINE.finditer(text):
        words = list(_words(text, *line.span()))
        if block and (not words or text[position : line.start()] not in _ONE_LINE_BREAK):
            yield block
            block = []
        if words:
            block.append(words)
        position = line.end()
    if block:
        yield block


def _words(text: str, start: int, end: int) -> Iterator[Passage]:
    for match in _WORD.finditer(text, start, end):
        stops = [stop.end() for stop in _MISSING_SPACE.finditer(text, *match.span())]
        if stops and _ADDRESS.search(match[0]):
            stops = []
        for left, right in pairwise([match.start(), *stops, match.end()]):
            if plain := plain_form(text[left:right]):
                yield Passage(right - len(text[left:right].lstrip(_ZERO_WIDTH)), right, plain)


def _unwrap(lines: list[list[Passage]]) -> Iterator[list[Passage]]:
    """Join lines that were broken only because the next word did not fit."""
    lengths = [sum(len(word.plain) + 1 for word in line) for line in lines]
    width = min(max(lengths), _WIDEST_WRAP)
    paragraph = list(lines[0])
    for length, line in zip(lengths, lines[1:], strict=False):
        had_room = length + len(line[0].plain) < 0.6 * width
        listed = _LIST_ITEM.match(line[0].plain) and length + len(line[0].plain) < 0.9 * width
        if had_room or listed or length > _WIDEST_WRAP:
            yield paragraph
            paragraph = []
        paragraph += line
    yield paragraph


def _sentences(words: list[Passage]) -> Iterator[list[Passage]]:
    bare = [word.plain.translate(_ENCLOSURES) for word in words]
    bare = [_NOT_ABBREVIATIONS.get(word, word) or "-" for word in bare]
    starts = list(accumulate((len(word) + 1 for word in bare), initial=0))
    found = sentencex.get_sentence_boundaries("en", " ".join(bare))
    cuts = {bisect_left(starts, sentence["start_index"]) for sentence in found}
    for first, last in pairwise(sorted(cuts | {0, len(words)})):
        yield words[first:last]


def _shorten(words: list[Passage]) -> Iterator[Passage]:
    """Cut an endless sentence into readable pieces, at a clause where there is one."""
    first = clause = length = 0
    for index, word in enumerate(words):
        if length + len(word.plain) > MAX_SENTENCE_LENGTH and index > first:
            cut = clause if clause > first else index
            yield _join(words[first:cut])
            first, length = cut, sum(len(kept.plain) + 1 for kept in words[cut:index])
        length += len(word.plain) + 1
        if word.plain[-1] in ",;:-" and length > MAX_SENTENCE_LENGTH / 3:
            clause = index + 1
    yield _join(words[first:])


def _join(words: list[Passage]) -> Passage:
    return Passage(words[0].start, words[-1].end, " ".join(word.plain for word in words))
