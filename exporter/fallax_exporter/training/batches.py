"""Pack items into the tensors that the network reads."""

import random
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from fallax.analysis.cases import PARAPHRASE, CaseIndex, CaseInputs, Neighbour
from fallax.analysis.classifiers import WindowClassifier
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.analysis.tokens import Floats, Tokens, mean_pooling, tokenize
from fallax_exporter.training.items import Item
from fallax_exporter.training.loss import batch_loss, disagreement, worst_odds
from fallax_exporter.training.network import Network
from fallax_exporter.training.recipe import Stage

# The model must still work when an admin's case base has nothing near.
_NO_CASES_RATE = 0.1


class CaseLookup:
    """Retrieval for training, in which a text never finds itself or a paraphrase."""

    def __init__(self, retriever: Encoder, index: CaseIndex, count: int) -> None:
        self._retriever, self._index, self._count = retriever, index, count
        self.width: int = index.vectors.shape[-1]
        self.neighbours = cache(self._neighbours)

    def _neighbours(self, sentence: str) -> list[Neighbour]:
        found = self._index.nearest(self._retriever.embed(sentence), 2 * self._count)
        return [case for case in found if case.similarity < PARAPHRASE][: self._count]

    def texts(self, sentence: str) -> list[str]:
        return [self._index.cases[case.number].text for case in self.neighbours(sentence)]

    def inputs(self, items: Sequence[Item], training: bool) -> CaseInputs:
        found = [
            [] if training and torch.rand(()) < _NO_CASES_RATE else self.neighbours(sentence)
            for item in items
            for sentence in item.originals or item.sentences
        ]
        return self._index.adapter_inputs(found, self._count)


class Batcher:
    """Feeds windows to a network that labels each of their sentences."""

    def __init__(
        self, tokenizer: Tokenizer, stage: Stage, labels: Sequence[str], cases: CaseLookup | None
    ) -> None:
        self._tokenizer, self._stage, self._labels, self._cases = tokenizer, stage, labels, cases

    def length(self, item: Item) -> int:
        return max(len(self._tokenize(read).ids) for read in (item, item.twin) if read)

    def fits(self, item: Item) -> bool:
        return self.length(item) <= self._stage.max_tokens

    def batches(self, items: Sequence[Item], rng: random.Random) -> Iterator[list[Item]]:
        """Group items of like length, since padding costs as much as text."""
        lengths = [(self.length(item), rng.random(), item) for item in items]
        batch: list[Item] = []
        for length, _, item in sorted(e for e in lengths if e[0] <= self._stage.max_tokens):
            if batch and length * (len(batch) + 1) > self._stage.batch_tokens:
                yield batch
                batch = []
            batch.append(item)
        if batch:
            yield batch

    def case_inputs(self, items: Sequence[Item], training: bool) -> CaseInputs | None:
        return self._cases.inputs(items, training) if self._cases else None

    def logits(self, network: Network, items: Sequence[Item]) -> Tensor:
        """A row for every sentence of every item, in order."""
        sentences, _ = self._vectors(network, items)
        cases = self.case_inputs(items, network.training) or ()
        logits: Tensor = network.head(
            sentences, *(torch.from_numpy(array).to(sentences.device) for array in cases)
        )
        return logits

    def loss(self, network: Network, items: Sequence[Item]) -> Tensor:
        if not (twins := [item.twin for item in items if item.twin]):
            return batch_loss(self.logits(network, items), items, self._labels)
        both = [*items, *twins]
        logits = self.logits(network, both)
        apart = disagreement(*worst_odds(logits, both).chunk(2))
        return batch_loss(logits, both, self._labels) / 2 + self._stage.consistency * apart

    def exported_logits(self, part: Part, items: Sequence[Item]) -> Iterator[Floats]:
        """The same logits, item by item, from the network's ONNX form."""
        classifier = WindowClassifier(part._replace(max_tokens=self._stage.max_tokens))
        for item in items:
            yield classifier.logits(item.sentences, item.context, self.case_inputs([item], False))

    def _vectors(self, network: Network, items: Sequence[Item]) -> tuple[Tensor, Tensor]:
        """The mean token vector of each sentence, and of each item with its context."""
        tokens = [self._tokenize(item) for item in items]
        hidden = network([entry.ids for entry in tokens])
        most = max(len(item.sentences) for item in items)
        pooling = np.zeros((len(items), most + 1, hidden.shape[1]), np.float32)
        for matrix, entry in zip(pooling, tokens, strict=True):
            matrix[:most, : len(entry.ids)] = mean_pooling(entry, most)
            matrix[most, : len(entry.ids)] = 1 / len(entry.ids)
        pooled = torch.from_numpy(pooling).to(hidden.device) @ hidden
        rows = [n * (most + 1) + s for n, i in enumerate(items) for s in range(len(i.sentences))]
        return pooled.flatten(0, 1)[rows], pooled[:, most]

    def _tokenize(self, item: Item) -> Tokens:
        return tokenize(self._tokenizer, item.sentences, item.context)
