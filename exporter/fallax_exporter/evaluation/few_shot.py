"""The few-shot baseline of Sourati et al. (2023): a language model names the class."""

import random
import re
from collections.abc import Sequence

from fallax.enrichment.batch import answer_all
from fallax.enrichment.prompts import few_shot_prompt
from fallax.schema import NO_FALLACY
from fallax.settings import Settings
from fallax_exporter.data.example import Example


def few_shot_labels(
    examples: Sequence[Example], texts: Sequence[str], labels: Sequence[str], settings: Settings
) -> list[str | None]:
    """The label that each answer names first, or None. `examples` is the training split."""
    rng = random.Random(0)
    shots = [
        (rng.choice(own), _spoken(label))
        for label in labels
        if (own := [e.text for e in examples if (e.labels or (NO_FALLACY,))[0] == label])
    ]
    instruction = (
        "Classify the reasoning of the argument. Answer with exactly one of these classes and "
        f"nothing else: {', '.join(map(_spoken, labels))}."
    )
    answers = answer_all([few_shot_prompt(instruction, shots, text) for text in texts], settings)
    return [_named(answer or "", labels) for answer in answers]


def _spoken(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _named(answer: str, labels: Sequence[str]) -> str | None:
    words = f" {_spoken(answer)} "
    places = {label: words.find(f" {_spoken(label)} ") for label in labels}
    named = [label for label in labels if places[label] >= 0]
    return min(named, key=lambda label: (places[label], -len(label)), default=None)
