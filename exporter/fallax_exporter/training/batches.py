"""Pack items into the tensors that the network reads."""

import random
from collections.abc import Iterator, Sequence
from functools import cache

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fallax.analysis.cases import PARAPHRASE, CaseIndex, CaseInputs, Neighbour
from fallax.analysis.encoder import MAX_TOKENS, Encoder
from fallax.analysis.tokens import Tokens, mean_pooling, tokenize
from fallax_exporter.training.items import Item
from fallax_exporter.training.network import Network

# The model must still work when an admin's case base has nothing near.
_NO_CASES_RATE = 0.1


class CaseLookup:
    """Retrieval for training, in which a text never finds itself or a paraphrase."""

    def __init__(self, retriever: Encoder, index: CaseIndex, count: int) -> None:
        self._retriever, self._index, self._count = retriever, index, count
        self.neighbours = cache(self._neighbours)

    def _neighbours(self, sentence: str) -> list[Neighbour]:
        found = self._index.nearest(self._retriever.embed(sentence), 2 * self._count)
        return [case for case in found if case.similarity < PARAPHRASE][: self._count]

    def inputs(self, items: Sequence[Item], training: bool) -> CaseInputs:
        found = [
            [] if training and torch.rand(()) < _NO_CASES_RATE else self.neighbours(sentence)
            for item in items
            for sentence in item.sentences
        ]
        return self._index.adapter_inputs(found, self._count)


class Batcher:
    def __init__(self, tokenizer: Tokenizer, cases: CaseLookup | None, tokens: int) -> None:
        self._tokenizer, self._cases, self._tokens = tokenizer, cases, tokens

    def length(self, item: Item) -> int:
        return len(self._tokenize(item).ids)

    def batches(self, items: Sequence[Item], rng: random.Random) -> Iterator[list[Item]]:
        """Group items of like length, since padding costs as much as text."""
        lengths = [(self.length(item), rng.random(), item) for item in items]
        batch: list[Item] = []
        for length, _, item in sorted(entry for entry in lengths if entry[0] <= MAX_TOKENS):
            if batch and length * (len(batch) + 1) > self._tokens:
                yield batch
                batch = []
            batch.append(item)
        if batch:
            yield batch

    def case_inputs(self, items: Sequence[Item], training: bool) -> CaseInputs | None:
        return self._cases.inputs(items, training) if self._cases else None

    def logits(self, network: Network, items: Sequence[Item]) -> Tensor:
        device = network.encoder.device
        tokens = [self._tokenize(item) for item in items]
        ids = [torch.from_numpy(entry.ids) for entry in tokens]
        padding = network.encoder.config.pad_token_id or 0
        pooling = [
            torch.from_numpy(mean_pooling(entry, len(item.sentences))).to(device)
            for entry, item in zip(tokens, items, strict=True)
        ]
        cases = self.case_inputs(items, network.head.training) or ()
        logits: Tensor = network(
            pad_sequence(ids, batch_first=True, padding_value=padding).to(device),
            pad_sequence([torch.ones_like(row) for row in ids], batch_first=True).to(device),
            pooling,
            *(torch.from_numpy(array).to(device) for array in cases),
        )
        return logits.float()

    def _tokenize(self, item: Item) -> Tokens:
        return tokenize(self._tokenizer, item.sentences, item.context)
