import numpy as np
import pytest
from pytest import approx

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.keepaway.variables import layout
from robosoccer.games.play import play
from robosoccer.policies.chance import RandomChoices
from robosoccer.policies.keepers import THRESHOLDS, HandCodedKeepers, HoldKeepers, RandomKeepers, hand_coded_actions


@pytest.mark.parametrize(
    ("taker", "clearances", "angles", "action"),
    [
        (5.000001, (20, 20), (90, 90), 0),
        (5.0, (10, 1), (51, 80), 1),
        (3.0, (10, 1), (51, 88), 2),
        (3.0, (10, 5), (50, 70), 0),  # 90 is not enough
        (3.0, (10, 5), (60, 80), 1),  # the nearer teammate wins a tie
    ],
)
def test_the_benchmarks_hand_coded_rule(taker, clearances, angles, action):
    state = np.array([1, 8, 9, taker, 7, 1, 1, 1, 1, *clearances, *angles])
    assert hand_coded_actions(state, layout(3, 2), THRESHOLDS["classic-keepaway"]) == action


def test_a_given_threshold_replaces_the_games_own():
    game, timid = make_game("classic-keepaway"), HandCodedKeepers(pass_score=1000.0)
    assert play(game, timid, range(5)) == play(game, HoldKeepers(), range(5))
    assert timid.thresholds == (5, 4, 1000)


def test_random_keepers_choose_evenly_and_draw_only_where_someone_decides():
    game, worlds = make_game("classic-keepaway", worlds=2000, keepers=4), np.arange(2000)
    turn, prompt, delayed = game.reset(worlds, worlds), RandomKeepers(), RandomKeepers()
    for policy in (prompt, delayed):
        policy.join(game)
        policy.reset(worlds, worlds)
    delayed.act(turn._replace(deciding=np.zeros_like(turn.deciding)))
    actions = prompt.act(turn)
    assert (actions == delayed.act(turn)).all()
    assert np.bincount(actions[turn.deciding]) / turn.deciding.sum() == approx([0.25] * 4, abs=0.03)


def test_random_players_who_decide_together_without_masks_choose_apart():
    game, worlds = make_game("classic-keepaway", worlds=500, control="all"), np.arange(500)
    policy = RandomChoices()
    policy.join(game)
    policy.reset(worlds, worlds)
    actions = policy.act(game.reset(worlds, worlds)._replace(mask=None))
    assert (actions[:, 0] == actions[:, 1]).mean() == approx(1 / game.spec.action_size, abs=0.05)


@pytest.mark.parametrize("name", [HoldKeepers, RandomKeepers, HandCodedKeepers])
def test_keepers_refuse_the_free_kick(name):
    with pytest.raises(RobosoccerError, match="play keepaway, not free-kick"):
        name().join(make_game("free-kick", "planar"))
