import numpy as np
import pytest

from robosoccer.behavior.avoidance import keep_clear
from robosoccer.behavior.detours import travel
from robosoccer.behavior.openings import covers, open_spot
from robosoccer.behavior.possession import shield
from robosoccer.behavior.pressing import mark, press
from robosoccer.behavior.rolling import meeting_place, resting_place, time_to_roll
from robosoccer.core.state import Command, Motion, Placement
from robosoccer.engines.engine import make_engine
from robosoccer.engines.gait import MAX_FORWARD, MAX_KICK_RANGE

both_engines = pytest.mark.parametrize("engine", ["planar", "bullet"])


def drill(engine, poses, seconds=0, skill=None, ball=(0, 0), ball_velocity=(0, 0)):
    """The robots and the ball after `skill(orders, robots, ball)` has given the orders for `seconds`."""
    physics, command, active = make_engine(engine, 1, len(poses), ()), Command(1, len(poses)), np.ones(1, bool)
    placement = Placement(*(np.array([part], float) for part in (poses, ball, ball_velocity)))
    physics.place(np.array([0]), np.array([1]), placement)
    robots, balls = physics.state.robots, physics.state.balls
    for _ in range(round(10 * seconds)):
        if skill:
            skill(command.orders[0], robots[0], balls[0])
        keep_clear(robots[:, None], command.orders, active, (-np.inf, np.inf))
        physics.step(command, active)
    physics.close()
    assert Motion.FALLEN not in robots["motion"]
    return robots[0], balls[0]


@both_engines
def test_the_ball_rolls_as_predicted(engine):
    (_, start), (_, halfway), (_, end) = (drill(engine, [(0, 2, 0)], t, ball_velocity=(0.6, 0.8)) for t in (0, 1, 3.5))
    assert abs(resting_place(start) - end["position"]) < 0.1
    assert time_to_roll(start, abs(halfway["position"])) == pytest.approx(1, abs=0.05)


def test_a_near_robot_cuts_the_ball_off_and_a_far_one_follows_it():
    (near, far), ball = drill("planar", [(2, 0.5, 0), (0, 3, 0)], ball_velocity=(1.6, 0))
    assert meeting_place(near, ball, MAX_FORWARD, 0.3) == pytest.approx(2, abs=0.4)
    assert meeting_place(far, ball, MAX_FORWARD, 0.3) == resting_place(ball)


@both_engines
def test_two_robots_that_meet_head_on_get_past_each_other(engine):
    def swap(orders, robots, ball):
        travel(orders[0], robots, 0, 0.7 + 1j, 0.0, MAX_FORWARD)
        travel(orders[1], robots, 1, -0.7 + 1j, 3.1, MAX_FORWARD)

    robots, _ = drill(engine, [(-0.7, 1, 0), (0.7, 1, np.pi)], 11, swap)
    assert robots["position"] == pytest.approx([0.7 + 1j, -0.7 + 1j], abs=0.1)


@both_engines
def test_a_shield_goes_round_the_ball_without_touching_it(engine):
    (robot,), ball = drill(
        engine, [(-0.22, 0, 0)], 8, lambda orders, robots, _: shield(orders[0], robots[0], 0j, 1 + 0.2j)
    )
    assert robot["position"] == pytest.approx(0.22 + 0.04j, abs=0.06)
    assert ball["last_touch"] == -1


@both_engines
def test_a_marker_ends_up_in_the_lane(engine):
    def marking(orders, robots, ball):
        mark(orders[0], robots, 0, 2 + 0j, 0j, MAX_FORWARD)

    (marker,), _ = drill(engine, [(1.2, 0.8, -1.5)], 6, marking)
    assert marker["position"] == pytest.approx(1.2, abs=0.08)


def test_two_takers_that_start_together_close_in_from_two_sides():
    def pressing(orders, robots, ball):
        press(orders, robots[None], np.array([ball]), 0, np.zeros(2, np.int64), MAX_FORWARD)

    robots, _ = drill("planar", [(-0.3, 0, 0), (3, 0, 3.1), (3.2, 0.45, 3.1)], 9, pressing)
    first, second = robots["position"][1:]
    assert np.angle(second / first) > 0.6
    assert max(abs(first), abs(second)) < 1.8


@pytest.mark.parametrize(("size", "ball"), [(4.5, -1.5 - 1.5j), (40.0, 10 + 10j)])
def test_an_open_spot_is_in_range_and_out_of_the_takers_shadow(size, ball):
    places = ball + np.array([-0.2, 3, 1.2])  # the holder, its teammate, and a taker right between them
    robots, _ = drill("planar", [(place.real, place.imag, 0) for place in places])
    spot = open_spot(robots, places[:2], 1, ball, size)
    assert covers(places[2], ball, places[1])
    assert not covers(places[2], ball, spot)
    assert 1.5 < abs(spot - ball) < MAX_KICK_RANGE
    assert max(abs(spot.real), abs(spot.imag)) < size / 2 - 0.5
