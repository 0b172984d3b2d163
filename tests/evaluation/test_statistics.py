"""95% intervals cover 95%, by simulation. With 600 draws, a true 95% comes out above 0.92."""

import numpy as np
import pytest

from robosoccer.evaluation.statistics import episode_interval, interquartile_mean, run_interval
from robosoccer.games.metrics import GOAL_RATE, GOAL_SHARE, POSSESSION, TURNOVER_RATE

DRAWS = 600


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


# A metric, how runs' scores are drawn, their true mean, and the least coverage that docs/reports.md allows for.
RUNS = {
    "normal": (POSSESSION, lambda rng, size: rng.normal(16, 2, size), 16, 0.92),
    "middling": (GOAL_RATE, lambda rng, size: rng.binomial(100, rng.beta(6, 6, size)) / 100, 0.5, 0.92),
    "near the ceiling": (GOAL_RATE, lambda rng, size: rng.binomial(100, rng.beta(97, 3, size)) / 100, 0.97, 0.91),
    "at the ceiling": (GOAL_RATE, lambda rng, size: rng.binomial(100, 0.998, size) / 100, 0.998, 0.92),
    "skewed": (POSSESSION, lambda rng, size: 20 - rng.gamma(2, 2, size), 16, 0.89),
}


@pytest.mark.parametrize("runs", [2, 3, 5, 10])
@pytest.mark.parametrize("kind", RUNS)
def test_the_interval_over_runs(kind, runs):
    metric, draw, truth, least = RUNS[kind]
    found = coverage(
        (run_interval(scores, metric, 100) for scores in draw(np.random.default_rng(runs), (DRAWS, runs))), truth
    )
    assert found >= least and (kind != "normal" or found <= 0.975)


@pytest.mark.parametrize("runs", [5, 8, 10, 25])
def test_the_interval_of_the_interquartile_mean(runs):
    samples = np.random.default_rng(runs).normal(16, 2, (DRAWS // 2, runs))
    assert coverage((interquartile_mean(scores, POSSESSION)[1] for scores in samples), 16) >= 0.92


def test_the_interquartile_mean_ignores_a_failed_run():
    assert interquartile_mean([0.0, 0.8, 0.9, 0.94, 1.0], GOAL_RATE)[0] == pytest.approx(0.88)
    assert interquartile_mean([0.0, 1.0, 1.0, 1.0, 1.0], GOAL_RATE) == (1.0, None)


@pytest.mark.parametrize(("matches", "share"), [(2, 0.5), (5, 0.7), (20, 0.98), (100, 0.5), (100, 0.9)])
def test_the_interval_of_a_goal_share_allows_for_one_sided_matches(matches, share):
    rng = np.random.default_rng(matches)
    goals = rng.poisson(3, (DRAWS, matches))
    scored = rng.binomial(goals, rng.beta(2 * share, 2 * (1 - share), goals.shape))
    found = coverage(
        (episode_interval(*parts, GOAL_SHARE) for parts in zip(1.0 * scored, 1.0 * goals, strict=True)), share
    )
    assert found >= 0.93 and (matches < 100 or found <= 0.98)


def test_the_interval_of_turnovers_a_second():
    lengths = np.random.default_rng(0).exponential(10, (DRAWS, 100))
    parts = zip(1.0 * (lengths < 15), np.minimum(lengths, 15), strict=True)
    assert 0.92 <= coverage((episode_interval(*part, TURNOVER_RATE) for part in parts), 0.1) <= 0.975


def test_nothing_to_judge_by_claims_nothing():
    assert episode_interval(np.zeros(9), np.zeros(9), GOAL_SHARE) == (0.0, 1.0)
    assert episode_interval(np.ones(1), np.ones(1), GOAL_SHARE) == (0.0, 1.0)
    assert run_interval([20.0, 20.0], POSSESSION, 100) is run_interval([0.5], GOAL_RATE, 100) is None
