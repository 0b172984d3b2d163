from pathlib import Path

import pytest

from robosoccer.experiments.summary import comparison_rows, run_rows, summary_rows
from robosoccer.learning.config import load_config
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_folder import Run, RunRecord
from robosoccer.reports.loose_runs import as_experiments
from robosoccer.reports.tables import comparison_table, score_tables


def staged(scores, seed=0, shared=True, status="finished"):
    """A keepaway run that plays 360 episodes of 10 s between validations, except for none before its first."""
    config = load_config("classic-keepaway/homogeneous", {"train.seed": seed, "team.shared": shared})
    rows = [MetricsRow(i, i, 360 * i, 10.0 if i else None, score, 0.1, {}, {}, {}) for i, score in enumerate(scores)]
    record = RunRecord(status=status, seed=seed, versions={}, test_score=scores[-1])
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
    assert "Early (s)" in score_tables(experiment)[0].header
    assert ["Early (s)", "lower"] in [[row[1], row[-1]] for row in comparison_table(experiment).rows]


def test_the_free_kick_has_steps_to_success_instead(staged_experiment, tmp_path):
    experiment = staged_experiment(tmp_path, {"one": [0.9, 0.8], "other": [0.85, 0.95]})
    rows = [*run_rows(experiment), *summary_rows(experiment)]
    assert not any("early_score" in row for row in rows)
    assert {"steps_to_success", "early_score"} & {row["measure"] for row in comparison_rows(experiment)} == {
        "steps_to_success"
    }
