import math

import numpy as np
import pytest
from pytest import approx

from robosoccer.games.classic import interception, movement, positioning, skills
from robosoccer.games.classic.dynamics import REACH, kick_acceleration, predicted
from robosoccer.games.classic.interception import NO_PLAN
from robosoccer.games.classic.state import MATCH, Body
from robosoccer.games.keepaway.choices import Pass

EAST = 1 + 0j


def at(position, velocity=0, heading=1):
    return Body(complex(position), complex(velocity), complex(heading))


def launch(me, ball, command):
    return ball.velocity + kick_acceleration(me, ball, command)


def test_a_runner_dashes_turns_or_brakes_by_how_far_it_must_turn():
    runner = at(0, 0.4)
    ahead, aside, behind = (movement.move_to(runner, point, math.radians(7)) for point in (10 + 1j, 10j, -10 + 0j))
    assert (ahead.dash, ahead.turn) == (100, 0)
    assert (aside.dash, aside.turn) == (0, math.pi)
    assert predicted(runner, behind).velocity == approx(0)


@pytest.mark.parametrize(("distance", "speed"), [(5.0, 1.54), (10.0, 1.85), (15.0, 2.09), (20.0, 2.52)])
def test_a_pass_is_as_hard_as_its_length_needs(believed, distance, speed):
    me, ball = at(0), at(0.45, 0.1j)
    command, struck = skills.pass_ball(me, ball, believed(-9), 0.45 + distance + 0j, Pass.NORMAL.value)
    assert struck
    assert launch(me, ball, command) == approx(speed, abs=0.005)


def test_an_awkward_ball_is_teed_up_unless_a_taker_is_close(believed):
    me, ball, target = at(0), at(-0.8), -0.8 + 15j  # the pass needs power 129
    command, struck = skills.pass_ball(me, ball, believed(9), target, Pass.NORMAL.value)
    assert not struck
    assert ball.position + launch(me, ball, command) == approx(0.497)
    command, struck = skills.pass_ball(me, ball, believed(-2), target, Pass.NORMAL.value)
    assert struck and command.kick == 100
    assert np.angle(launch(me, ball, command)) == approx(math.pi / 2)


def test_a_pass_too_long_for_any_kick_goes_at_full_power_from_a_good_stance(believed):
    assert skills.pass_ball(at(0), at(0.5), believed(-9), 35 + 0j, Pass.NORMAL.value) == ((0, 0, 100, 0), True)
    assert not skills.pass_ball(at(0), at(-0.9), believed(-9), 35 + 0j, Pass.NORMAL.value)[1]


def test_a_pass_is_not_left_to_land_on_the_passer(believed):
    me, ball = at(0, 0.4), at(-1, 0.5)
    command, _ = skills.pass_ball(me, ball, believed(-9), 4 + 0j, Pass.NORMAL.value)
    assert ball.position + launch(me, ball, command) == approx(0.4 + 0.385)


@pytest.mark.parametrize(("forward", "distance"), [(1.0, 0.875), (-1.0, 0.595)])
@pytest.mark.parametrize(("heading", "side"), [(-170, 135), (170, -135)])
def test_the_ball_is_held_on_the_far_side_away_from_the_opponents_path(believed, forward, distance, heading, side):
    opponents = believed(9j, 3)
    opponents["heading"] = np.exp(1j * np.radians(heading))
    me, ball = at(0), at(0.5)
    command = skills.hold_ball(me, ball, opponents, forward)
    assert ball.position + launch(me, ball, command) == approx(distance * np.exp(1j * np.radians(side)))


def test_an_unpressed_holder_with_the_ball_in_place_faces_the_goal(believed):
    command = skills.hold_ball(at(9j), at(0.8 + 9j), believed(-9j), 1.0)
    assert (command.kick, command.turn) == approx((0, -math.atan(9 / 52.5)))


def test_a_ball_too_fast_to_place_is_stopped():
    me, ball = at(0), at(0.6j, 2j)
    assert launch(me, ball, skills.place(me, ball, -0.875j)) == approx(0)


@pytest.mark.parametrize(("point", "time"), [(1, 0), (3.4, 3), (3.5, 4), (3.4j, 4), (-2.4, 2), (-3.4, 4)])
def test_time_to_a_point_counts_turns_and_dashes(point, time):
    assert interception.time_to(at(0), complex(point), 5) == time


def test_the_quickest_keeper_is_the_one_the_ball_rolls_to_not_the_nearest(believed):
    assert interception.quickest(believed(-2, 9), believed(20j), at(0, 2)) == (1, 4)


def test_the_higher_shirt_wins_a_tie_and_a_quicker_taker_sets_the_point(believed):
    assert interception.quickest(believed(5j, -5j), believed(20), at(0))[0] == 1
    assert interception.quickest(believed(-4, 12), believed(2), at(0, 2))[0] == 0


def test_an_interceptor_meets_the_ball_when_it_said_it_would():
    me, ball = at(10 + 4j), at(0, 1.8)
    promised, planned = interception.meeting_time(me, ball, NO_PLAN), NO_PLAN
    for _ in range(promised):
        assert abs(ball.position - me.position) > REACH
        command, planned = interception.intercept(me, ball, EAST, True, planned)
        me, ball = predicted(me, command), at(ball.position + ball.velocity, 0.94 * ball.velocity)
    assert abs(ball.position - me.position) <= REACH


def test_an_interceptor_keeps_to_its_plan_and_gives_up_on_a_hopeless_ball():
    me, ball = at(10, heading=-1), at(0, 1.8)
    assert interception.meeting_time(me, ball, NO_PLAN) == 4
    assert interception.meeting_time(me, ball, 10.5 + 0j) == 7
    assert interception.meeting_time(at(-5), at(0, 3), NO_PLAN) == 100


def test_a_receiver_turns_forward_with_time_to_spare_and_steps_to_the_ball_if_pressed():
    me, ball = at(0, heading=1j), at(2.3j, -1.5j)
    assert interception.close_in(me, ball, EAST, False)[0].turn == approx(-math.pi / 2)
    assert interception.close_in(me, ball, EAST, True)[0].dash == approx(50)


@pytest.mark.parametrize(("taker", "count"), [(5 + 1.4j, 1), (5 + 1.6j, 0), (-1, 0), (9.9 + 2j, 0)])
def test_a_passing_lane_is_a_cone(believed, taker, count):
    assert positioning.takers_in_lane(believed(taker), 0j, 10 + 0j) == count


@pytest.mark.parametrize(("taker", "place"), [(-9 - 5j, 7 + 7j), (-6 - 6.1j, 7j)])
def test_a_keeper_goes_to_the_emptiest_place_with_a_free_lane(believed, taker, place):
    # The second taker shuts the lanes within 16.7 degrees of its bearing of 42; 7j is the farthest place outside them.
    match = np.zeros(1, MATCH)[0]
    match["keepers"], match["size"] = 2, 20
    assert positioning.open_place(match, believed(0, -7 - 7j, taker, -7 - 7j), 0, -7 - 7j) == approx(place)


def test_a_marker_picks_the_highest_shirt_with_a_free_lane(believed):
    keepers = believed(0, 10, 10j, -10)
    assert positioning.most_open_keeper(keepers, believed(-3, 9 + 9j), 0) == 2
    assert positioning.most_open_keeper(keepers, believed(-3, 3, 3j), 0) == 0


def test_a_marker_runs_to_its_point_backs_up_to_it_or_stands_side_on():
    keeper, ball = 9 + 0j, -10 + 0j  # the marking point is 6
    assert positioning.mark(at(0), keeper, ball).dash == 100
    assert positioning.mark(at(8.5), keeper, ball).dash == -100
    assert positioning.mark(at(6 - 1j), keeper, ball).turn == approx(math.atan(1 / 3) + math.radians(80))
