"""Scores on the public sets."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from fallax.analysis.analyzer import Analyzer
from fallax.analysis.windows import split_windows
from fallax.schema import Finding, Sensitivity
from fallax_exporter.data import catalog, labelled
from fallax_exporter.data.example import Example, Split
from fallax_exporter.evaluation import mafalda
from fallax_exporter.evaluation.metrics import (
    Score,
    bootstrap,
    calibration_error,
    f1,
    macro_f1,
    rate_per_thousand,
)

Scores = Iterator[tuple[str, Score]]


class Reader:
    """An analyzer at one sensitivity."""

    def __init__(self, analyzer: Analyzer, sensitivity: Sensitivity) -> None:
        self.analyzer, self._sensitivity = analyzer, sensitivity

    def findings(self, examples: Sequence[Example]) -> list[list[Finding]]:
        texts, contexts = [e.text for e in examples], [e.context for e in examples]
        return [r.findings for r in self.analyzer.analyze(texts, contexts, self._sensitivity)]

    def verdicts(self, examples: Sequence[Example]) -> list[Finding | None]:
        """A text's verdict is its most confident finding."""
        return [max(f, key=lambda f: f.confidence, default=None) for f in self.findings(examples)]


def score_prose(reader: Reader, name: str, split: Split) -> Scores:
    documents = catalog.load(name, split)
    count = sum(map(len, reader.findings(documents)))
    words = sum(len(document.text.split()) for document in documents)
    yield "findings per 1,000 words", rate_per_thousand(count, words)


def score_labelled(reader: Reader, name: str, split: Split) -> Scores:
    return _score_examples(reader, catalog.load(name, split))


def score_own(reader: Reader, examples: Sequence[Example]) -> Scores:
    yield from _score_examples(reader, examples)
    gold = [next(iter(example.labels), None) for example in examples]
    said = [verdict and verdict.fallacy for verdict in reader.verdicts(examples)]
    for label in sorted(set(filter(None, gold))):
        rows = [(a == label, b == label) for a, b in zip(gold, said, strict=True)]
        yield f"  {label} F1 ({gold.count(label)})", bootstrap(rows, f1)


def _score_examples(reader: Reader, examples: Sequence[Example]) -> Scores:
    pairs = list(zip(examples, reader.verdicts(examples), strict=True))
    fallacious = [(example, verdict) for example, verdict in pairs if example.labels]
    flagged = [(example, verdict) for example, verdict in pairs if verdict]
    if fallacious:
        yield "fallacious found", bootstrap([bool(v) for _, v in fallacious])
        yield (
            "right type found",
            bootstrap([bool(v and v.fallacy in e.labels) for e, v in fallacious]),
        )
    if len(fallacious) < len(pairs):
        yield "sound flagged", bootstrap([bool(v) for e, v in pairs if not e.labels])
    if 0 < len(fallacious) < len(pairs):
        yield "detection F1", bootstrap([(bool(e.labels), bool(v)) for e, v in pairs], f1)
        yield "detection precision", bootstrap([bool(e.labels) for e, _ in flagged])
        rights = [(v.confidence, v.fallacy in e.labels) for e, v in flagged]
        yield "type precision", bootstrap([right for _, right in rights])
        yield "calibration error", bootstrap(rights, calibration_error)
        labels = [*reader.analyzer.model.manifest.labels, *(e.labels[0] for e, _ in fallacious)]
        named = [
            (labels.index(e.labels[0]), labels.index(v.fallacy) if v else 0) for e, v in fallacious
        ]
        yield "type macro-F1, silence wrong", bootstrap(named, macro_f1)


def score_forced_choice(reader: Reader, name: str, split: Split) -> Scores:
    """As papers report it: the judge is told that there is a fallacy, and of which types."""
    model = reader.analyzer.model
    labels = model.manifest.labels
    examples = [e for e in catalog.load(name, split) if e.labels and e.labels[0] in labels]
    gold = [labels.index(example.labels[0]) for example in examples]
    choices = sorted(set(gold))
    chosen = []
    for example in examples:
        rows = np.concatenate(
            [model.judge(window).probabilities for window in split_windows(example.text)]
        )
        chosen.append(choices[rows.max(axis=0)[choices].argmax()])
    yield "type macro-F1, forced choice", bootstrap(list(zip(gold, chosen, strict=True)), macro_f1)


def score_mafalda(reader: Reader, name: str, split: Split) -> Scores:
    records = labelled.mafalda_records()
    sentences = [list(json.loads(record["sentences_with_labels"])) for record in records]
    found = reader.findings([Example(" ".join(text)) for text in sentences])
    scores = [
        mafalda.span_f1(record, text, mafalda.label_sentences(text, findings))
        for record, text, findings in zip(records, sentences, found, strict=True)
    ]
    yield "span F1, level 2", bootstrap(scores)
