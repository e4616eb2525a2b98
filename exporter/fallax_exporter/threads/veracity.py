"""Train the veracity network, and set its confidence and band on threads that it has not seen."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from fallax.analysis.tokens import Floats
from fallax.analysis.verdicts import calibrated
from fallax.bundle import Band, Platt
from fallax.thread_schema import Verdict
from fallax.threads.features import GraphInputs
from fallax_exporter.evaluation.metrics import macro_f1
from fallax_exporter.threads.network import Ensemble, GraphNetwork, join_graphs
from fallax_exporter.training.loop import fit
from fallax_exporter.training.recipe import Veracity

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

_TARGETS = {"true": 1.0, "false": 0.0, "unverified": 0.5}
_BATCH_THREADS = 32
# A network that knows nothing still has to answer near a half, not backwards.
_LEAST_SLOPE = 0.05
_BAND_STEPS = 12
# However it scores, an estimate this close to a coin toss leans neither way.
_NARROWEST = Band(0.45, 0.55)


class Sample(NamedTuple):
    graph: GraphInputs
    verdict: Verdict
    group: str
    """Threads of one group are never split between training and development."""


class Estimator(NamedTuple):
    network: Ensemble
    calibration: Platt
    band: Band
    cross_validated_f1: float

    def verdicts(self, samples: Sequence[Sample]) -> list[Verdict]:
        logits = _logits(self.network, samples)
        return [self.band.verdict(calibrated(logit, self.calibration)) for logit in logits]


def train_estimator(samples: Sequence[Sample], settings: Veracity, seed: int) -> Estimator:
    """One network for each fold. Each thread is judged by the one that left its group out."""
    networks, logits = [], np.zeros(len(samples))
    folds = GroupKFold(settings.folds).split(samples, groups=[s.group for s in samples])
    for fold, (kept, left_out) in enumerate(folds):
        networks.append(_train([samples[n] for n in kept], settings, 100 * seed + fold))
        logits[left_out] = _logits(networks[-1], [samples[n] for n in left_out])
    gold = [sample.verdict for sample in samples]
    platt = _fit_platt(logits, gold)
    score, band = _best_band(np.array([calibrated(logit, platt) for logit in logits]), gold)
    return Estimator(Ensemble(networks).eval(), platt, band, score)


def verdict_rows(gold: Sequence[Verdict], said: Sequence[Verdict]) -> list[tuple[int, int]]:
    return [(VERDICTS.index(a), VERDICTS.index(b)) for a, b in zip(gold, said, strict=True)]


def _weights(verdicts: Sequence[Verdict]) -> list[float]:
    """How common true claims are in a data set says nothing of the thread that a reader brings."""
    counts = Counter(verdicts)
    return [len(verdicts) / len(counts) / counts[verdict] for verdict in verdicts]


def _train(samples: Sequence[Sample], settings: Veracity, seed: int) -> GraphNetwork:
    torch.manual_seed(seed)
    rng, weights = random.Random(seed), _weights([sample.verdict for sample in samples])
    basis = _principal_axes(np.concatenate([s.graph.texts for s in samples]), settings.text_width)
    network = GraphNetwork(settings, samples[0].graph.features.shape[1], basis)

    def loss(batch: list[Sample]) -> Tensor:
        logits = network(*join_graphs([sample.graph for sample in batch]))
        targets = torch.tensor([_TARGETS[sample.verdict] for sample in batch])
        return binary_cross_entropy_with_logits(logits, targets, reduction="sum")

    batches = [rng.choices(samples, weights, k=_BATCH_THREADS) for _ in range(settings.steps)]
    fit(network, {network: settings.learning_rate}, batches, loss)
    return network


def _principal_axes(texts: Floats, count: int) -> Tensor:
    """A few hundred threads cannot train hundreds of inputs."""
    if not texts.shape[1]:
        return torch.zeros(0, 0)
    # Left at unit length, so the text is no louder than the graph's features.
    axes: Tensor = torch.linalg.eigh(torch.from_numpy(texts[::4]).T.cov()).eigenvectors
    return axes[:, -count:].contiguous()


@torch.inference_mode()
def _logits(network: GraphNetwork | Ensemble, samples: Sequence[Sample]) -> list[float]:
    return list(network(*join_graphs([sample.graph for sample in samples])).tolist())


def _fit_platt(logits: NDArray[np.float64], gold: Sequence[Verdict]) -> Platt:
    """An unverified thread counts as half true and half false."""
    targets, weights = np.array([_TARGETS[v] for v in gold]), np.array(_weights(gold))
    centred = logits - (mean := float(np.average(logits, weights=weights)))
    fitted = LogisticRegression(fit_intercept=False).fit(
        np.tile(centred, 2)[:, None],
        np.repeat([1, 0], len(gold)),
        np.concatenate([targets * weights, (1 - targets) * weights]),
    )
    slope = max(float(fitted.coef_[0, 0]), _LEAST_SLOPE)
    return Platt(round(slope, 4), round(-slope * mean, 4))


def _best_band(probabilities: NDArray[np.float64], gold: Sequence[Verdict]) -> tuple[float, Band]:
    edges = np.quantile(probabilities, np.linspace(0, 1, _BAND_STEPS + 1)).round(4).tolist()
    lows = {min(edge, _NARROWEST.low) for edge in edges}
    highs = {max(edge, _NARROWEST.high) for edge in edges}
    scores = {
        band: macro_f1(np.array(verdict_rows(gold, list(map(band.verdict, probabilities)))))
        for band in (Band(*pair) for pair in product(sorted(lows), sorted(highs)))
    }
    best = max(scores, key=scores.__getitem__)
    return scores[best], best
