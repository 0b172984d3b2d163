from robosoccer.tuning.study import TuneSettings
from robosoccer.tuning.trial import Pruner, pruning_bar

TUNE = TuneSettings(prune_trials=3)
BAR = pruning_bar([{10: 0.1, 40: 0.5}, {11: 0.2, 41: 0.6}, {10: 0.3, 40: 0.9}], TUNE)


def stopped_at(scores, tune=TUNE, bar=BAR):
    """The tenth of its budget at which a run with these validations is pruned."""
    pruner = Pruner(bar, tune)
    return next((tenth for tenth, score in enumerate(scores, 1) if pruner.hopeless(0, tenth / 10, score)), None)


def test_the_bar_is_the_median_once_enough_trials_have_a_value():
    assert 10 not in BAR
    assert (BAR[11], BAR[39], BAR[41], BAR[99]) == (0.2, 0.2, 0.6, 0.6)
    assert pruning_bar([{10: 0.5}] * 2, TUNE) == {}


def test_a_flat_run_is_pruned_but_not_before_half_its_budget():
    assert stopped_at([0.0] * 10) == 5
    assert stopped_at([0.0] * 10, TuneSettings(prune_after=1.0)) is None
    assert stopped_at([0.0] * 10, bar={}) is None


def test_a_slow_starter_is_spared_while_it_rises():
    assert stopped_at([0, 0, 0, 0, 0.05, 0.1, 0.2, 0.4, 0.7, 0.9]) is None
    assert stopped_at([0, 0, 0, 0, 0.05, 0.1, 0.1, 0.1, 0.1, 0.1]) == 8
    assert stopped_at([0.001 * tenth for tenth in range(10)]) == 5  # creeping is not rising


def test_a_dip_or_a_tie_is_no_reason_to_prune():
    assert stopped_at([0.7] + [0.0] * 9) is None
    assert stopped_at([0.6] * 10) is None


def test_several_seeds_share_one_curve():
    pruner = Pruner({}, TuneSettings(seeds=2))
    for run, share, score in [(0, 0.5, 0.2), (0, 1.0, 0.8), (1, 0.5, 0.4), (1, 1.0, 0.2)]:
        pruner.hopeless(run, share, score)
    assert {percent: round(value, 9) for percent, value in pruner.curve.items()} == {
        25: 0.2,
        50: 0.8,
        75: 0.6,
        100: 0.6,
    }
