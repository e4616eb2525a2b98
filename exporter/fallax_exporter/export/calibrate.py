"""Set a bundle's thresholds and confidence on development data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from fallax import bundle
from fallax.analysis.analyzer import Analyzer
from fallax.analysis.verdicts import logit
from fallax.analysis.windows import is_foreign, split_windows
from fallax.bundle import Platt, Thresholds
from fallax.schema import SENSITIVITIES
from fallax_exporter.data.example import Example
from fallax_exporter.evaluation.outcomes import Read, Readings, count_words, read_examples
from fallax_exporter.training.recipe import Calibration

# However quiet the model is on prose, it says nothing that it thinks this unlikely.
LOWEST_THRESHOLD = 0.2
# Too few findings to fit a curve to get this one, which is close to the shipped model's.
_FEWEST_FINDINGS = 30
_DOUBTFUL = Platt(0.5, -0.25)
_SCREEN_MISSES = 0.05


def calibrate(
    folder: Path,
    recipe: Calibration,
    prose: Sequence[Example],
    labelled: Sequence[Example],
    must_pass: Sequence[Example] = (),
) -> Readings:
    """Rewrite the manifest in `folder`. The screen lets nearly all of `must_pass` through."""
    manifest = replace(bundle.read_manifest(folder), screen_weight=recipe.screen_weight)
    screen = 0.0
    if "screen" in manifest.encoders:
        screen = _screen_threshold(Analyzer(folder), prose, recipe.screen_share, must_pass)
    lowest = Thresholds(screen, dict.fromkeys(SENSITIVITIES, LOWEST_THRESHOLD))
    bundle.write_manifest(folder, replace(manifest, thresholds=lowest))

    readings = read_examples(Analyzer(folder), prose, labelled)
    alarms = np.array([c.probability for _, text in readings.prose for c in text.candidates])
    thousands = count_words(prose) / 1000
    judge = {
        name: max(
            _threshold(alarms, int(recipe.false_alarms[name] * thousands)),
            recipe.lowest.get(name, 0),
        )
        for name in SENSITIVITIES
    }
    rates = {
        f"false_alarms_{name}": round(float((alarms >= threshold).sum() / thousands), 3)
        for name, threshold in judge.items()
    }
    platt = _fit_platt(manifest.labels, readings.labelled, judge["eager"])
    thresholds, scores = Thresholds(screen, judge), manifest.scores | rates
    bundle.write_manifest(
        folder, replace(manifest, thresholds=thresholds, calibration=platt, scores=scores)
    )
    return readings


def _screen_threshold(
    analyzer: Analyzer, prose: Sequence[Example], share: float, must_pass: Sequence[Example]
) -> float:
    windows = [w for e in prose for w in split_windows(e.text) if not is_foreign(w.sentences)]
    suspicions = [analyzer.model.suspicion(window) for window in windows]
    lengths = [window.span.end - window.span.start for window in windows]
    threshold = np.quantile(suspicions, 1 - share, weights=lengths, method="inverted_cdf")
    if must_pass:
        worst = [
            max(map(analyzer.model.suspicion, split_windows(e.text, e.context))) for e in must_pass
        ]
        # A handful of rows shows only roughly how low the next one may score.
        threshold = min(threshold, np.quantile(worst, _SCREEN_MISSES) / 2)
    return round(float(threshold), 5)


def _threshold(alarms: np.ndarray, allowed: int) -> float:
    """The lowest threshold that lets no more than `allowed` false alarms through."""
    if len(alarms) <= allowed:
        return LOWEST_THRESHOLD
    return min(round(float(np.sort(alarms)[-allowed - 1]) + 1e-4, 4), 1.0)


def _fit_platt(labels: Sequence[str], read: Sequence[Read], threshold: float) -> Platt:
    """Confidence is the chance that a finding names a fallacy that the labellers saw too."""
    scores, rights = [], []
    for example, reading in read:
        best = max(reading.candidates, key=lambda candidate: candidate.probability, default=None)
        if best and best.probability >= threshold:
            scores.append(best.probability)
            rights.append(labels[best.label] in example.labels)
    fitted = fit_platt(scores, rights) if len(scores) >= _FEWEST_FINDINGS else _DOUBTFUL
    return fitted if fitted.slope > 0 and len(set(rights)) > 1 else _DOUBTFUL


def fit_platt(scores: Sequence[float], rights: Sequence[bool]) -> Platt:
    if len(set(rights)) < 2:
        return Platt()
    fitted = LogisticRegression().fit([[logit(score)] for score in scores], rights)
    return Platt(round(float(fitted.coef_[0, 0]), 4), round(float(fitted.intercept_[0]), 4))
