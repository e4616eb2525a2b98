"""Choose the items that each epoch reads."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from fallax.errors import InputError
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.training.items import Item
from fallax_exporter.training.recipe import Draw, Stage

Ranker = Callable[[Sequence[Item]], list[Item]]
"""Orders items from the most suspicious to the least."""
Teacher = Callable[[Sequence[Item]], list[Item]]
"""Adds the judge's answer to each item."""


def usable_items(items: Iterable[Item], held_out: HeldOutText) -> list[Item]:
    """Less repeats, and whatever overlaps a held-out text."""
    unique = {(item.sentences, item.context): item for item in items}
    return [
        item
        for item in unique.values()
        if not held_out.overlaps(" ".join(item.sentences))
        and not (item.context and held_out.overlaps(item.context))
    ]


def epochs(
    stage: Stage,
    pools: dict[str, list[Item]],
    blank: str,
    rank: Ranker | None,
    teach: Teacher,
    rng: random.Random,
) -> Iterator[list[Item]]:
    """`blank` is the label by which a recipe draws the items that have none."""
    pools = {name: list(pool) for name, pool in pools.items()}
    for name, draw in stage.data.items():
        if draw.hardest and draw.windows and rank:
            pools[name] = rank(pools[name])[: draw.windows * stage.epochs]
        if draw.taught:
            # The judge is slow, so every epoch reads the same windows.
            drawn = pools[name] if draw.hardest else rng.sample(pools[name], len(pools[name]))
            pools[name] = teach(drawn[: draw.windows])
        rng.shuffle(pools[name])
    for epoch in range(stage.epochs):
        yield [
            item._replace(weight=draw.weight)
            for name, draw in stage.data.items()
            for pool, count in _quotas(pools[name], draw, blank)
            for item in _turn(pool, count, epoch)
        ]


def _quotas(pool: list[Item], draw: Draw, blank: str) -> Iterator[tuple[list[Item], int]]:
    if not draw.labels:
        yield pool, draw.windows or len(pool)
    for label, count in draw.labels.items():
        labelled = [item for item in pool if label in (item.labels or (blank,))]
        if not labelled:
            raise InputError(
                f"The recipe draws the label {label!r} from a set that has none of it."
            )
        yield labelled, count


def _turn(pool: list[Item], count: int, epoch: int) -> list[Item]:
    """Each epoch goes on from where the last one stopped."""
    return [pool[n % len(pool)] for n in range(epoch * count, (epoch + 1) * count) if pool]
