"""Fallacies in political debates, with the joint loss of Goffredo et al. (2022)."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import cross_entropy

from fallax.analysis.sentences import Passage
from fallax.analysis.turns import speech_windows
from fallax.analysis.windows import Window, context_tail
from fallax.schema import NO_FALLACY
from fallax_exporter.data.example import Example, Mark
from fallax_exporter.evaluation.outcomes import Readings
from fallax_exporter.export.calibrate_debate import calibrate_debate
from fallax_exporter.methods.base import Method
from fallax_exporter.training.batches import Batcher, CaseLookup
from fallax_exporter.training.items import Item, overlaps
from fallax_exporter.training.network import Network
from fallax_exporter.training.recipe import Stage

_ALPHA = 0.5
_TRIM_RATE = 0.6
_UNKNOWN = -100
# The sub-category is the snippet's own label, only finer.
_LOSS_OF = {"subcategory": "snippet"}


class DebateMethod(Method):
    def items(self, example: Example) -> Iterator[Item]:
        marks = example.marks
        if example.span and example.labels:
            marks = (Mark(*example.span, {"category": example.labels[0]}),)
        for window in speech_windows(example.text, example.context, self.recipe.speech.context):
            nearby = [m for m in marks if m.start < window.span.end and m.end > window.span.start]
            targets = tuple(self._targets(sentence, nearby) for sentence in window.sentences)
            suspects = tuple(n for n, says in enumerate(targets) if "category" in says)
            # A window is drawn as its rarest category.
            labels = sorted((targets[n]["category"] for n in suspects), key=self._weight)[-1:]
            yield Item(
                window.plain, window.context, tuple(labels), suspects, True, (), targets=targets
            )

    def windows(self, example: Example) -> Iterator[Window]:
        """As the ablation reads a debate: with no context, each sentence is alone."""
        speech = self.recipe.speech
        for window in speech_windows(example.text, example.context, speech.context):
            if speech.context:
                yield window
            else:
                yield from (Window((sentence,)) for sentence in window.sentences)

    def vary(
        self, drawn: list[Item], pools: dict[str, list[Item]], rng: random.Random
    ) -> list[Item]:
        # Otherwise the lack of a context would give away the sets in which all is fallacious.
        contexts = [item.context for item in drawn if item.context] or [""]
        items = [item._replace(context=item.context or rng.choice(contexts)) for item in drawn]
        items = [self._trim(item, rng) if rng.random() < _TRIM_RATE else item for item in items]
        if self.recipe.speech.context:
            return items
        return [
            item._replace(sentences=(sentence,), targets=(says,))
            for item in items
            for sentence, says in zip(item.sentences, item.targets, strict=True)
        ]

    def batcher(self, tokenizer: Tokenizer, stage: Stage, cases: CaseLookup | None) -> Batcher:
        return _JointBatcher(tokenizer, stage, self)

    def calibrate(self, folder: Path) -> Readings:
        return calibrate_debate(folder, self.development())

    def _weight(self, category: str) -> float:
        return self.recipe.speech.weights.get(category, 1.0)

    def _targets(self, sentence: Passage, marks: Sequence[Mark]) -> dict[str, str]:
        covering = [mark for mark in marks if overlaps(sentence, mark.start, mark.end)]
        covering.sort(key=lambda mark: self._weight(mark.says.get("category", "")))
        fallacies = [mark for mark in covering if "category" in mark.says]
        kept = [mark for mark in covering if mark not in fallacies[:-1]]
        return {name: value for mark in kept for name, value in mark.says.items()}

    def _trim(self, item: Item, rng: random.Random) -> Item:
        """Shorter windows cost less, and teach that a fallacy's place says nothing."""
        centre = item.suspects or (rng.randrange(len(item.sentences)),)
        first = max(centre[0] - rng.randint(0, 2), 0)
        kept = slice(first, centre[-1] + 1 + rng.randint(0, 2))
        before = " ".join((item.context, *item.sentences[:first]))
        return item._replace(
            sentences=item.sentences[kept],
            targets=item.targets[kept],
            suspects=tuple(number - first for number in item.suspects),
            context=context_tail(before, rng.randint(0, self.recipe.speech.context)),
        )


class _JointBatcher(Batcher):
    def __init__(self, tokenizer: Tokenizer, stage: Stage, method: DebateMethod) -> None:
        super().__init__(tokenizer, stage, method.labels, None)
        self._speech = method.recipe.speech
        self._details = {name: list(values) for name, values in method.details.items()}

    def loss(self, network: Network, items: Sequence[Item]) -> Tensor:
        """Alpha times the mean of the snippet, context, component and relation losses."""
        sentences, speeches = self._vectors(network, items)
        sizes = [len(self._labels), *map(len, self._details.values())]
        categories, *details = network.head(sentences).split(sizes, -1)
        targets = [says for item in items for says in item.targets]
        weights = categories.new_tensor([i.weight for i in items for _ in i.sentences])
        by_label = categories.new_tensor([self._speech.weights.get(n, 1.0) for n in self._labels])
        gold = _numbers([says.get("category", NO_FALLACY) for says in targets], self._labels)
        snippet = cross_entropy(categories, gold.to(weights.device), by_label, reduction="none")
        # The speech as a whole is asked which fallacy it holds, not whether it holds one.
        gold = _numbers(
            [item.labels[0] if item.labels else None for item in items], self._labels[1:]
        )
        speech = network.head(speeches)[:, 1 : sizes[0]]
        losses = {"snippet": weights @ snippet, "context": _summed(speech, gold, by_label[1:])}
        for (name, values), logits in zip(self._details.items(), details, strict=True):
            # Every sentence has a component, so they would drown the few that have a fallacy.
            wanted = [says.get(name) if "category" in says else None for says in targets]
            loss = _summed(logits, _numbers(wanted, values))
            if name == "component":
                loss += _summed(logits, _numbers([s.get(name) for s in targets], values)) / 10
            key = _LOSS_OF.get(name, name)
            losses[key] = losses.get(key, 0) + loss / 2
        return _ALPHA * torch.stack([losses[name] for name in self._speech.losses]).mean()


def _numbers(names: Sequence[str | None], choices: Sequence[str]) -> Tensor:
    return torch.tensor([_UNKNOWN if name is None else choices.index(name) for name in names])


def _summed(logits: Tensor, gold: Tensor, weights: Tensor | None = None) -> Tensor:
    return cross_entropy(logits, gold.to(logits.device), weights, reduction="sum")
