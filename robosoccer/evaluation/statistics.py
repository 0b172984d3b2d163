"""Intervals and tests, all at 95%, and all from SciPy."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

Interval = tuple[float, float]


def wilson_interval(successes: int, total: int) -> Interval:
    low, high = stats.binomtest(successes, total).proportion_ci(method="wilson")
    return float(low), float(high)


def mean_interval(values: ArrayLike) -> Interval:
    """Student's interval for the mean. Values that are all the same, or a single one, give a point."""
    sample = np.asarray(values, float)
    if np.ptp(sample) == 0:
        return float(sample.mean()), float(sample.mean())
    low, high = stats.t.interval(0.95, len(sample) - 1, sample.mean(), stats.sem(sample))
    return float(low), float(high)


def bootstrap_interval(values: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The percentile interval for the mean over the first axis, which holds two or more runs.

    SciPy's default, BCa, is NaN when all runs score the same. The generator is seeded so that reports repeat.
    """
    sample = np.asarray(values, float)
    result = stats.bootstrap((sample,), np.mean, method="percentile", batch=500, rng=np.random.default_rng(0))
    return result.confidence_interval.low, result.confidence_interval.high


def welch_p(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Two-sided p for equal means, or None if there is no spread to judge by."""
    if min(len(first), len(second)) < 2 or np.ptp(first) == np.ptp(second) == 0:
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about lost precision, when one side is constant
        p = float(stats.ttest_ind(first, second, equal_var=False).pvalue)
    return p if math.isfinite(p) else None


def published_p(values: Sequence[float], mean: float, sd: float, runs: int) -> float:
    """Welch's two-sided p for two or more `values` against runs known only by their published figures."""
    ours = np.mean(values), np.std(values, ddof=1), len(values)
    return float(stats.ttest_ind_from_stats(*ours, mean, sd, runs, equal_var=False).pvalue)


def fisher_p(first: tuple[int, int], second: tuple[int, int]) -> float:
    """Two-sided p for equal success rates, each given as (successes, total)."""
    return float(stats.fisher_exact([[wins, total - wins] for wins, total in (first, second)]).pvalue)
