"""Staged situations, on both engines."""

import numpy as np
import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.state import Motion, Placement
from robosoccer.engines.motions import MAX_TRIES, Lie, topple
from robosoccer.games.catalog import make_game
from robosoccer.games.free_kick import layout
from robosoccer.games.free_kick.starts import draw_starts
from robosoccer.games.game import Outcome
from robosoccer.games.registry import game_settings

STAND = (1, -1, 0, 0, 0)
FORWARD = (1, -1, 1, 0, 0)
KICK = (-1, 1, 0, 0, 0)
AWAY = {"taker": (1, 2, 0), "receiver": (1, -2, 0), "defender": (0.3, 0.9, 0), "keeper": (4.3, 0.55, np.pi)}


class Staged:
    def __init__(self, engine, ball, velocity, robots, settings):
        self.game = make_game("free-kick", engine, **settings)
        poses, begin = np.array([list((AWAY | robots).values())], float), self.game.task.start

        def start(worlds, seeds):
            begin(worlds, seeds)
            return Placement(poses, np.array([ball], float), np.array([velocity], float))

        self.game.task.start = start
        self.state, self.turn = self.game.state, self.game.reset([0], [0])

    def step(self, taker=STAND, receiver=STAND, times=1):
        for _ in range(times):
            if self.turn.deciding.any():
                self.turn = self.game.step([[taker, receiver]])
        return self.turn

    def outcome(self):
        return self.step(times=31).outcome[0]


@pytest.fixture(params=["bullet", "planar"])
def stage(request):
    def make(ball, velocity=(0, 0), settings=None, **robots):
        return Staged(request.param, ball, velocity, robots, settings or {})

    return make


def test_a_fast_shot_counts_even_when_it_crosses_between_ticks(stage):
    game = stage(ball=(4.45, -0.3), velocity=(3.0, 0.0))
    turn = game.step()
    assert (turn.outcome[0], turn.time[0]) == (Outcome.GOAL, pytest.approx(0.1))
    assert turn.reward[0] == pytest.approx(20, abs=0.02)
    assert not turn.deciding.any()


@pytest.mark.parametrize(
    ("ball", "velocity", "outcome"),
    [
        ((4.2, -1.1), (1, 0), Outcome.OUT),
        ((3.0, 2.8), (0, 1), Outcome.OUT),
        ((0.1, -1.0), (-1, 0), Outcome.OUT),
        ((4.54, -0.4), (0, 0), Outcome.TIMEOUT),  # on the line is not over it
        ((3.5, 0.55), (1.5, 0), Outcome.LOST),
    ],
)
def test_each_ending(stage, ball, velocity, outcome):
    assert stage(ball, velocity, {"time_limit": 2}).outcome() == outcome


def test_each_attacker_sees_itself_first_and_the_clock_in_binary(stage):
    game = stage(ball=(2, 0.5))
    taker, receiver = game.step(times=6).observation[0]
    assert taker[layout.OWN_POSE] == pytest.approx(AWAY["taker"], abs=0.02)
    assert taker[layout.MATE_POSE] == pytest.approx(AWAY["receiver"], abs=0.02)
    assert (receiver[layout.OWN_POSE] == taker[layout.MATE_POSE]).all()
    assert taker[6:13] == pytest.approx((2, 0.5, 0, 0, 0.3, 0.9, 0.5), abs=0.05)
    assert taker[layout.CLOCK].tolist() == [0, 1, 1, 0, 0]


def test_walking_towards_the_ball_earns_the_distance_gained(stage):
    game = stage(ball=(3, 2))
    turn = game.step(FORWARD)
    gained = game.state.poses[0, 0, 0] - 1
    assert gained > 0.1
    assert turn.reward[0] == pytest.approx((gained, 0), abs=0.01)
    assert turn.terms[0] == pytest.approx((gained, 0, 0, 0), abs=0.01)


def test_a_pass_pays_its_kicker_and_the_team_but_not_the_receiver(stage):
    game = stage(ball=(2, 1), taker=(1.95, 1.2, -np.pi / 2), receiver=(2, -1.2, np.pi / 2))
    game.step(KICK)
    while game.state.ball[0, 1] > 0.9:
        game.step()
    before = game.state.ball[0, 1]
    turn = game.step()
    rolled = before - game.state.ball[0, 1]
    assert rolled > 0.5
    assert turn.reward[0] == pytest.approx((rolled, 0), abs=0.05)
    assert dict(zip(game.game.spec.reward_terms, turn.terms[0], strict=True))["pass"] == pytest.approx(rolled, abs=0.05)
    assert turn.team_reward[0] == pytest.approx(turn.terms[0].sum())
    assert game.step(times=2).passes[0] == 1


def test_a_kick_out_of_reach_is_refused_and_the_robot_walks(stage):
    game = stage(ball=(2.5, 2))
    game.step((-1, 1, -1, 0, 0), times=2)
    assert game.state.kicks[0, 0] == 0
    assert game.state.poses[0, 0, 0] < 0.85


def test_the_defender_waits_for_the_kick_and_then_chases_at_its_speed(stage):
    game = stage(ball=(2, -1), taker=(1.8, -1.05, 0), defender=(0.3, 2, -0.7), settings={"pitch_length": 14})
    game.step(times=2)
    assert game.state.poses[0, 2, :2] == pytest.approx((0.3, 2), abs=0.01)
    game.step(KICK)
    game.step(times=3)
    before = game.state.robots["position"][0, 2]
    game.step(times=3)
    assert abs(game.state.robots["position"][0, 2] - before) / 3 > 0.17


def test_the_keeper_side_steps_after_the_ball(stage):
    game = stage(ball=(2, -1.5))
    game.step(times=5)
    assert game.state.poses[0, 3, 1] < 0.55 - 5 * 0.11
    game.step(times=6)
    assert game.state.poses[0, 3, :2] == pytest.approx((4.3, -0.55), abs=0.1)


def test_robots_ordered_into_each_other_stay_upright(stage):
    game = stage(ball=(3, 2), taker=(1, 0, 0), receiver=(1.9, 0.02, np.pi))
    assert game.step(FORWARD, FORWARD, times=7).falls[0] == 0


def test_the_referee_stands_up_a_robot_that_gave_up_after_the_delay_and_clear_of_the_ball(stage):
    game = stage(ball=(1.3, 2), settings={"get_up_time": 1.5})
    robot = game.state.robots[0, 0]
    engine = game.game.match.engine
    topple(robot, engine.strides[0, 0], Lie.BACK.value)
    if game.game.match.engine_name == "bullet":
        engine.simulations[0].shove(0, -1 + 0j, 0.0)
    robot["failed_tries"] = MAX_TRIES
    assert game.step().falls[0] == 1
    assert game.game.snapshot(0).activities[0] == "fallen"
    assert game.step().falls[0] == 1
    assert game.state.motion[0, 0] == Motion.STANDING
    assert 0.44 < np.hypot(*(game.state.poses[0, 0, :2] - game.state.ball[0])) < 0.7  # on bullet it fell back


def test_starts_cover_both_sides_with_the_defender_on_the_shot_line():
    poses, ball, _ = draw_starts(game_settings({"name": "free-kick"}), np.arange(500))
    assert (ball[:, 0].min(), ball[:, 0].max()) == pytest.approx((1.8, 2.6), abs=0.02)
    assert (abs(ball[:, 1]).min(), abs(ball[:, 1]).max()) == pytest.approx((0.8, 1.6), abs=0.02)
    assert 0.4 < (ball[:, 1] > 0).mean() < 0.6
    assert (poses[:, 1, 1] * ball[:, 1] < 0).all()
    to_goal = (4.5, 0) - ball
    assert poses[:, 2, :2] == pytest.approx(ball + 0.75 * to_goal / np.linalg.norm(to_goal, axis=1, keepdims=True))


def test_removing_the_defender_changes_nothing_else():
    with_defender, without = (make_game("free-kick", "planar", defender=on).reset([0], [3]) for on in (True, False))
    assert (without.observation[..., layout.DEFENDER] == 0).all()
    with_defender.observation[..., layout.DEFENDER] = 0
    assert (with_defender.observation == without.observation).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"ball_side": [1.6, 0.8]}, "low <= high"), ({"pitch_width": 3}, "ball_side must lie between 0 and 1.2 m")],
)
def test_impossible_starts_are_refused(settings, message):
    with pytest.raises(RobosoccerError, match=message):
        make_game("free-kick", "planar", **settings)
