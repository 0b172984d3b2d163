"""What both engines must do."""

from contextlib import closing

import numpy as np
import pytest

from robosoccer.core.state import TICK, Command, Motion, Placement, Request
from robosoccer.engines import gait
from robosoccer.engines.engine import make_engine

FAR = (-9.0, -9.0)


class Rink:
    def __init__(self, engine, poses, ball, velocity):
        self.engine, self.state, self.command = engine, engine.state, Command(1, len(poses))
        self.start = Placement(np.array([poses], float), np.array([ball], float), np.array([velocity], float))
        self.restart()

    def restart(self):
        self.engine.place(np.arange(1), np.arange(1), self.start)

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds / TICK)):
            self.engine.step(self.command, np.ones(1, bool))
            if until():
                return True
        return False


@pytest.fixture(params=["bullet", "planar"])
def name(request):
    return request.param


@pytest.fixture
def rink(name):
    def stage(*poses, ball=FAR, velocity=(0, 0)):
        return Rink(make_engine(name, 1, len(poses), (4.5, -4.5)), poses, ball, velocity)

    return stage


def test_a_robot_with_no_order_stands_still(rink):
    game = rink((1, 2, 0.5))
    game.run(3)
    assert game.state.poses[0, 0] == pytest.approx((1, 2, 0.5), abs=0.01)
    assert game.state.motion[0, 0] == Motion.STANDING
    assert game.state.time[0] == pytest.approx(3)


@pytest.mark.parametrize("walk", [(gait.MAX_FORWARD, 0, 0), (-gait.MAX_BACKWARD, 0, 0), (0, gait.MAX_SIDEWAYS, 0)])
def test_a_robot_walks_at_nearly_its_top_speeds_in_its_own_frame(rink, walk):
    game = rink((0, 0, np.pi / 2))
    game.command.walk[0, 0] = walk
    game.run(1)
    before = game.state.robots["position"][0, 0]
    game.run(3)
    speed = (game.state.robots["position"][0, 0] - before) / 1j / 3
    assert speed == pytest.approx(complex(*walk[:2]), rel=0.25)
    assert game.state.motion[0, 0] == Motion.WALKING


def test_a_robot_turns_on_the_spot(rink):
    game = rink((0, 0, 0))
    game.command.walk[0, 0, 2] = -1.0
    game.run(0.9)  # the weight shifts, and the pace builds up
    before = game.state.poses[0, 0, 2]
    game.run(2.2)
    assert (game.state.poses[0, 0, 2] - before) / 2.2 == pytest.approx(-1.0, rel=0.15)
    assert abs(game.state.robots["position"][0, 0]) < 0.1


@pytest.mark.parametrize(("roll", "aim"), [(1.5, 0.3), (3.0, -2.5)])
def test_a_kick_goes_where_it_is_aimed_and_as_far_as_asked(rink, roll, aim):
    game = rink((-0.5, 0.1, 0), ball=(0, 0))
    game.command.kick[0, 0], game.command.aim[0, 0] = roll, aim
    assert game.run(12, until=lambda: game.state.kicks[0, 0] == 1)
    game.command.kick[0, 0] = 0
    game.run(5)
    end = game.state.balls["position"][0]
    assert abs(end) == pytest.approx(roll, rel=0.25)
    assert np.angle(end) == pytest.approx(aim, abs=0.1)
    assert (game.state.last_touch[0], game.state.kicks[0, 0], game.state.motion[0, 0]) == (0, 1, Motion.STANDING)


def test_the_ball_slows_as_on_turf_and_stops(rink):
    game = rink((-3, 3, 0), ball=(0, 0), velocity=(0.6, 0.8))
    game.run(4)
    assert game.state.ball[0] == pytest.approx(np.array([0.6, 0.8]) / 0.7, abs=0.06)
    assert abs(game.state.balls["velocity"][0]) < 0.005
    assert game.state.last_touch[0] == -1


def test_a_fast_ball_is_stopped_by_feet_and_the_touch_is_reported(rink):
    game = rink((5, 5, 0), (0, 0, 0), ball=(0.6, 0.05), velocity=(-2.5, 0))
    assert game.run(0.5, until=lambda: game.state.touched[0, 1])
    game.run(1)
    assert game.state.ball[0, 0] > 0.1
    assert (game.state.last_touch[0], game.state.touched[0, 1]) == (1, False)


@pytest.mark.parametrize("end", [1, -1])
def test_a_post_sends_the_ball_back(rink, end):
    game = rink((0, 0, 0), ball=(4.0 * end, 0.8), velocity=(1.5 * end, 0))
    game.run(2)
    assert game.state.ball[0, 0] * end < 4.42


def test_a_hard_bump_topples_and_the_fallen_get_up_and_walk_on(rink):
    game = rink((0, 0, 0), (0.5, 0, np.pi))
    game.command.walk[0, :, 0] = gait.MAX_FORWARD
    assert game.run(10, until=lambda: (game.state.motion == Motion.FALLEN).any())
    fallen = int(game.state.motion[0].argmax())
    game.command.walk[:] = 0
    assert game.run(2.5, until=lambda: game.state.motion[0, fallen] == Motion.GETTING_UP)
    assert game.run(9, until=lambda: (game.state.motion == Motion.STANDING).all())
    before = game.state.robots["position"][0, fallen]
    game.command.walk[0, fallen, 0] = -0.15
    game.run(2)
    assert abs(game.state.robots["position"][0, fallen] - before) == pytest.approx(0.24, abs=0.08)


def test_the_referee_can_stand_up_a_robot_and_place_the_ball_in_mid_episode(rink):
    game = rink((0, 0, 0), velocity=(1, 0))
    game.command.request[:] = Request.DIVE_LEFT
    game.run(1)
    game.engine.move_robots(np.ones((1, 1), bool), np.array([[[2.0, 2.0, 0.0]]]))
    game.engine.move_balls(np.ones(1, bool), np.array([[-1.0, 1.0]]))
    game.command.request[:], game.command.walk[0, 0, 0] = Request.WALK, 0.2
    game.run(2)
    assert game.state.poses[0, 0, :2] == pytest.approx((2.35, 2), abs=0.1)
    assert game.state.ball[0] == pytest.approx((-1, 1), abs=0.002)


@pytest.mark.parametrize(
    ("request_", "offset", "stopped"),
    [
        (Request.WALK, 0.17, False),
        (Request.BLOCK, 0.15, True),
        (Request.BLOCK, 0.5, False),
        (Request.DIVE_LEFT, 0.5, True),
        (Request.DIVE_RIGHT, -0.5, True),
        (Request.DIVE_RIGHT, 0.5, False),
    ],
)
def test_a_save_stops_what_it_reaches_and_takes_its_time(rink, request_, offset, stopped):
    game = rink((0, 0, 0), ball=(0.926, offset), velocity=(-1.445, 0))  # it passes at 1.2 m/s after 0.7 s
    game.command.request[:] = request_
    game.run(1)
    game.command.request[:] = Request.WALK
    game.run(1.2)
    assert (game.state.ball[0, 0] > -0.4) == stopped
    assert (game.state.motion[0, 0] == Motion.STANDING) == (request_ == Request.WALK)
    assert game.run(3, until=lambda: game.state.motion[0, 0] == Motion.STANDING)


@pytest.mark.parametrize(("roll", "aim", "velocity"), [(0.6, 0.0, (0, 0)), (1.4, -0.6, (0, 0)), (1.0, 0.0, (0, 0.25))])
def test_a_quick_kick_leaves_soon_and_goes_where_it_is_aimed(rink, roll, aim, velocity):
    game = rink((-0.3, 0, 0), ball=(0, 0), velocity=velocity)
    game.command.kick[0, 0], game.command.aim[0, 0], game.command.request[0, 0] = roll, aim, Request.QUICK_KICK
    assert game.run(2.2, until=lambda: game.state.kicks[0, 0] == 1)
    game.command.orders[:] = 0
    game.run(3.5)
    way = game.state.balls["position"][0] - 1j * velocity[1] ** 2 / 0.7
    assert abs(way) == pytest.approx(roll, rel=0.45)
    assert np.angle(way) == pytest.approx(aim, abs=0.2)


def test_an_order_given_while_a_robot_is_not_listening_changes_nothing(rink):
    def end(whim):
        game = rink((0, 0, 0))
        for _ in range(20):
            game.command.walk[0, 0] = (0.2, 0, 0.3) if game.state.robots["listening"][0, 0] else whim
            game.run(TICK)
        return game.state.poses.tolist()

    assert end((0.2, 0, 0.3)) == end((-0.1, 0.1, -1))


@pytest.mark.parametrize("nearer", [0, 1])
def test_on_the_twin_a_shared_touch_goes_to_the_nearer_robot_whatever_its_index(nearer):
    poses = [(-0.125, 0.05, 0), (0.135, 0.05, np.pi)]
    game = Rink(make_engine("planar", 1, 2, ()), poses[:: 1 - 2 * nearer], (0, 0), (0, 0))
    game.run(TICK)
    assert game.state.touched.all() and game.state.last_touch[0] == nearer


def test_a_scramble_repeats_bit_for_bit_after_another_that_stopped_in_mid_kick(rink):
    game = rink((-0.4, 0, 0), (0.3, 0.4, 3), (0.3, -0.4, 2), ball=(0, 0))

    def scramble(aims, until=lambda: False):
        game.restart()
        game.command.kick[:], game.command.aim[0] = 2.0, aims
        game.run(4, until)
        return game.state.poses.tobytes() + game.state.ball.tobytes()

    first = scramble((0, 1, 2))
    assert scramble((0.3, -2, 2), until=lambda: (game.state.motion == Motion.STRIKING).any()) != first
    assert scramble((0, 1, 2)) == first


def test_only_active_worlds_move(name):
    with closing(make_engine(name, 2, 1, ())) as engine:
        engine.place(np.arange(2), np.arange(2), Placement(np.zeros((2, 1, 3)), np.ones((2, 2)), np.ones((2, 2))))
        command = Command(2, 1)
        command.walk[..., 0] = 0.2
        for _ in range(10):
            engine.step(command, np.array([False, True]))
        assert (engine.state.poses[0] == 0).all() and (engine.state.ball[0] == 1).all() and engine.state.time[0] == 0
        assert engine.state.poses[1, 0, 0] > 0.1
