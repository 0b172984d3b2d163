from pathlib import Path

import pytest

from robosoccer.evaluation.statistics import welch
from robosoccer.experiments import summary
from robosoccer.experiments.summary import curve_rows, run_rows
from robosoccer.learning.config import load_config
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_folder import Run, RunRecord
from robosoccer.reports.loose_runs import as_experiments
from robosoccer.reports.tables import comparison_table, score_tables


def summary_rows(experiment):
    return summary.summary_rows(experiment.record, run_rows(experiment))


def comparison_rows(experiment):
    return summary.comparison_rows(experiment.record, run_rows(experiment))


# The free-kick paper's runs.
PAPER = {"independent": [1.0] * 2 + [0.0] * 8, "joint": [1.0] * 6 + [0.52, 0.78, 0.0, 0.0]}


def test_the_papers_runs_give_the_known_figures(staged_experiment, tmp_path):
    experiment = staged_experiment(tmp_path, PAPER)
    independent, joint = summary_rows(experiment)
    assert (independent["runs"], independent["successes"], joint["successes"]) == (10, 2, 6)
    assert (independent["success_low"], independent["success_high"]) == pytest.approx((0.0567, 0.5098), abs=1e-4)
    assert (independent["low"], independent["mean"], independent["high"]) == pytest.approx((0.0, 0.2, 0.5016), abs=1e-4)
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
    assert (zeros["low"], zeros["high"], one["low"], none["mean"]) == (0.0, pytest.approx(0.037, abs=1e-3), None, None)
    assert comparison_rows(experiment) == []
    assert welch([1.0, 1.0], [0.0, 0.0]) is None


def test_a_curve_is_the_mean_over_runs_inside_its_band(staged_experiment, tmp_path):
    rows = curve_rows(staged_experiment(tmp_path, {"only": [0.9, 0.3, 0.6]}))
    assert [row["steps"] for row in rows] == list(range(100, 1300, 100))
    assert [row["mean"] for row in rows[:4]] == pytest.approx([0.3, 0.4, 0.6, 0.6])
    assert all(0 <= row["low"] < row["mean"] < row["high"] <= 1 for row in rows)


def staged(scores, seed=0, shared=True, status="finished", capped=0.0, **record):
    """A keepaway run that plays 360 episodes of 10 s between validations, except for none before its first."""
    config = load_config("classic-keepaway/homogeneous", {"train.seed": seed, "team.shared": shared})
    rows = [
        MetricsRow(i, i, 360 * i, 10.0 if i else None, score, 0.1, {"timeout": capped}, {}, {})
        for i, score in enumerate(scores)
    ]
    record = RunRecord(status=status, seed=seed, versions={}, test_score=scores[-1], policy_steps=0, **record)
    return Run(Path(f"run-{shared}-{seed}"), config, {}, rows, record)


def test_pace_is_the_outer_quarters_and_the_simulated_time():
    (experiment,) = as_experiments([staged([2, 4, 50, 50, 50, 50, 10, 20])])
    (row,) = run_rows(experiment)
    assert (row["early_score"], row["late_score"], row["training_hours"]) == pytest.approx((3, 15, 7))


@pytest.mark.parametrize("status", ["unfinished", "diverged"])
def test_a_run_that_stopped_short_is_left_out(status):
    (experiment,) = as_experiments([staged([5, 6, 7, 8]), staged([1, 2], seed=1, status=status)])
    (row,) = summary_rows(experiment)
    assert (row["early_score"], row["late_score"]) == (5, 8)


def test_a_slow_start_is_found_though_the_teams_end_level():
    quick = [staged([12 + seed / 10, 15, 15, 15 + seed], seed) for seed in range(3)]
    slow = [staged([6 + seed / 10, 15, 15, 15 + seed], seed, shared=False) for seed in range(3)]
    (experiment,) = as_experiments(quick + slow)
    tests = {row["measure"]: row for row in comparison_rows(experiment)}
    assert tests["early_score"]["difference"] == pytest.approx(-6) and tests["early_score"]["p"] < 0.001
    assert tests["late_score"]["p"] == tests["score"]["p"] == pytest.approx(1)
    assert "Early (s)" in score_tables(experiment.record, summary_rows(experiment))[0].header
    verdicts = comparison_table(experiment.record, comparison_rows(experiment)).rows
    assert ["Early (s)", "lower"] in [[row[1], row[-1]] for row in verdicts]


def test_the_free_kick_has_steps_to_success_instead(staged_experiment, tmp_path):
    experiment = staged_experiment(tmp_path, {"one": [0.9, 0.8], "other": [0.85, 0.95]})
    rows = [*run_rows(experiment), *summary_rows(experiment)]
    assert not any("early_score" in row for row in rows)
    assert {"steps_to_success", "early_score"} & {row["measure"] for row in comparison_rows(experiment)} == {
        "steps_to_success"
    }


def test_the_capped_share_stands_beside_every_mean():
    runs = [
        staged([9 + seed, 15, 15, 18 - seed], seed, shared, capped=0.5 * shared)
        for seed in range(2)
        for shared in (True, False)
    ]
    (experiment,) = as_experiments(runs)
    cut, whole = score_tables(experiment.record, summary_rows(experiment))[0].rows
    assert sum("50.0% capped" in cell for cell in cut) == 3 and not any("capped" in cell for cell in whole)
    assert all(
        "50.0% capped" in row[2] for row in comparison_table(experiment.record, comparison_rows(experiment)).rows
    )
    assert {row["capped"] for row in curve_rows(experiment)} == {0.0, 0.5}


def test_loose_runs_of_unlike_simulators_are_not_pooled_and_a_resumed_one_is_marked():
    old = staged([1]).provenance  # it has no record, as in 0.1.0
    new = old.model_copy(update={"simulator": tuple(value + 1 for value in old.simulator)})
    records = [{}, {"provenance": old}, {"provenance": new}, {"provenance": new}, {"provenance": new, "earlier": [old]}]
    (experiment,) = as_experiments([staged([10 + seed], seed, **record) for seed, record in enumerate(records)])
    first, second, third = summary_rows(experiment)
    assert [(row["runs"], row["mean"]) for row in (first, second, third)] == [(2, 10.5), (2, 12.5), (1, 14)]
    assert not first["note"] and second["note"] == f"differs from {first['variant']} in the classic simulator"
    assert "resumed after a change in the classic simulator" in third["note"]
    verdicts = comparison_table(experiment.record, comparison_rows(experiment)).rows
    assert verdicts and all("the classic simulator" in row[-1] for row in verdicts)
