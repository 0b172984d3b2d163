import math

import numpy as np
import pytest
from pytest import approx

from robosoccer.core.streams import new_streams
from robosoccer.games.classic import dynamics
from robosoccer.games.classic.dynamics import dash, kick, turn
from robosoccer.games.classic.state import BALL, Body, Command

AT_REST = Body(0j, 0j, 1 + 0j)


@pytest.mark.parametrize("sign", [1, -1])
def test_full_dashes_gather_speed_alike_forwards_and_backwards(sign):
    player, places = AT_REST, []
    for _ in range(3):
        player = dynamics.predicted(player, dash(sign * 250.0))
        places.append(player.position)
    assert places == approx([sign * 0.6, sign * 1.44, sign * 2.376])


def test_a_player_at_full_run_turns_60_degrees_give_or_take_a_tenth(scene):
    streams, angles = new_streams(1), []
    for _ in range(300):
        discs = scene(0, 5)
        discs["velocity"][0] = 0.4
        dynamics.execute(discs[0], discs[BALL], turn(math.pi), streams, 0)
        angles.append(np.angle(discs["heading"][0], deg=True))
    assert 54 <= min(angles) < 55
    assert 65 < max(angles) <= 66


def test_commands_are_truncated_to_whole_numbers():
    sent = dynamics.as_sent(Command(-33.9, math.radians(10.9), 99.9, math.radians(-0.9)))
    assert sent == approx((-33, math.radians(10), 99, 0))


@pytest.mark.parametrize(("ball", "share"), [(0.385, 1.0), (1.085, 0.75), (0.385j, 0.875), (-1.085, 0.5)])
def test_a_kick_weakens_with_the_balls_distance_and_bearing(ball, share):
    assert dynamics.kick_rate(AT_REST, Body(complex(ball), 0j, 0j)) == approx(0.027 * share)


def test_kicks_add_up_and_miss_beyond_reach(scene):
    discs, streams = scene(-0.385, -0.385j, 1.1, 0), new_streams(1)
    discs["heading"][1] = 1j
    kicked = [dynamics.execute(discs[i], discs[BALL], kick(50.0, 0.0), streams, 0) for i in range(3)]
    assert kicked == [True, True, False]
    assert 0 < abs(discs["acceleration"][BALL] - (1.35 + 1.35j)) <= 0.1  # each kick's noise is at most 0.05


def test_the_ball_is_capped_jostled_and_slowed(scene):
    streams, jostles = new_streams(1), []
    for _ in range(300):
        discs = scene(20, 0)
        discs["velocity"][BALL], discs["acceleration"][BALL] = 1, 9
        dynamics.move(discs, streams, 0)
        jostles.append(abs(discs["position"][BALL] - 3))
        assert discs["velocity"][BALL] == approx(0.94 * discs["position"][BALL])
    assert max(jostles) == approx(0.15, abs=0.005)
    assert np.mean(jostles) == approx(0.075, abs=0.008)


def test_overlapping_discs_part_about_their_midpoint_and_rebound(scene):
    discs = scene(0, 5, 0.2)
    discs["velocity"] = 0.3, 0.3, -1
    dynamics.collide(discs)
    assert discs["position"] == approx([0.1 - 0.1925, 5, 0.1 + 0.1925])
    assert discs["velocity"] == approx([-0.03, 0.3, 0.1])


def test_players_on_one_spot_are_parted(scene):
    discs = scene(1j, 1j, 5)
    dynamics.collide(discs)
    assert abs(discs["position"][0] - discs["position"][1]) == approx(0.6)


def test_a_fast_ball_goes_through_a_player(scene):
    discs = scene(0, -1)
    discs["velocity"][BALL] = 2
    dynamics.move(discs, new_streams(1), 0)
    dynamics.collide(discs)
    assert discs["velocity"][BALL].real > 1.7
