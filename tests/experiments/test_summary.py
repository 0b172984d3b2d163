import pytest

from robosoccer.evaluation.statistics import published_p, welch_p
from robosoccer.experiments.summary import comparison_rows, curves, summary_rows

# The free-kick paper's runs.
PAPER = {"independent": [1.0] * 2 + [0.0] * 8, "joint": [1.0] * 6 + [0.52, 0.78, 0.0, 0.0]}


def test_the_papers_runs_give_the_known_figures(staged_experiment, tmp_path):
    experiment = staged_experiment(tmp_path, PAPER)
    independent, joint = summary_rows(experiment)
    assert (independent["runs"], independent["successes"], joint["successes"]) == (10, 2, 6)
    assert (independent["success_low"], independent["success_high"]) == pytest.approx((0.0567, 0.5098), abs=1e-4)
    assert (independent["low"], independent["mean"], independent["high"]) == pytest.approx((0.0, 0.2, 0.5))
    assert (independent["median_steps_to_success"], joint["median_steps_to_success"]) == (150, 350)
    tests = {row["measure"]: row for row in comparison_rows(experiment)}
    assert (tests["successes"]["test"], tests["successes"]["p"]) == ("Fisher", pytest.approx(0.1698, abs=1e-4))
    assert (tests["score"]["test"], tests["score"]["difference"]) == ("Welch", pytest.approx(0.53))
    assert tests["score"]["p"] == pytest.approx(0.011, abs=1e-3)


def test_success_begins_at_the_threshold_and_divergence_counts_against(staged_experiment, tmp_path):
    (row,) = summary_rows(staged_experiment(tmp_path, {"only": [0.8, 0.79, None]}))
    assert (row["runs"], row["diverged"], row["successes"], row["mean"]) == (3, 1, 1, pytest.approx(0.795))


def test_equal_scores_and_single_runs_give_no_nan_and_no_test(staged_experiment, tmp_path):
    experiment = staged_experiment(tmp_path, {"zeros": [0.0] * 3, "one": [0.5], "none": []})
    zeros, one, none = summary_rows(experiment)
    assert (zeros["low"], zeros["high"], one["low"], none["mean"]) == (0.0, 0.0, None, None)
    assert comparison_rows(experiment) == []
    assert welch_p([1.0, 1.0], [0.0, 0.0]) is None


def test_published_figures_are_tested_like_the_runs_behind_them():
    ours, theirs = [14.0, 17.5, 15.0, 16.0], [17.0, 19.0, 21.0]
    assert published_p(ours, mean=19.0, sd=2.0, runs=3) == pytest.approx(welch_p(ours, theirs))


def test_a_curve_is_the_mean_over_runs_inside_its_band(staged_experiment, tmp_path):
    (curve,) = curves(staged_experiment(tmp_path, {"only": [0.9, 0.3, 0.6]}))
    assert curve.x.tolist() == list(range(100, 1300, 100))
    assert curve.mean[:4] == pytest.approx([0.3, 0.4, 0.6, 0.6])
    assert (curve.low < curve.mean).all() and (curve.mean < curve.high).all()
