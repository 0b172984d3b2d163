import pytest

from robosoccer import evaluate
from robosoccer.learning.config import load_config
from robosoccer.tuning.study import TuneSettings
from robosoccer.tuning.trial import FINAL_SEEDS, Pruning, run_final

TUNE = TuneSettings(prune_trials=3)
COMPLETE = [{10: 0.1, 40: 0.5}, {11: 0.2, 41: 0.6}, {10: 0.3, 40: 0.9}]  # none validated at the percents below


def stopped_at(scores, tune=TUNE, complete=COMPLETE):
    """The tenth of its budget at which a run with these validations is pruned."""
    pruning = Pruning(complete, tune)
    return next((tenth for tenth, score in enumerate(scores, 1) if pruning.hopeless(0, tenth / 10, score)), None)


def test_a_flat_run_below_the_median_is_pruned_but_not_before_half_its_budget():
    assert stopped_at([0.0] * 10) == stopped_at([0.59] * 10) == 5
    assert stopped_at([0.0] * 10, TuneSettings(prune_trials=3, prune_after=1.0)) is None
    assert stopped_at([0.0] * 10, complete=COMPLETE[:2]) is None


def test_a_slow_starter_is_spared_while_it_rises():
    assert stopped_at([0, 0, 0, 0, 0.05, 0.1, 0.2, 0.4, 0.7, 0.9]) is None
    assert stopped_at([0, 0, 0, 0, 0.05, 0.1, 0.1, 0.1, 0.1, 0.1]) == 8


def test_a_dip_or_a_tie_is_no_reason_to_prune():
    assert stopped_at([0.7] + [0.0] * 9) is None
    assert stopped_at([0.6] * 10) is None


def test_several_seeds_share_one_curve():
    pruning = Pruning([], TuneSettings(seeds=2))
    for run, share, score in [(0, 0.5, 0.2), (0, 1.0, 0.8), (1, 0.5, 0.4), (1, 1.0, 0.2)]:
        pruning.hopeless(run, share, score)
    assert {at: round(value, 9) for at, value in pruning.curve.items()} == {25: 0.2, 50: 0.8, 75: 0.6, 100: 0.6}


def test_a_second_seed_is_spared_while_it_rises_although_it_lowers_the_mean():
    for scores, stops in (([0.01 * tenth for tenth in range(9)], False), ([0.0] * 9, True)):
        pruning = Pruning(COMPLETE, TuneSettings(prune_trials=3, seeds=2))
        pruning.hopeless(0, 1.0, 0.7)
        assert any(pruning.hopeless(1, tenth / 10, score) for tenth, score in enumerate(scores, 1)) == stops


def test_a_team_that_meets_a_pool_is_scored_against_all_that_validate_it(tmp_path):
    attacks = ["free-kick/scripted", "free-kick/shoot"]
    small = {"train.steps": 500, "train.worlds": 8, "train.validation_episodes": 2, "learner.layers": [8]}
    config = load_config("free-kick/defence", small | {"train.validation_against": attacks})
    found, _ = run_final(config, tmp_path, TuneSettings(episodes=40), 0)
    each = [evaluate(tmp_path, engine="planar", episodes=40, seed=FINAL_SEEDS, against=one).score for one in attacks]
    assert each[0] != each[1] and found == pytest.approx(sum(each) / 2)
