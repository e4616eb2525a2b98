"""Check an exported classifier against the PyTorch network that it came from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from fallax.analysis.classifiers import softmax
from fallax.analysis.sessions import Part
from fallax.errors import BundleError
from fallax_exporter.training.items import Item
from fallax_exporter.training.run import Model

_LEAST_AGREEMENT = 0.93


@torch.inference_mode()
def check_agreement(
    trained: Model, folder: Path, items: Sequence[Item], label_count: int
) -> dict[str, float]:
    expected = [trained.batcher.logits(trained.network, [item]).numpy() for item in items]
    actual = list(trained.batcher.exported_logits(Part(folder), items))
    reference, result = (softmax(np.concatenate(r)[:, :label_count]) for r in (expected, actual))
    agreement = float((reference.argmax(1) == result.argmax(1)).mean())
    if agreement < _LEAST_AGREEMENT:
        raise BundleError(
            f"Once quantised, the {folder.name} agrees with PyTorch on only {agreement:.0%} of "
            f"sentences, and {_LEAST_AGREEMENT:.0%} is needed. Try another encoder."
        )
    drift = float(np.abs(reference - result).max(1).mean())
    return {
        f"{folder.name}_agreement": round(agreement, 4),
        f"{folder.name}_drift": round(drift, 4),
    }
