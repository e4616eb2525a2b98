"""A finished stage, which chooses or labels the windows of a later one."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from fallax_exporter.training.batches import Batcher
from fallax_exporter.training.items import Item
from fallax_exporter.training.loss import worst_odds
from fallax_exporter.training.network import Network


class Model(NamedTuple):
    network: Network
    tokenizer: Tokenizer
    batcher: Batcher


class Teacher:
    """The model is loaded only if it is asked."""

    def __init__(self, load: Callable[[], Model], device: str) -> None:
        self._model, self._device = cache(load), device

    def rank(self, items: Sequence[Item]) -> list[Item]:
        """From the most suspicious to the least."""
        read = sorted(self._read(items), key=lambda pair: -pair[1].logsumexp(0).item())
        return [item for item, _ in read]

    def teach(self, items: Sequence[Item]) -> list[Item]:
        return [item._replace(taught=tuple(odds.tolist())) for item, odds in self._read(items)]

    def _read(self, items: Sequence[Item]) -> list[tuple[Item, Tensor]]:
        network, _, batcher = self._model()
        network.to(self._device)
        read: list[tuple[Item, Tensor]] = []
        with torch.inference_mode():
            for batch in batcher.batches(items, random.Random(0)):
                odds = worst_odds(batcher.logits(network, batch), batch)
                read += zip(batch, odds.cpu(), strict=True)
        return read
