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

_LONGEST_SENTENCE = 400
_LONGEST_PIECE = 200
_WIDEST_WRAP = 160

# A line goes on past a soft hyphen at its end, and mail's quotation marks are no part of it.
_LINE = re.compile(r"(?:> ?)*(?P<words>(?:\u00ad\r?\n|[^\r\n\u2028\u2029])+)")
_SOFT_HYPHEN = re.compile(r"\u00ad(?:\r?\n)?")
_ZERO_WIDTH = "\ufeff\u200b"
_ONE_LINE_BREAK = {"\n", "\r\n", "\r", "\u2028"}
_LIST_MARKER = re.compile(r"(?:[-+•]|#+|\d{1,2}[.)])$")
_WORD = re.compile(rf"(?:\u00ad\r?\n|\S){{1,{_LONGEST_PIECE}}}")
_LINK = re.compile(r"(?:https?://|www\.)[^\s)\]>]*[^\s)\]>.,;!?]")
_ADDRESS = re.compile(r"[/@\\]|www\.|\.(?:com|org|net|edu|gov|io|uk|py|js|txt|pdf|html)\b", re.I)
_MISSING_SPACE = re.compile(r"\w[\w\u00ad][.!?]+[\"'”’)]?(?=[^\W\d_][^.]|[^\W\d_]$)")
_TYPOGRAPHY = str.maketrans("‘’‚‛`“”„‟«»‐‑–—−", '\'\'\'\'\'""""""-----', "*")
_ENCLOSURES = str.maketrans("", "", "\"'()[]{}<>_")
_FOOTNOTES = re.compile(r"(?<=[.!?\"])(?:\[\w{1,4}\])+$|(?<=[a-z]{3}\.)\d{1,3}$")
_EMPHATIC_STOP = re.compile(r"[.?!]{2}$")
_NOT_ABBREVIATIONS = {"no.", "i.", "me.", "is.", "it.", "in.", "on.", "or.", "us.", "may.", "man."}


class Passage(NamedTuple):
    """A stretch of the original text, and its plain form."""

    start: int
    end: int
    plain: str
    fragment: bool = False
    """Whether it is one piece of a sentence that was too long to read whole."""


def plain_form(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _SOFT_HYPHEN.sub("", text).replace("´", "'"))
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
        words = list(_words(text, *line.span("words")))
        if block and (not words or text[position : line.start()] not in _ONE_LINE_BREAK):
            yield block
            block = []
        if words:
            block.append(words)
        position = line.end()
    if block:
        yield block


def _words(text: str, start: int, end: int) -> Iterator[Passage]:
    # The plain form drops asterisks, which elsewhere are emphasis.
    if text.startswith("* ", start):
        yield Passage(start, start + 1, "-")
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
    marked = [len(line) > 1 and bool(_LIST_MARKER.match(line[0].plain)) for line in lines]
    # One marker alone may be a dash or a number that happened to be wrapped there.
    is_list = sum(marked) > 1
    paragraph: list[Passage] = []
    for number, line in enumerate(lines):
        before = lengths[number - 1]
        is_item = marked[number] and (is_list or not number)
        had_room = before + len(line[0].plain) < 0.6 * width
        ended = paragraph and before > _WIDEST_WRAP and paragraph[-1].plain[-1] in '.?!:")]'
        if paragraph and (is_item or had_room or ended):
            yield paragraph
            paragraph = []
        paragraph += line[is_item:]
    yield paragraph


def _sentences(words: list[Passage]) -> Iterator[list[Passage]]:
    bare = [_for_splitter(word.plain) for word in words]
    starts = list(accumulate((len(word) + 1 for word in bare), initial=0))
    found = sentencex.get_sentence_boundaries("en", " ".join(bare))
    cuts = {bisect_left(starts, sentence["start_index"]) for sentence in found}
    for first, last in pairwise(sorted(cuts | {0, len(words)})):
        yield words[first:last]


def _for_splitter(word: str) -> str:
    """It keeps a quotation whole, and without capitals it distrusts any stop but a simple one."""
    if word.isalpha():
        return word
    word = _FOOTNOTES.sub("", word).translate(_ENCLOSURES)
    return "end." if word in _NOT_ABBREVIATIONS or _EMPHATIC_STOP.search(word) else word or "-"


def _shorten(words: list[Passage]) -> Iterator[Passage]:
    """Cut an endless sentence into readable pieces, at a clause where there is one."""
    if len((whole := _join(words)).plain) <= _LONGEST_SENTENCE:
        yield whole
        return
    first = clause = length = 0
    for index, word in enumerate(words):
        if length + len(word.plain) > _LONGEST_PIECE and index > first:
            cut = clause if clause > first else index
            yield _join(words[first:cut], fragment=True)
            first, length = cut, sum(len(kept.plain) + 1 for kept in words[cut:index])
        length += len(word.plain) + 1
        if word.plain[-1] in ",;:-" and length > _LONGEST_PIECE / 3:
            clause = index + 1
    yield _join(words[first:], fragment=True)


def _join(words: list[Passage], fragment: bool = False) -> Passage:
    return Passage(words[0].start, words[-1].end, " ".join(word.plain for word in words), fragment)
