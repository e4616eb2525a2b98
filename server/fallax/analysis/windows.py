"""Group sentences into the windows that a model reads in one pass."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import pycld2

from fallax.analysis.sentences import Passage, plain_form, split_paragraphs
from fallax.schema import Span

WINDOW_LENGTH = 800
CONTEXT_LENGTH = 200
# A heading, a greeting or one premise on a line of its own belongs with its neighbour.
_SHORT_PARAGRAPH = 80


class Window(NamedTuple):
    sentences: tuple[Passage, ...]
    context: str = ""

    @property
    def plain(self) -> tuple[str, ...]:
        return tuple(sentence.plain for sentence in self.sentences)

    @property
    def span(self) -> Span:
        return Span(self.sentences[0].start, self.sentences[-1].end)


def split_windows(text: str, context: str | None = None) -> Iterator[Window]:
    """Every sentence lands in exactly one window. `context` is what the text follows."""
    before = context_tail(context or "")
    for paragraph in _merge_short(split_paragraphs(text)):
        for are_fragments, run in groupby(paragraph, lambda sentence: sentence.fragment):
            if are_fragments:
                # Read together, any long chain of clauses looks like a slippery slope.
                yield from (Window((fragment,)) for fragment in run)
            else:
                for sentences in _divide(list(run)):
                    yield Window(tuple(sentences), before)
                    before = context_tail(sentences[-1].plain)
            before = ""


def context_tail(context: str, length: int = CONTEXT_LENGTH) -> str:
    plain = plain_form(context)
    return plain if len(plain) <= length else plain[len(plain) - length :].partition(" ")[2]


def is_foreign(sentences: Sequence[Passage]) -> bool:
    text = " ".join(sentence.plain for sentence in sentences)
    reliable, _, languages = pycld2.detect(text, isPlainText=True)
    english = sum(percent for _, code, percent, _ in languages if code in ("en", "sco"))
    return bool(reliable) and english < 30


def _length(sentences: list[Passage]) -> int:
    return sum(len(sentence.plain) + 1 for sentence in sentences)


def _merge_short(paragraphs: Iterator[list[Passage]]) -> list[list[Passage]]:
    merged: list[list[Passage]] = []
    for paragraph in paragraphs:
        if merged and _belongs_with(merged[-1], paragraph):
            merged[-1] += paragraph
        else:
            merged.append(paragraph)
    if len(merged) > 1 and _belongs_with(merged[-1], merged[-2]):
        merged[-2:] = [merged[-2] + merged[-1]]
    return merged


def _belongs_with(paragraph: list[Passage], neighbour: list[Passage]) -> bool:
    if _length(paragraph) >= _SHORT_PARAGRAPH:
        return False
    # English must not be skipped along with a foreign neighbour. A few words tell no language.
    tells = min(_length(paragraph), _length(neighbour)) >= _SHORT_PARAGRAPH / 2
    return not tells or is_foreign(paragraph) == is_foreign(neighbour)


def _divide(paragraph: list[Passage]) -> Iterator[list[Passage]]:
    """Cut into near-equal parts, so that no last sentence is left to be read alone."""
    total = _length(paragraph)
    share = total / math.ceil(total / WINDOW_LENGTH)
    part: list[Passage] = []
    position, cut = 0, share
    for sentence in paragraph:
        if part and position + len(sentence.plain) / 2 > cut:
            yield part
            part, cut = [], cut + share
        part.append(sentence)
        position += len(sentence.plain) + 1
    yield part
