"""Staged situations, on both engines."""

import numpy as np
import pytest

from robosoccer.behavior.pressing import TAKING_DISTANCE
from robosoccer.core.state import Placement
from robosoccer.engines.motions import Lie, topple
from robosoccer.games.game import Outcome
from robosoccer.games.keepaway.keepers import HOLD_TIME
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.keepaway.task import Keepaway
from robosoccer.games.match import Match
from robosoccer.games.one_side import OneSide
from robosoccer.policies.takers import Takers

HOLD = 0
HOLDER, FAR_MATE, FAR_TAKER = (-0.22, 0, 0), (1.5, 1.5, -2.4), (-2, -2, 0.8)


class Staged(Keepaway):
    def lay_out(self, seeds):
        return self.placement


@pytest.fixture(params=["planar", "bullet"])
def stage(request):
    """Begins an episode with robots at (x, y, heading), and returns the match and its first turn."""
    matches = []

    def begin(keepers, takers, ball=(0, 0), ball_velocity=(0, 0), **changes):
        settings = KeepawaySettings(keepers=len(keepers), takers=len(takers), **{"sensor_noise": 0} | changes)
        task = Staged(settings, 1)
        task.placement = Placement(*(np.array([part], float) for part in ([*keepers, *takers], ball, ball_velocity)))
        matches.append(OneSide(Match(settings, task, request.param, 1), 0, Takers()))
        return matches[-1], matches[-1].reset([0], [1])

    yield begin
    for match in matches:
        match.close()


def decide(match, action):
    return match.step(np.full((1, match.spec.players), action))


def hold_to_the_end(match, turn):
    while turn.deciding.any():
        turn = decide(match, HOLD)
    return turn


def to_ball(match, robot):
    return np.linalg.norm(match.state.poses[0, robot, :2] - match.state.ball[0])


def test_a_hold_pays_every_keeper_and_asks_the_holder_again(stage):
    match, turn = stage([FAR_MATE, HOLDER], [FAR_TAKER])
    assert (turn.time[0], turn.deciding.tolist()) == (0, [[False, True]])
    turn = decide(match, HOLD)
    assert turn.deciding.tolist() == [[False, True]]
    assert [*turn.reward[0], *turn.terms[0], turn.elapsed[0]] == pytest.approx([HOLD_TIME] * 4)
    assert match.snapshot(0).activities == ("get open", "hold", "chase")


@pytest.mark.parametrize(("action", "receiver"), [(1, 2), (2, 1)])
def test_a_pass_goes_to_the_kth_nearest_teammate_and_dies_at_its_feet(stage, action, receiver):
    keepers = [(-1.72, 0, 0), (1.7, 0.3, 3), (-0.3, -0.9, 2.5)]
    match, _ = stage(keepers, [(-2, 2, 0)], ball=(-1.5, 0), opponent_speed=0)
    turn = decide(match, action)
    assert np.flatnonzero(turn.deciding[0]).tolist() == [receiver]
    assert turn.passes[0] == 1
    assert np.linalg.norm(match.state.ball[0] - keepers[receiver][:2]) < 0.4
    assert turn.reward[0] == pytest.approx([turn.time[0]] * 3)


def test_a_pass_beyond_any_kick_is_fetched_by_the_kicker_and_not_counted(stage):
    match, _ = stage([(-6.22, 0, 0), (18, 0, 3.1)], [(-18, 18, 0)], ball=(-6, 0), size=40, opponent_speed=0)
    turn = decide(match, 1)
    assert (turn.deciding.tolist(), turn.passes[0]) == ([[True, False]], 0)
    assert match.state.ball[0, 0] > -3


def test_a_keeper_steps_into_the_way_of_a_ball_that_would_go_out(stage):
    match, turn = stage([(-2, -2, 0), (1.6, 0.25, 3.1)], [(-2, 2, 0)], (-1.5, 0), (1.65, 0), opponent_speed=0)
    assert turn.deciding.tolist() == [[False, True]]
    assert match.state.last_touch[0] == 1


def test_a_ball_over_the_line_is_out(stage):
    _, turn = stage([HOLDER, FAR_MATE], [FAR_TAKER], ball=(0, -2), ball_velocity=(0, -1))
    assert (turn.outcome[0], turn.time[0]) == (Outcome.OUT, pytest.approx(0.3))
    assert not turn.deciding.any()


@pytest.mark.parametrize(("beside", "outcome"), [(0.29, Outcome.TAKEN), (0.33, Outcome.OUT)])
def test_a_taker_takes_a_ball_that_passes_within_reach_between_two_ticks(stage, beside, outcome):
    # At 0.1 s the ball is 0.1 m short of the taker, and at 0.2 s as far beyond: 0.307 m from it both times.
    _, turn = stage([HOLDER, FAR_MATE], [(1.3, beside, 0)], ball=(1, 0), ball_velocity=(2.03, 0), opponent_speed=0)
    assert turn.outcome[0] == outcome


def test_a_shield_delays_a_lone_taker_but_not_for_ever(stage):
    taker, start = (0, 0.95, -1.57), 0.95
    match, turn = stage([(-0.15, 0.16, -0.8), (1.6, -1.6, 2.4)], [taker], time_limit=30)
    turn = hold_to_the_end(match, turn)
    assert (turn.outcome[0], turn.falls[0]) == (Outcome.TAKEN, 0)
    assert turn.time[0] > 1.5 * (start - TAKING_DISTANCE) / match.settings.opponent_speed
    assert to_ball(match, 2) == pytest.approx(TAKING_DISTANCE, abs=0.04)


def test_a_teammate_takes_over_from_a_fallen_holder(stage):
    match, _ = stage([(-0.35, 0, 0), (1.2, 0, 3.1)], [FAR_TAKER], opponent_speed=0)
    if match.engine_name == "bullet":
        match.match.engine.simulations[0].shove(0, -2 + 0j, 0.0)
    else:
        topple(match.state.robots[0, 0], match.match.engine.strides[0, 0], Lie.BACK.value)
    for _ in range(3):  # it takes a moment to fall
        turn = decide(match, HOLD)
    assert (turn.deciding.tolist(), turn.falls[0], turn.passes[0]) == ([[False, True]], 1, 0)


def test_a_third_taker_marks_the_keeper_near_it(stage):
    takers = [(-0.5, 0.5, -2), (0.5, -0.5, -2.7), (1.2, 0.6, 0)]
    match, _ = stage([(-1.7, -1.7, 0.8), (1.6, 1.6, -2.4)], takers, ball=(-1.55, -1.55))
    decide(match, HOLD)
    assert match.snapshot(0).activities[2:] == ("chase", "chase", "mark")


def test_the_time_limit_truncates_with_the_state_of_that_moment_for_everybody(stage):
    match, first = stage([HOLDER, FAR_MATE], [FAR_TAKER], time_limit=1.8)
    turn = decide(match, 1)
    assert (turn.outcome[0], turn.time[0]) == (Outcome.TIMEOUT, pytest.approx(1.8))
    assert match.spec.timeout_truncates
    taker_to_centre = np.linalg.norm(match.state.poses[0, 2, :2])
    assert turn.observation[0, :, 4] == pytest.approx([taker_to_centre] * 2, abs=1e-5)
    assert taker_to_centre < first.observation[0, 0, 4] - 0.2
