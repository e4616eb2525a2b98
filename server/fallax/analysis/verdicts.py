"""From the judge's probabilities to runs of sentences that carry a fallacy."""

import math
from typing import NamedTuple

from fallax.analysis.tokens import Floats
from fallax.bundle import Platt

# A neighbour joins a run when it is this suspect, beside the run's worst. Premises score low.
_JOIN_RATIO = 0.3
# In debates, labellers marked single sentences, and often two side by side.
_SPEECH_JOIN_RATIO = 0.95
_MAX_CONFIDENCE = 0.99


class Verdict(NamedTuple):
    first: int
    last: int
    label: int
    probability: float


def find_verdicts(probabilities: Floats, in_speech: bool = False) -> list[Verdict]:
    """Runs that never overlap, in order. A threshold only drops runs, and never reshapes one."""
    labels = probabilities[:, 1:].argmax(axis=1) + 1
    strengths = probabilities[:, 1:].max(axis=1)
    unclaimed = set(range(len(labels)))
    ratio = _SPEECH_JOIN_RATIO if in_speech else _JOIN_RATIO
    verdicts = []
    for peak in (-strengths).argsort(kind="stable").tolist():
        if peak not in unclaimed:
            continue
        alike = {n for n in unclaimed if labels[n] == labels[peak]}
        run = _around(peak, {n for n in alike if strengths[n] >= ratio * strengths[peak]})
        verdicts.append(Verdict(run[0], run[-1], int(labels[peak]), float(strengths[peak])))
        # The fainter edge of the same argument is not a second finding, except in speech.
        unclaimed.difference_update(run if in_speech else _around(peak, alike))
    return sorted(verdicts)


def _around(peak: int, members: set[int]) -> range:
    first = last = peak
    while first - 1 in members:
        first -= 1
    while last + 1 in members:
        last += 1
    return range(first, last + 1)


def name_details(
    logits: Floats, details: dict[str, dict[str, str | None]], fallacy: str
) -> dict[str, str]:
    """The likeliest value of each detail, among those that go with the fallacy."""
    scores, named = iter(logits.tolist()), {}
    for name, values in details.items():
        scored = dict(zip(values, scores, strict=False))
        if fitting := [value for value, owner in values.items() if owner in (None, fallacy)]:
            named[name] = max(fitting, key=scored.__getitem__)
    return named


def logit(probability: float) -> float:
    clipped = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(clipped / (1 - clipped))


def confidence(probability: float, calibration: Platt) -> float:
    return min(round(calibrated(logit(probability), calibration), 3), _MAX_CONFIDENCE)


def calibrated(score: float, calibration: Platt) -> float:
    return (1 + math.tanh((calibration.slope * score + calibration.intercept) / 2)) / 2
