"""What the skills achieve, and how the statistics count it."""

import numpy as np
import pytest

from robosoccer.core.state import Motion
from robosoccer.games.soccer.layout import Skill

KEEPER = (-2.65, 0, 0)


@pytest.mark.parametrize(("skill", "y"), [(Skill.SHOOT_LEFT, 0.55), (Skill.SHOOT_RIGHT, -0.55)])
def test_a_shot_goes_to_its_corner(stage_on_both_engines, skill, y):
    game = stage_on_both_engines(1.5 + 0.3j, ours=[(1.0, 0.0, 0)])
    game.play(8, [skill], until=lambda: game.ball.real > 1.8)
    velocity = game.sign * game.match.state.balls["velocity"][0]
    assert game.ball.imag + (3 - game.ball.real) * velocity.imag / velocity.real == pytest.approx(y, abs=0.2)
    game.play(2)
    assert (game.count("shots"), game.count("goals_for")) == (1, 1)


def test_a_robot_goes_round_the_ball_and_shoots_past_the_keeper(stage):
    game = stage(1.8 + 0j, ours=[(2.2, 0.5, 0)], theirs=[(2.7, 0.25, np.pi)])
    game.play(14, [Skill.SHOOT], until=lambda: game.count("goals_for"))
    assert game.count("goals_for") == 1


@pytest.mark.parametrize(
    ("y", "motion"), [(0.0, Motion.STANDING), (0.42, Motion.DIVING), (-0.42, Motion.DIVING)], ids=str
)
def test_a_keeper_saves_in_the_cheapest_way(stage_on_both_engines, y, motion):
    game, motions = stage_on_both_engines(complex(-0.5, y), -1.5, ours=[KEEPER]), set()
    game.match.on_frame = lambda: motions.add(game.match.state.motion[0, 2 * game.side])
    game.play(3, [Skill.KEEP_GOAL])
    assert game.count("goals_against") == game.count("falls_suffered") == 0
    assert (Motion.DIVING in motions) == (motion == Motion.DIVING)


def test_a_keeper_needs_time_to_see_a_shot(stage):
    game = stage(-1.6 + 0.5j, -1.5, ours=[KEEPER]).play(0.5, [Skill.KEEP_GOAL])
    assert game.match.state.motion.max() <= Motion.WALKING
    assert game.play(1, [Skill.KEEP_GOAL]).count("goals_against") == 1


def test_nobody_dives_outside_the_penalty_area(stage):
    game, motions = stage(0.1 + 0.45j, -1.6, ours=[(-2.0, 0, 0)]), set()
    game.match.on_frame = lambda: motions.add(game.match.state.motion[0, 2 * game.side])
    game.play(2, [Skill.SAVE])
    assert Motion.WALKING in motions
    assert Motion.DIVING not in motions


def test_a_keeper_lets_a_wide_shot_go(stage):
    game = stage(-1.3 + 1.0j, -1.5, ours=[(-2.65, 0.6, 0)])
    assert not game.turn.mask[0, 0, Skill.SAVE]
    assert game.play(1, [Skill.KEEP_GOAL]).match.state.motion.max() <= Motion.WALKING


def test_a_stopped_shot_is_a_save(stage):
    game = stage(-0.4 + 0j, ours=[KEEPER], theirs=[(0.0, 0, np.pi)])
    game.play(8, [Skill.KEEP_GOAL], [Skill.SHOOT], until=lambda: game.ball.real < -0.7).play(3, [Skill.KEEP_GOAL])
    assert (game.count("saves"), game.count("goals_against")) == (1, 0)


def test_a_pass_counts_once_the_teammate_has_the_ball(stage):
    game = stage(-1.5 + 0j, ours=[(-1.9, 0, 0), (0.3, 0.6, 0)], theirs=[(2.7, 0, np.pi), (2.0, -1.7, np.pi)])
    game.play(8, [Skill.PASS], until=lambda: game.ball.real > -1.2).play(4)
    assert abs(game.ball - game.places[1]) < 0.9
    assert game.count("passes_made") == 0
    game.play(10, [Skill.WATCH, Skill.DRIBBLE], until=lambda: game.count("passes_made"))
    assert game.count("passes_made") == 1
    assert game.turn.passes[0] == 1 - game.side


def test_a_dribble_goes_round_a_robot(stage_on_both_engines):
    game = stage_on_both_engines(-1.0 + 0j, ours=[(-1.3, 0, 0)], theirs=[(0.0, 0.05, np.pi)])
    game.play(18, [Skill.DRIBBLE], until=lambda: game.places[0].real > 0.5)
    assert game.ball.real > game.places[0].real > 0.5
    assert game.turn.falls[0] == 0


def test_a_duel_is_settled(stage_on_both_engines):
    game = stage_on_both_engines(0.2 + 0j, ours=[(-0.4, 0, 0)], theirs=[(0.8, 0, np.pi)])
    game.play(10, [Skill.POKE], [Skill.POKE], until=lambda: abs(game.ball - 0.2) > 0.5)
    assert abs(game.ball - 0.2) > 0.5


def test_a_closed_skill_meets_the_ball_or_watches(stage):
    game = stage(2.0 + 0j).play(0.5, [Skill.SHOOT, Skill.SAVE])
    assert game.match.snapshot(0).activities[2 * game.side :][:2] == ("meet", "watch")
