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
from fallax_exporter.training.recipe import Calibration

# However quiet the model is on prose, it says nothing that it thinks this unlikely.
LOWEST_THRESHOLD = 0.2


def calibrate(
    folder: Path, recipe: Calibration, prose: Sequence[str], labelled: Sequence[Example]
) -> None:
    """Rewrite the manifest in `folder`."""
    manifest = bundle.read_manifest(folder)
    screen = 0.0
    if "screen" in manifest.encoders:
        screen = _screen_threshold(Analyzer(folder), prose, recipe.screen_share)
    lowest = Thresholds(screen, dict.fromkeys(SENSITIVITIES, LOWEST_THRESHOLD))
    bundle.write_manifest(folder, replace(manifest, thresholds=lowest))

    analyzer = Analyzer(folder)
    alarms = np.array([c.probability for text in analyzer.read(prose) for c in text.candidates])
    thousands = sum(len(text.split()) for text in prose) / 1000
    judge = {
        name: _threshold(alarms, int(recipe.false_alarms[name] * thousands))
        for name in SENSITIVITIES
    }
    rates = {
        f"false_alarms_{name}": round(float((alarms >= threshold).sum() / thousands), 3)
        for name, threshold in judge.items()
    }
    platt = _fit_platt(analyzer, labelled, judge["eager"])
    thresholds, scores = Thresholds(screen, judge), manifest.scores | rates
    bundle.write_manifest(
        folder, replace(manifest, thresholds=thresholds, calibration=platt, scores=scores)
    )


def _screen_threshold(analyzer: Analyzer, texts: Sequence[str], share: float) -> float:
    windows = [w for text in texts for w in split_windows(text) if not is_foreign(w.sentences)]
    suspicions = [analyzer.model.suspicion(window) for window in windows]
    lengths = [window.span.end - window.span.start for window in windows]
    return round(
        float(np.quantile(suspicions, 1 - share, weights=lengths, method="inverted_cdf")), 5
    )


def _threshold(alarms: np.ndarray, allowed: int) -> float:
    """The lowest threshold that lets no more than `allowed` false alarms through."""
    if len(alarms) <= allowed:
        return LOWEST_THRESHOLD
    return round(float(np.sort(alarms)[-allowed - 1]) + 1e-4, 4)


def _fit_platt(analyzer: Analyzer, examples: Sequence[Example], threshold: float) -> Platt:
    """Confidence is the chance that a finding names a fallacy that the labellers saw too."""
    labels = analyzer.model.manifest.labels
    scores, rights = [], []
    for example, reading in zip(examples, analyzer.read([e.text for e in examples]), strict=True):
        best = max(reading.candidates, key=lambda candidate: candidate.probability, default=None)
        if best and best.probability >= threshold:
            scores.append(best.probability)
            rights.append(labels[best.label] in example.labels)
    return fit_platt(scores, rights)


def fit_platt(scores: Sequence[float], rights: Sequence[bool]) -> Platt:
    if len(set(rights)) < 2:
        return Platt()
    fitted = LogisticRegression().fit([[logit(score)] for score in scores], rights)
    return Platt(round(float(fitted.coef_[0, 0]), 4), round(float(fitted.intercept_[0]), 4))
