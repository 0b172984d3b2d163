"""Staged situations, and the referee's calls."""

import numpy as np
import pytest

from robosoccer.core.field import FREE_KICK_DISTANCE
from robosoccer.games.soccer.layout import Own, Skill


def walk_blindly(state, command):
    command.kick[:], command.walk[:, :, 2] = 0, 0
    command.walk[:, 2:, 0], command.walk[:, 2:, 1] = 0.25, 0


BLIND = {"opponents": f"{__name__}:walk_blindly"}


def test_a_goal_is_counted_once_and_the_others_kick_off(stage_on_both_engines):
    game = stage_on_both_engines(2.9 + 0.3j, 3.0).play(2)
    assert (game.count("goals_for"), game.count("goals_against"), game.earned[0]) == (1, 0, 1)
    assert game.ball == pytest.approx(0, abs=0.01)
    assert game.restart == -1
    assert (game.places[:2].real < 0).all()
    assert (game.places[2:].real > 0).all()
    assert (abs(game.places[:2]) > FREE_KICK_DISTANCE).all()


def test_an_own_goal_counts_against(stage):
    game = stage(-2.5, -1.0).play(2)
    assert (game.count("goals_against"), game.earned[0], game.restart) == (1, -1, 1)


def test_a_ball_on_the_line_is_still_in_play(stage):
    game = stage(3.05 + 0j).play(1)
    assert (game.count("goals_for"), game.restart) == (0, 0)


@pytest.mark.parametrize(
    ("ball", "heading", "spot"),
    [(0.3 + 1.6j, np.pi / 2, 0.3 + 1.85j), (2.5 + 1.3j, 0, 2.4 + 1.1j), (-2.5 - 1.3j, np.pi, -2.85 - 1.85j)],
    ids=["kick-in", "goal kick", "corner"],
)
def test_a_ball_that_is_out_goes_to_the_other_team(stage, ball, heading, spot):
    way = np.exp(1j * heading)
    behind = ball - 0.11 * way  # so near that the ball starts at its toes
    game = stage(ball, 0.9 * way, ours=[(behind.real, behind.imag, heading)])
    game.play(6, until=lambda: game.restart != 0)
    assert game.restart == -1
    assert game.ball == pytest.approx(spot, abs=0.1)
    assert (abs(game.places[:2] - game.ball) > FREE_KICK_DISTANCE).all()
    assert not game.turn.mask[0, :, Skill.MEET :].any()


def test_opponents_keep_their_distance_until_the_time_is_up(stage):
    game = stage(seed=0)
    kickers, others = ("ours", "theirs")[:: int(game.restart)]
    for _ in range(19):
        game.play(0.5, **{others: [Skill.CLOSE_DOWN, Skill.POKE], kickers: []})
        assert (abs(game.places[2:] if others == "theirs" else game.places[:2]) > FREE_KICK_DISTANCE - 0.1).all()
    assert game.play(1).restart == 0
    assert game.turn.mask[0, :, Skill.MEET].all()


def test_no_goal_comes_straight_from_a_restart(stage):
    game = stage(seed=stage().side, pitch_length=4)
    assert not game.turn.mask[0, 0, Skill.SHOOT]
    assert game.turn.observation[0, 0, Own.INDIRECT] == 1
    game.match.state.robots["position"][0, 2 - 2 * game.side :][:2] += 1.2j  # out of the way
    game.play(10, [Skill.CLEAR], until=lambda: abs(game.ball) > 0.3).play(6, until=lambda: game.restart == -1)
    assert (game.count("goals_for"), game.restart) == (0, -1)
    assert game.ball.real == pytest.approx(1.4)


def test_standing_over_the_ball_gives_it_away(stage):
    game = stage(-2.6 + 0j, ours=[(-2.8, 0, 0)])
    assert game.play(9.5).restart == 0
    assert game.turn.observation[0, 0, Own.STALLING] > 0.9
    assert game.play(1).restart == -1
    assert game.ball == pytest.approx(-1.7)  # no nearer than the penalty mark


def test_a_second_defender_stops_outside_the_area(stage):
    game = stage(-1.0 + 1.5j, ours=[(-2.7, -0.3, 0), (-1.8, 0.4, np.pi)]).play(8, [Skill.WATCH, Skill.MOVE_BACK])
    assert game.places[1].real == pytest.approx(-2.4, abs=0.1)


def test_a_second_defender_in_the_area_is_put_just_outside(stage):
    game = stage(1.0 + 0j, ours=[(-2.7, -0.3, 0), (-2.7, 0.3, 0)])
    assert sorted(game.places[:2].real) == pytest.approx([-2.7, -2.3], abs=0.06)


@pytest.mark.parametrize("theirs", [[(2.5, 0, 0), (0, 1.5, np.pi / 2)], [(2.5, 0.8, 0), (2.5, -1.5, 0)]])
def test_users_opponents_stay_on_the_carpet_and_out_of_the_net(stage_home, theirs):
    game = stage_home(0.5, theirs=theirs, **BLIND)
    for _ in range(24):
        x, y = abs(game.play(0.5).places.real), abs(game.places.imag)
        assert (x < np.where(y < 0.8, 3.3, 3.7)).all()
        assert (y < 2.7).all()
    assert game.turn.falls[0] == 0
    assert abs(game.places[3] - complex(*theirs[1][:2])) > 0.5


def test_shaping_adds_up_to_nothing_over_a_round_of_play(stage):
    game = stage(seed=0)
    game.match.state.balls["velocity"][0] = 1.4j
    assert abs(game.play(4).ball.imag) == pytest.approx(1.85)
    game.match.state.balls["position"][0], game.match.state.balls["velocity"][0] = 2.0 + 0.5j, 0
    assert abs(game.play(0.5).earned[1]) > 0.2
    game.match.state.balls["velocity"][0] = 2.0
    game.match.task.rulings["indirect"] = 0
    assert abs(game.play(2).earned[0]) == 1
    assert game.earned[1] == pytest.approx(0)
