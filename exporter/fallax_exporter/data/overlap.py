"""Find text that a held-out set also contains."""

import re
from collections.abc import Iterable, Iterator

from fallax.analysis.sentences import plain_form

NGRAM = 8


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", plain_form(text)))


def _ngrams(text: str) -> Iterator[int]:
    """A text too short for one n-gram counts as a whole."""
    words = words_of(text)
    return (hash(words[at : at + NGRAM]) for at in range(max(1, len(words) - NGRAM + 1)))


class HeldOutText:
    def __init__(self, texts: Iterable[str]) -> None:
        self._ngrams = {ngram for text in texts for ngram in _ngrams(text)}

    def overlaps(self, text: str) -> bool:
        return not self._ngrams.isdisjoint(_ngrams(text))
