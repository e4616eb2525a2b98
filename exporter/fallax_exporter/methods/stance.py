"""A post's stance towards its thread's claim."""

import random
from collections.abc import Iterator

from fallax.schema import Case
from fallax.thread_schema import STANCES
from fallax_exporter.data.example import Example
from fallax_exporter.methods.base import Method
from fallax_exporter.training.items import Item, whole_item


class StanceMethod(Method):
    @property
    def labels(self) -> list[str]:
        return list(STANCES)

    def items(self, example: Example) -> Iterator[Item]:
        return whole_item(example)

    def vary(
        self, drawn: list[Item], pools: dict[str, list[Item]], rng: random.Random
    ) -> list[Item]:
        return drawn

    def cases(self) -> list[Case]:
        return []
