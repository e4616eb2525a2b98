"""What a model said of labelled text, beside what the labellers said."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fallax.analysis.analyzer import Analyzer, Candidate, Reading
from fallax.analysis.sentences import Passage
from fallax.analysis.turns import speech_windows
from fallax.analysis.verdicts import confidence
from fallax.bundle import Manifest
from fallax.schema import NO_FALLACY, Sensitivity
from fallax_exporter.data.example import Example, Mark
from fallax_exporter.training.items import overlaps

Read = tuple[Example, Reading]


class Readings(NamedTuple):
    """One model's pass over development data, which any thresholds can then be applied to."""

    prose: list[Read]
    labelled: list[Read]
    words_per_second: float
    """On the prose, or on the labelled text if there is none."""


class Outcome(NamedTuple):
    gold: str
    """Where a coarse label covers several types, the one that was said if it is among them."""
    said: str
    confidence: float


def read_examples(
    analyzer: Analyzer, prose: Sequence[Example], labelled: Sequence[Example]
) -> Readings:
    analyzer.warm_up()
    parts, speeds = [], []
    for examples in (prose, labelled):
        began = time.perf_counter()
        texts, contexts = [e.text for e in examples], [e.context for e in examples]
        readings = analyzer.read(texts, contexts) if examples else []
        parts.append(list(zip(examples, readings, strict=True)))
        speeds.append(count_words(examples) / (time.perf_counter() - began + 1e-9))
    return Readings(parts[0], parts[1], speeds[0] or speeds[1])


def count_words(examples: Sequence[Example]) -> int:
    return sum(len(example.text.split()) for example in examples)


def flagged(manifest: Manifest, reading: Reading, sensitivity: Sensitivity) -> list[Candidate]:
    threshold = manifest.thresholds.judge[sensitivity]
    return [candidate for candidate in reading.candidates if candidate.probability >= threshold]


def outcomes(
    manifest: Manifest, read: Sequence[Read], sensitivity: Sensitivity = "balanced"
) -> Iterator[Outcome]:
    """One for each text, from its strongest finding, or for each sentence of a transcript."""
    for example, reading in read:
        for labels, candidates in _units(example, flagged(manifest, reading, sensitivity)):
            best = max(candidates, key=lambda candidate: candidate.probability, default=None)
            said = manifest.labels[best.label] if best else NO_FALLACY
            gold = said if said in labels else next(iter(labels), NO_FALLACY)
            sure = confidence(best.probability, manifest.calibration) if best else 0.0
            yield Outcome(gold, said, sure)


def _units(
    example: Example, found: list[Candidate]
) -> Iterator[tuple[Sequence[str], list[Candidate]]]:
    if not example.marks:
        yield example.labels, found
        return
    for sentence, labels in marked_sentences(example):
        yield labels, [c for c in found if c.start <= sentence.start < c.end]


def snippets(example: Example) -> list[Mark]:
    return [mark for mark in example.marks if "category" in mark.says]


def marked_sentences(example: Example) -> Iterator[tuple[Passage, list[str]]]:
    """Each sentence of a transcript, and the categories that labellers gave it."""
    marks = snippets(example)
    for window in speech_windows(example.text, None, 0):
        for sentence in window.sentences:
            yield (
                sentence,
                [m.says["category"] for m in marks if overlaps(sentence, m.start, m.end)],
            )
