"""Scores and their intervals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2

Rows = NDArray[np.float64]

_RESAMPLES = 1000
_CALIBRATION_BINS = 10


class Score(NamedTuple):
    """A value, and its 95% interval."""

    value: float
    low: float
    high: float


def bootstrap(rows: Sequence[object], measure: Callable[[Rows], float] = np.mean) -> Score:
    table = np.array(rows, np.float64)
    if not len(table):
        return Score(np.nan, np.nan, np.nan)
    samples = np.random.default_rng(0).integers(len(table), size=(_RESAMPLES, len(table)))
    low, high = np.percentile([measure(table[sample]) for sample in samples], [2.5, 97.5])
    return Score(float(measure(table)), float(low), float(high))


def rate_per_thousand(count: int, words: int) -> Score:
    """With the exact Poisson interval, which still means something at a count of zero."""
    low = chi2.ppf(0.025, 2 * count) / 2 if count else 0
    return Score(
        *(1000 * float(n) / words for n in (count, low, chi2.ppf(0.975, 2 * count + 2) / 2))
    )


def f1(rows: Rows) -> float:
    """Rows are (is so, was said to be)."""
    return float(2 * (rows[:, 0] * rows[:, 1]).sum() / max(rows.sum(), 1))


def macro_f1(rows: Rows) -> float:
    """Rows are (gold label, predicted label); the mean is over the gold labels."""
    return float(np.mean([f1((rows == label) * 1.0) for label in np.unique(rows[:, 0])]))


def weighted_f1(rows: Rows) -> float:
    """Like `macro_f1`, but each label counts as often as it is the gold one."""
    labels, counts = np.unique(rows[:, 0], return_counts=True)
    return float(np.average([f1((rows == label) * 1.0) for label in labels], weights=counts))


def calibration_error(rows: Rows) -> float:
    """Rows are (confidence, was right)."""
    bins = (rows[:, 0] * _CALIBRATION_BINS).astype(int)
    return float(np.abs(np.bincount(bins, rows[:, 0] - rows[:, 1])).sum() / len(rows))
