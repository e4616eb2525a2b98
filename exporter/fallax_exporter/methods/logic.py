"""Case-based reasoning in the exact form of Sourati et al. (2023)."""

import random
from collections.abc import Iterator, Sequence
from functools import cache

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fallax.analysis.classifiers import JoinedClassifier
from fallax.analysis.sentences import plain_form
from fallax.analysis.sessions import Part
from fallax.analysis.tokens import Floats, join_tokens
from fallax.bundle import JudgeForm
from fallax.errors import InputError
from fallax.schema import Case
from fallax_exporter.data.example import Example
from fallax_exporter.data.logic import opening
from fallax_exporter.methods.base import Method
from fallax_exporter.training.batches import Batcher, CaseLookup
from fallax_exporter.training.items import Item, whole_item
from fallax_exporter.training.network import Head, JoinedHead, Network
from fallax_exporter.training.recipe import Stage

_LONGEST_ENRICHMENT = 200


class LogicMethod(Method):
    """With `neighbours = 0`, this is the paper's plain encoder."""

    @property
    def judge_form(self) -> JudgeForm:
        return "joined" if self.recipe.judge.neighbours else "window"

    def pool(self, name: str) -> list[Item]:
        pool = super().pool(name)
        if name != self.recipe.data_sets[0] or not (how := self.recipe.cases.balance):
            return pool
        from fallax_exporter.data.balancing import balance

        kept = {item.sentences[0] for item in pool}
        usable = {
            opening(e.text): e for e in self.examples(name, "train") if opening(e.text) in kept
        }
        added = balance(list(usable.values()), how, self.recipe.seed)
        return pool + [item for example in added for item in self.items(example)]

    def items(self, example: Example) -> Iterator[Item]:
        enrichment = example.enrichments.get(self.recipe.cases.representation, "")
        for item in whole_item(example):
            yield item._replace(
                sentences=(opening(example.text),),
                context="",
                enrichment=plain_form(enrichment)[:_LONGEST_ENRICHMENT],
            )

    def vary(
        self, drawn: list[Item], pools: dict[str, list[Item]], rng: random.Random
    ) -> list[Item]:
        return [item._replace(alone=rng.random() < self.recipe.cases.dropout) for item in drawn]

    def cases(self) -> list[Case]:
        """A share of the first training set, each case in the recipe's representation."""
        pool = super().pool(self.recipe.data_sets[0])
        count = round(self.recipe.cases.share * len(pool))
        chosen = random.Random(self.recipe.seed).sample(pool, count)
        return [Case(_represented(item), item.labels[0]) for item in chosen]

    def head(self, width: int, cases: CaseLookup | None) -> Head | JoinedHead:
        return JoinedHead(width, len(self.labels)) if cases else super().head(width, None)

    def batcher(self, tokenizer: Tokenizer, stage: Stage, cases: CaseLookup | None) -> Batcher:
        if not cases:
            return super().batcher(tokenizer, stage, None)
        return _JoinedBatcher(tokenizer, stage, self.labels, cases)

    def development(self) -> list[Example]:
        if self.recipe.cases.representation != "text":
            raise InputError(
                'Only the representation "text" can be served: the others need a language '
                "model's enrichment of every sentence. `fallax compare logic` scores them all."
            )
        return super().development()


def _represented(item: Item) -> str:
    return f"{item.sentences[0]} {item.enrichment}".strip()


class _JoinedBatcher(Batcher):
    def __init__(
        self, tokenizer: Tokenizer, stage: Stage, labels: Sequence[str], cases: CaseLookup
    ) -> None:
        super().__init__(tokenizer, stage, labels, None)
        self._lookup = cases
        self._ids = cache(lambda *texts: join_tokens(tokenizer, texts)[: stage.max_tokens])

    def length(self, item: Item) -> int:
        return len(self._ids(*self._joined(item)))

    def batches(self, items: Sequence[Item], rng: random.Random) -> Iterator[list[Item]]:
        """Texts with cases and without go apart, since their lengths say different things."""
        for alone in (False, True):
            yield from super().batches([item for item in items if item.alone == alone], rng)

    def logits(self, network: Network, items: Sequence[Item]) -> Tensor:
        own = [self._ids(_represented(item)) for item in items]
        joined = [self._ids(*self._joined(item)) for item in items]
        masks = (
            pad_sequence([torch.ones(len(ids), dtype=torch.bool) for ids in rows], True)
            for rows in (own, joined)
        )
        device = network.encoder.device
        own_vectors = network(own)
        vectors = own_vectors if all(item.alone for item in items) else network(joined)
        logits: Tensor = network.head(own_vectors, vectors, *(mask.to(device) for mask in masks))
        return logits

    def exported_logits(self, part: Part, items: Sequence[Item]) -> Iterator[Floats]:
        classifier = JoinedClassifier(part)
        for text, *cases in map(self._joined, items):
            yield classifier.logits(text, cases)[None]

    def _joined(self, item: Item) -> list[str]:
        """The cases' labels never reach the model."""
        text = _represented(item)
        return [text] if item.alone else [text, *self._lookup.texts(text)]
