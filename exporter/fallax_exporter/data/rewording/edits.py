"""A proposed change of wording, and the check that it keeps the meaning."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from fallax.errors import InputError

_BATCH = 48
_ENTAILED = 0.9
_WORDS_AROUND = 4
_NEGATION = re.compile(r"\b(?:no|not|never|none|nobody|nothing|neither|nor|cannot)\b|n['’]t\b")


class Edit(NamedTuple):
    start: int
    end: int
    wording: str


class Proposer(Protocol):
    """Its `repr` names its models, and is part of the key in the cache."""

    @property
    def rounds(self) -> int: ...

    def propose(self, texts: Sequence[str], round_number: int) -> list[list[Edit]]:
        """Edits for each text. A later round gives further ones, which are less promising."""


class Pretrained:
    """Loaded on first use, so that a run that is all in the cache loads nothing."""

    def __init__(self, kind: Any, name: str) -> None:
        self._kind, self._name = kind, name

    @cached_property
    def model(self) -> Any:
        return self._load(self._kind).requires_grad_(False)

    @cached_property
    def tokenizer(self) -> Any:
        return self._load(AutoTokenizer)

    def encode(self, *texts: Sequence[str], **options: bool) -> Any:
        return self.tokenizer(
            *texts, padding=True, truncation=True, max_length=256, return_tensors="pt", **options
        )

    def _load(self, kind: Any) -> Any:
        try:
            return kind.from_pretrained(self._name)
        except (OSError, ValueError) as error:
            raise InputError(f"Could not load the model {self._name}: {error}") from error


def in_batches[Output](
    texts: Sequence[str], run: Callable[[list[int]], list[Output]]
) -> list[Output]:
    """`run` is given the places of texts of like length, which spares it padding."""
    order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    outputs: dict[int, Output] = {}
    for places in chunks(order, _BATCH):
        outputs.update(zip(places, run(places), strict=True))
    return [outputs[place] for place in range(len(texts))]


def chunks[Output](items: list[Output], size: int) -> Iterator[list[Output]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class MeaningCheck:
    """An edit passes if the old and new words entail each other. Antonyms do not."""

    def __init__(self, name: str) -> None:
        self._judge = Pretrained(AutoModelForSequenceClassification, name)

    def keep(self, texts: Sequence[str], proposed: list[list[Edit]]) -> list[list[Edit]]:
        pairs = {
            (number, edit): _before_and_after(texts[number], edit)
            for number, edits in enumerate(proposed)
            for edit in edits
        }
        alive = [key for key, (old, new) in pairs.items() if _negations(old) == _negations(new)]
        for premise, hypothesis in ((0, 1), (1, 0)):
            verdicts = self._entails(
                [pairs[key][premise] for key in alive], [pairs[key][hypothesis] for key in alive]
            )
            alive = [key for key, entailed in zip(alive, verdicts, strict=True) if entailed]
        return [[edit for n, edit in alive if n == number] for number in range(len(texts))]

    def _entails(self, premises: list[str], hypotheses: list[str]) -> list[bool]:
        def run(places: list[int]) -> list[bool]:
            model = self._judge.model
            classes = {name.lower(): number for name, number in model.config.label2id.items()}
            inputs = self._judge.encode(
                [premises[n] for n in places], [hypotheses[n] for n in places]
            )
            chances = torch.softmax(model(**inputs).logits, -1)[:, classes["entailment"]]
            return [chance >= _ENTAILED for chance in chances.tolist()]

        return in_batches(premises, run)


def _before_and_after(text: str, edit: Edit) -> tuple[str, str]:
    """A short stretch of the sentence is cheap to read, and a change stands out in it."""
    if " " in (old := text[edit.start : edit.end]):
        return old, edit.wording
    left = " ".join(text[: edit.start].split(" ")[-_WORDS_AROUND - 1 :])
    right = " ".join(text[edit.end :].split(" ")[: _WORDS_AROUND + 1])
    return left + old + right, left + edit.wording + right


def _negations(text: str) -> int:
    return len(_NEGATION.findall(text.lower()))
