"""What an export's report says, all measured on development data."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fallax.analysis.analyzer import Analyzer
from fallax.bundle import Manifest
from fallax.schema import NO_FALLACY, SENSITIVITIES, Sensitivity
from fallax_exporter.data.own import is_table
from fallax_exporter.evaluation.metrics import Score, rate_per_thousand
from fallax_exporter.evaluation.outcomes import (
    Outcome,
    Read,
    Readings,
    count_words,
    flagged,
    outcomes,
    read_examples,
)

# The model in service reads a sample, so that the comparison does not double an export's time.
_COMPARED_WORDS = 6_000
_BANDS = 5


class Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        return (
            f"{self.part:,} of {self.whole:,} ({self.part / self.whole:.0%})" if self.whole else "–"
        )


class TypeScore(NamedTuple):
    name: str
    recall: Share
    precision: Share

    @property
    def f1(self) -> float:
        return 2 * self.recall.part / (self.recall.whole + self.precision.whole)


class Band(NamedTuple):
    """Findings of like confidence."""

    low: float
    high: float
    confidence: float
    right: Share


class Totals(NamedTuple):
    found: Share
    right_type: Share
    sound_flagged: Share
    false_alarms: int
    words: int

    @property
    def rate(self) -> Score:
        return rate_per_thousand(self.false_alarms, self.words)


class Comparison(NamedTuple):
    name: str
    version: str
    ours: Totals
    theirs: Totals
    recalls: dict[str, tuple[Share, Share]]
    """Of each type: ours, then theirs."""
    new_labels: list[str]
    words_per_second: float


class Figures(NamedTuple):
    sets: str
    """The names of the data sets, and of no file."""
    totals: dict[Sensitivity, Totals]
    types: dict[str, TypeScore]
    confusion: Counter[tuple[str, str]]
    bands: list[Band]
    words_per_second: float
    device: str
    comparison: Comparison

    def summary(self) -> Iterator[str]:
        both = self.comparison
        yield f"Right type found: {both.ours.right_type}; {both.name}: {both.theirs.right_type}"
        if both.ours.sound_flagged.whole:
            ours, theirs = both.ours.sound_flagged, both.theirs.sound_flagged
            yield f"Sound text flagged: {ours}; {both.name}: {theirs}"
        if words := both.ours.words:
            yield (
                f"False alarms in {words:,} words: {both.ours.false_alarms}; "
                f"{both.name}: {both.theirs.false_alarms}"
            )
        for label in both.new_labels:
            if (score := self.types.get(label)) and score.recall.whole:
                yield f"{score.name} (new): found {score.recall}; findings right: {score.precision}"
        if missed := [t.name for t in self.types.values() if t.recall.whole and not t.recall.part]:
            yield f"Never found in development data: {', '.join(missed)}"


def measure(
    manifest: Manifest, readings: Readings, sets: Sequence[str], rival: Analyzer
) -> Figures:
    said = list(outcomes(manifest, readings.labelled))
    return Figures(
        ", ".join(dict.fromkeys("own" if is_table(name) else name for name in sets)),
        {name: _totals(manifest, readings, name) for name in SENSITIVITIES},
        _by_type(manifest, said),
        Counter((outcome.gold, outcome.said) for outcome in said),
        list(_bands([outcome for outcome in said if outcome.said != NO_FALLACY])),
        readings.words_per_second,
        rival.model.device,
        _compare(manifest, readings, rival),
    )


def _share(truths: Sequence[bool]) -> Share:
    return Share(sum(truths), len(truths))


def _totals(manifest: Manifest, readings: Readings, sensitivity: Sensitivity) -> Totals:
    said = list(outcomes(manifest, readings.labelled, sensitivity))
    fallacious = [outcome for outcome in said if outcome.gold != NO_FALLACY]
    return Totals(
        _share([o.said != NO_FALLACY for o in fallacious]),
        _share([o.said == o.gold for o in fallacious]),
        _share([o.said != NO_FALLACY for o in said if o.gold == NO_FALLACY]),
        sum(len(flagged(manifest, reading, sensitivity)) for _, reading in readings.prose),
        count_words([example for example, _ in readings.prose]),
    )


def _by_type(manifest: Manifest, said: Sequence[Outcome]) -> dict[str, TypeScore]:
    """The types that occur, among the labels or the findings."""
    names = {fallacy.id: fallacy.name for fallacy in manifest.fallacies}
    occurring = {label for o in said for label in (o.gold, o.said)} - {NO_FALLACY}
    return {
        label: TypeScore(
            names.get(label, label),
            _share([o.said == label for o in said if o.gold == label]),
            _share([o.gold == label for o in said if o.said == label]),
        )
        for label in dict.fromkeys([*names, *sorted(occurring)])
        if label in occurring
    }


def _bands(findings: Sequence[Outcome]) -> Iterator[Band]:
    for number in range(_BANDS):
        if band := [o for o in findings if int(o.confidence * _BANDS) == number]:
            mean = sum(o.confidence for o in band) / len(band)
            right = _share([o.said == o.gold for o in band])
            yield Band(number / _BANDS, (number + 1) / _BANDS, mean, right)


def _compare(manifest: Manifest, readings: Readings, rival: Analyzer) -> Comparison:
    ours = readings._replace(prose=_sample(readings.prose), labelled=_sample(readings.labelled))
    theirs = read_examples(rival, [e for e, _ in ours.prose], [e for e, _ in ours.labelled])
    their_manifest = rival.model.manifest
    our_types = _by_type(manifest, list(outcomes(manifest, ours.labelled)))
    their_types = _by_type(their_manifest, list(outcomes(their_manifest, theirs.labelled)))
    return Comparison(
        their_manifest.name,
        their_manifest.version,
        _totals(manifest, ours, "balanced"),
        _totals(their_manifest, theirs, "balanced"),
        {
            score.name: (score.recall, their_types[label].recall)
            for label, score in our_types.items()
            if score.recall.whole and label in their_types
        },
        [label for label in manifest.labels if label not in their_manifest.labels],
        theirs.words_per_second,
    )


def _sample(read: Sequence[Read]) -> list[Read]:
    chosen, words = [], 0
    for pair in random.Random(0).sample(read, len(read)):
        if words < _COMPARED_WORDS:
            chosen.append(pair)
            words += count_words([pair[0]])
    return chosen
