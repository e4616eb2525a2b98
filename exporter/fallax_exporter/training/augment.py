"""Vary items in ways that must not change a verdict."""

import random
from collections.abc import Sequence

from fallax.analysis.windows import WINDOW_LENGTH, context_tail
from fallax_exporter.training.items import Item

_TRIM_RATE = 0.3
_NEIGHBOUR_RATE = 0.2
_CONTEXT_RATE = 0.12
_TYPO_RATE = 0.2


def augment(item: Item, pool: Sequence[Item], innocent: Sequence[str], rng: random.Random) -> Item:
    if len(item.sentences) > 2 and item.exact and rng.random() < _TRIM_RATE:
        item = _trim(item, rng)
    if innocent and rng.random() < _NEIGHBOUR_RATE:
        item = _add_neighbour(item, rng.choice(innocent), rng)
    if not item.context and rng.random() < _CONTEXT_RATE:
        # Clients send whatever came before, however unrelated, and fallacious as often as not.
        item = item._replace(context=context_tail(" ".join(rng.choice(pool).sentences)))
    if rng.random() < _TYPO_RATE:
        item = item._replace(sentences=tuple(_mistype(text, rng) for text in item.sentences))
    return item


def _trim(item: Item, rng: random.Random) -> Item:
    """Drop sound sentences from the ends, so that a fallacy's place says nothing."""
    first = rng.randint(max(item.suspects[0] - 1, 0), item.suspects[0])
    last = rng.randint(item.suspects[-1], len(item.sentences) - 1)
    suspects = tuple(number - first for number in item.suspects)
    return item._replace(sentences=item.sentences[first : last + 1], suspects=suspects)


def _add_neighbour(item: Item, sentence: str, rng: random.Random) -> Item:
    if sum(map(len, item.sentences)) + len(sentence) > WINDOW_LENGTH:
        return item
    if rng.random() < 0.5:
        return item._replace(sentences=(*item.sentences, sentence))
    suspects = tuple(number + 1 for number in item.suspects)
    return item._replace(sentences=(sentence, *item.sentences), suspects=suspects)


def _mistype(sentence: str, rng: random.Random) -> str:
    if len(sentence) < 12:
        return sentence
    at = rng.randrange(1, len(sentence) - 2)
    before, first, second, after = sentence[:at], sentence[at], sentence[at + 1], sentence[at + 2 :]
    slips = (second + first, second, first + first + second)
    return " ".join((before + rng.choice(slips) + after).replace("'", "").split())
