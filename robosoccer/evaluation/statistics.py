"""Intervals and tests, all at 95%. docs/reports.md gives their coverage."""

import math
import warnings
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # its parts load at first use, and scipy.stats takes longer than a short evaluation
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Floats
from robosoccer.games.game import ENDINGS, TALLIES
from robosoccer.games.metrics import Metric

Interval = tuple[float, float]

IQM_RUNS = 5  # the fewest whose interquartile mean is not their median
_Z = NormalDist().inv_cdf(0.975)


def is_rate(metric: Metric) -> bool:
    """Whether it is the share of episodes that end in certain ways."""
    return not metric.per and set(metric.of) <= set(ENDINGS)


def is_share(metric: Metric) -> bool:
    return is_rate(metric) or set(metric.of) <= set(metric.per)


def is_length(metric: Metric) -> bool:
    """Whether it is the length of an episode, which a time limit caps."""
    return not metric.per and metric.of == ("duration_s",)


def score_range(metric: Metric) -> Interval:
    """The scores that there can be. A task's own counts may be negative."""
    positive = {*metric.of, *metric.per} <= set(TALLIES)
    return (0.0, 1.0) if is_share(metric) else (0.0 if positive else -math.inf, math.inf)


def wilson_interval(successes: int, total: int) -> Interval:
    middle, half = successes + _Z**2 / 2, _Z * math.sqrt(successes * (total - successes) / total + _Z**2 / 4)
    low, high = (middle - half) / (total + _Z**2), (middle + half) / (total + _Z**2)
    return low if successes else 0.0, high if successes < total else 1.0


def _student(count: int) -> float:
    """Standard errors on each side of the mean of so many."""
    return float(scipy.special.stdtrit(count - 1, 0.975))


def mean_interval(values: ArrayLike, within: Interval = (-math.inf, math.inf)) -> Interval:
    """Student's interval for the mean. Values that are all the same, or a single one, give a point."""
    sample = np.asarray(values, float)
    if np.ptp(sample) < 1e-12:
        return float(sample.mean()), float(sample.mean())
    half = _student(len(sample)) * sample.std(ddof=1) / math.sqrt(len(sample))
    low, high = np.clip([sample.mean() - half, sample.mean() + half], *within)
    return float(low), float(high)


def run_interval(scores: Sequence[float], metric: Metric, episodes: int) -> Interval | None:
    """For the mean of runs' scores, each over `episodes`; None if they show nothing of their spread."""
    if len(scores) < 2:
        return None
    low, high = mean_interval(scores, score_range(metric))
    if low < high:
        return low, high
    # Near the ceiling, runs often tie. The luck of the episodes remains.
    return wilson_interval(round(low * episodes), episodes) if is_rate(metric) and 0 <= low <= 1 else None


def interquartile_mean(scores: Sequence[float], metric: Metric) -> tuple[float, Interval | None]:
    """The mean without the best and the worst quarter, and Tukey and McLaughlin's interval if the rest differ."""
    low, high = np.clip(scipy.stats.mstats.trimmed_mean_ci(scores, (0.25, 0.25)), *score_range(metric))
    return float(scipy.stats.trim_mean(scores, 0.25)), (float(low), float(high)) if high - low > 1e-12 else None


def episode_interval(of: Floats, per: Floats, metric: Metric) -> Interval:
    """For `sum(of) / sum(per)`, from what each of some independent episodes adds to both."""
    if is_rate(metric) and (per == 1).all():
        return wilson_interval(round(of.sum()), len(of))
    if not per.sum():
        return (0.0, 1.0) if is_share(metric) else (metric.otherwise, metric.otherwise)
    ratio = of.sum() / per.sum()
    linearised = ratio + (of - ratio * per) / per.mean()  # the delta method; without a `per`, these are `of`
    if not is_share(metric) or not 0 <= ratio <= 1:
        return mean_interval(linearised, score_range(metric))
    if len(of) < 2:
        return 0.0, 1.0
    # Korn and Graubard (1998): the goals of one match are not independent, so they count as fewer.
    spread = np.var(linearised, ddof=1) / len(of)
    size = min(per.sum(), ratio * (1 - ratio) / spread if spread > 1e-12 else np.count_nonzero(per))
    size *= (_Z / _student(len(of))) ** 2
    won, lost = ratio * size, (1 - ratio) * size
    low, high = scipy.special.betaincinv([won, won + 1], [lost + 1, lost], [0.025, 0.975])
    return float(low) if won else 0.0, float(high) if lost else 1.0


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    p: float  # two-sided


def welch(first: Sequence[float], second: Sequence[float]) -> Difference | None:
    """The first mean less the second, or None if there is no spread to judge by."""
    if min(len(first), len(second)) < 2 or np.ptp(first) == np.ptp(second) == 0:
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about lost precision, when one side is constant
        test = scipy.stats.ttest_ind(first, second, equal_var=False)
    found = Difference(*map(float, (np.mean(first) - np.mean(second), *test.confidence_interval(), test.pvalue)))
    return found if math.isfinite(found.p) else None


def fisher_p(first: tuple[int, int], second: tuple[int, int]) -> float:
    """Two-sided p for equal success rates, each given as (successes, total)."""
    return float(scipy.stats.fisher_exact([[wins, total - wins] for wins, total in (first, second)]).pvalue)
