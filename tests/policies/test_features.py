import math

import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.games.free_kick.macros import can_kick
from robosoccer.policies.features import egocentric
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Seats, wire

IN_REACH, GOAL_MISS, MATE_MISS = 25, 30, 31


def features(heading, ball=(2.5, 1.0), velocity=(0.0, 0.0)):
    state = [2.5, 0.7, heading, 2.5, 3.0, 0.0, *ball, *velocity, 3.5, 0.7, 0.2, 0, 0, 0, 1, 0]
    return egocentric(np.float32([state]), 4.5)[0]


def test_things_are_seen_from_the_robot():
    seen = features(math.pi / 2, velocity=(0.1, 0.0))
    assert seen[0] == -0.5  # 8 s on the clock
    assert seen[6:12] == pytest.approx([1, 0, 0.5, 0, 0, -0.1], abs=1e-6)  # the ball: ahead, near, rolling right
    assert seen[14:18] == pytest.approx([1, 0, 0, -1], abs=1e-6)  # the teammate ahead, the defender on the right


def test_the_aim_changes_sign_where_a_kick_would_hit():
    at_goal = math.atan2(-1.0, 2.0)
    assert features(at_goal)[GOAL_MISS] == pytest.approx(0, abs=1e-6)
    assert features(at_goal - 0.1)[GOAL_MISS] > 0.25 > -0.25 > features(at_goal + 0.1)[GOAL_MISS]
    assert features(math.pi / 2)[MATE_MISS] == pytest.approx(0, abs=1e-6)


def test_the_reach_flag_says_whether_the_game_would_accept_a_kick():
    draws = np.random.default_rng(0).uniform([0, -0.4, 0], [0.6, 0.4, 0.6], (200, 3))
    accepted = [can_kick(complex(x, y), speed) for x, y, speed in draws]
    assert [features(0.0, (2.5 + x, 0.7 + y), (speed, 0))[IN_REACH] for x, y, speed in draws] == accepted
    assert 20 < sum(accepted) < 180


def test_features_are_finite_when_everything_is_in_one_place():
    assert np.isfinite(egocentric(np.zeros((1, 18), np.float32), 0.0)).all()


def test_scaled_keepaway_variables_are_shares_of_the_field_and_of_a_half_turn():
    game = make_game("classic-keepaway", worlds=4, keepers=4, takers=3, size=25)
    seats = Seats(wire(game, TeamSettings(features="scaled"), discrete=True), game)
    turn = game.reset(np.arange(4), np.arange(4))
    scaled = seats.observe(turn, seats.deciding(turn))
    assert len(scaled)
    np.testing.assert_allclose(scaled * ([25] * 16 + [180] * 3), turn.observation[turn.deciding], rtol=1e-6)
