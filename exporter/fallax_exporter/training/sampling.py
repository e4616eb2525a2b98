"""Choose the items that each epoch reads."""

import random
from collections.abc import Callable, Iterator, Sequence

from fallax_exporter.data import catalog
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.training.augment import augment
from fallax_exporter.training.items import Item, to_items
from fallax_exporter.training.recipe import Stage

Ranker = Callable[[Sequence[Item]], list[Item]]
"""Orders items from the most suspicious to the least."""

_INNOCENT_LENGTH = range(30, 120)


def training_items(name: str, held_out: HeldOutText) -> list[Item]:
    """The set's training split, less repeats and whatever overlaps a held-out text."""
    items = (item for example in catalog.load(name, "train") for item in to_items(example))
    unique = {item.sentences: item for item in items}
    return [
        item
        for item in unique.values()
        if not held_out.overlaps(" ".join(item.sentences))
        and not (item.context and held_out.overlaps(item.context))
    ]


def epochs(
    stage: Stage, held_out: HeldOutText, rank: Ranker | None, rng: random.Random
) -> Iterator[list[Item]]:
    pools = {name: training_items(name, held_out) for name in stage.data}
    innocent = [
        sentence
        for pool in pools.values()
        if not any(item.labels or item.unchecked for item in pool)
        for item in pool
        for sentence in item.sentences
        if len(sentence) in _INNOCENT_LENGTH
    ]
    for name, draw in stage.data.items():
        if draw.hardest and draw.windows and rank:
            pools[name] = rank(pools[name])[: draw.windows * stage.epochs]
        rng.shuffle(pools[name])
    for epoch in range(stage.epochs):
        drawn = []
        for name, draw in stage.data.items():
            pool, count = pools[name], draw.windows or len(pools[name])
            numbers = range(epoch * count, (epoch + 1) * count) if pool else ()
            drawn += [pool[n % len(pool)]._replace(weight=draw.weight) for n in numbers]
        yield [augment(item, drawn, innocent, rng) for item in drawn]
