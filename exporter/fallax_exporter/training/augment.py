"""Vary items in ways that must not change a verdict."""

import random
from collections.abc import Iterable, Sequence

from fallax.analysis.windows import WINDOW_LENGTH, context_tail
from fallax_exporter.training.groups import swap_groups
from fallax_exporter.training.items import Item

_TRIM_RATE = 0.3
_NEIGHBOUR_RATE = 0.2
_CONTEXT_RATE = 0.12
_TYPO_RATE = 0.2
_INNOCENT_LENGTH = range(30, 120)


def augment(item: Item, pool: Sequence[Item], innocent: Sequence[str], rng: random.Random) -> Item:
    if len(item.sentences) > 2 and item.exact and rng.random() < _TRIM_RATE:
        item = _trim(item, rng)
    if innocent and rng.random() < _NEIGHBOUR_RATE:
        item = _add_neighbour(item, rng.choice(innocent), rng)
    if not item.context and rng.random() < _CONTEXT_RATE:
        # Clients send whatever came before, however unrelated, and fallacious as often as not.
        item = item._replace(context=context_tail(" ".join(rng.choice(pool).sentences)))
    if rng.random() < _TYPO_RATE:
        item = item.reworded(lambda sentence: _mistype(sentence, rng))
    return item


def disturb(item: Item, innocent: Sequence[str], rng: random.Random) -> Item:
    """Some of everything at once: neighbours, other groups and typos."""
    for _ in range(rng.randrange(3) if innocent else 0):
        item = _add_neighbour(item, rng.choice(innocent), rng)
    return swap_groups(item, rng).reworded(
        lambda sentence: _mistype(sentence, rng) if rng.random() < 0.5 else sentence
    )


def innocent_sentences(pools: Iterable[Sequence[Item]]) -> list[str]:
    """From the sets that hold no fallacy at all."""
    return [
        sentence
        for pool in pools
        if not any(item.labels or item.unchecked for item in pool)
        for item in pool
        for sentence in item.sentences
        if len(sentence) in _INNOCENT_LENGTH
    ]


def _trim(item: Item, rng: random.Random) -> Item:
    """Drop sound sentences from the ends, so that a fallacy's place says nothing."""
    first = rng.randint(max(item.suspects[0] - 1, 0), item.suspects[0])
    last = rng.randint(item.suspects[-1], len(item.sentences) - 1)
    suspects = tuple(number - first for number in item.suspects)
    return item._replace(sentences=item.sentences[first : last + 1], suspects=suspects)


def _add_neighbour(item: Item, sentence: str, rng: random.Random) -> Item:
    if sum(map(len, item.sentences)) + len(sentence) > WINDOW_LENGTH:
        return item
    before, after = ((), (sentence,)) if rng.random() < 0.5 else ((sentence,), ())
    return item._replace(
        sentences=before + item.sentences + after,
        originals=item.originals and before + item.originals + after,
        suspects=tuple(number + len(before) for number in item.suspects),
    )


def _mistype(sentence: str, rng: random.Random) -> str:
    if len(sentence) < 12:
        return sentence
    at = rng.randrange(1, len(sentence) - 2)
    before, first, second, after = sentence[:at], sentence[at], sentence[at + 1], sentence[at + 2 :]
    slips = (second + first, second, first + first + second)
    return " ".join((before + rng.choice(slips) + after).replace("'", "").split())
