"""Scores on LOGIC's own 13 classes."""

from collections.abc import Sequence

from fallax.analysis.sentences import Passage
from fallax.analysis.windows import Window
from fallax_exporter.data import catalog
from fallax_exporter.data.example import Example, Split, taxonomy
from fallax_exporter.data.logic import opening
from fallax_exporter.evaluation.metrics import Score, bootstrap, weighted_f1
from fallax_exporter.evaluation.public import Reader, Scores

CLASSES = [fallacy.id for fallacy in taxonomy("logic").fallacies]


def score_logic(reader: Reader, name: str, split: Split) -> Scores:
    """As the paper reports it: each text is read whole, and is known to hold a fallacy."""
    examples = catalog.load(name, split)
    windows = (Window((Passage(0, len(e.text), opening(e.text)),)) for e in examples)
    judgements = map(reader.analyzer.model.judge, windows)
    said = [CLASSES[judgement.probabilities[0, 1:].argmax()] for judgement in judgements]
    yield "weighted F1", score_classes(examples, said)


def score_classes(examples: Sequence[Example], said: Sequence[str | None]) -> Score:
    rows = [
        (CLASSES.index(example.labels[0]), CLASSES.index(label) if label else -1)
        for example, label in zip(examples, said, strict=True)
    ]
    return bootstrap(rows, weighted_f1)
