"""Set a debate bundle's thresholds by how well they find the sentences that annotators marked."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.metrics import precision_recall_curve

from fallax import bundle
from fallax.analysis.analyzer import Analyzer
from fallax.bundle import Thresholds
from fallax.schema import Sensitivity
from fallax_exporter.data.example import Example
from fallax_exporter.evaluation.outcomes import Readings, marked_sentences, read_examples, snippets
from fallax_exporter.export.calibrate import LOWEST_THRESHOLD, fit_platt

# The beta of an F score: how much more a miss costs than a false alarm.
_BETAS: dict[Sensitivity, float] = {"strict": 0.4, "balanced": 0.8, "eager": 1.5}


def calibrate_debate(folder: Path, debates: Sequence[Example]) -> Readings:
    analyzer = Analyzer(folder)
    manifest = analyzer.model.manifest
    readings = read_examples(analyzer, [], debates)
    marked, suspicions, scores, rights = [], [], [], []
    for debate, reading in readings.labelled:
        marks = snippets(debate)
        for sentence, labels in marked_sentences(debate):
            marked.append(bool(labels))
            over = (c for c in reading.candidates if c.start <= sentence.start < c.end)
            suspicions.append(max((c.probability for c in over), default=LOWEST_THRESHOLD / 2))
        for found in reading.candidates:
            gold = (
                m.says["category"] for m in marks if m.start < found.end and found.start < m.end
            )
            scores.append(found.probability)
            rights.append(manifest.labels[found.label] in gold)
    precision, recall, levels = precision_recall_curve(marked, suspicions)
    judge, measured = {}, {}
    for name, beta in _BETAS.items():
        best = np.argmax((precision * recall / (beta**2 * precision + recall + 1e-9))[:-1])
        judge[name] = max(round(float(levels[best]) - 1e-4, 4), LOWEST_THRESHOLD)
        measured[f"precision_{name}"] = round(float(precision[best]), 3)
        measured[f"recall_{name}"] = round(float(recall[best]), 3)
    calibrated = replace(
        manifest,
        thresholds=Thresholds(0, judge),
        calibration=fit_platt(scores, rights),
        scores=manifest.scores | measured,
    )
    bundle.write_manifest(folder, calibrated)
    return readings
