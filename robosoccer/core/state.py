"""What an engine reports (`State`) and what it is asked to do (`Command`).

Both keep their data in records, which kernels take, and offer plain array views of the same memory for Python code.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.kernel import kernel

TICK = 0.1  # s between two commands


class Motion(IntEnum):
    STANDING = 0
    WALKING = 1
    LINING_UP = 2  # stepping up to the ball for a kick, which can still be called off
    STRIKING = 3  # the last step before a kick, and the kick: neither can be called off
    FALLEN = 4  # toppling, or lying still
    GETTING_UP = 5
    BLOCKING = 6  # going into a wide squat, holding it, or rising from it
    DIVING = 7  # in the air or lying stretched out; it gets up next


class Request(IntEnum):
    """What kind of motion an order asks for."""

    WALK = 0  # walk or, if `kick` is set, line up and kick
    QUICK_KICK = 1  # walk up to the ball and kick it in stride, by `kick` and `aim`
    BLOCK = 2  # squat with the feet wide apart, for as long as this is asked
    DIVE_LEFT = 3  # to the robot's own left
    DIVE_RIGHT = 4


ROBOT = np.dtype(
    [
        ("position", "c16"),  # midway between the ankles, without the sway of the gait
        ("heading", "f8"),
        ("velocity", "c16"),  # over the last tick
        ("turn_rate", "f8"),
        ("facing", "c16"),  # unit(heading)
        ("motion", "i8"),
        ("kicks", "i8"),  # kicks swung in this episode, on target or not
        ("touched", "?"),  # it touched the ball during the last tick
        ("listening", "?"),  # a footstep will begin in the next tick. Only then is a walk or a kick order read
        ("failed_tries", "i4"),  # at getting up, since it last stood
    ],
    align=True,
)
BALL = np.dtype([("position", "c16"), ("velocity", "c16"), ("last_touch", "i8")], align=True)
ORDER = np.dtype(
    [
        ("walk", "c16"),
        ("turn", "f8"),
        ("kick", "f8"),
        ("aim", "f8"),
        ("request", "i8"),
        # The senses fill in the rest, so that a robot lines up and aims by what it believes.
        ("ball", "c8"),
        ("ball_velocity", "c8"),
        ("heading_error", "f4"),
        ("believes", "?"),
    ],
    align=True,
)


@kernel
def is_down(robot: Record) -> bool:
    """Whether it is off its feet: fallen, getting up or diving."""
    return bool(robot.motion >= Motion.FALLEN and robot.motion != Motion.BLOCKING)


@kernel
def is_busy(robot: Record) -> bool:
    """Whether it is in a motion that no order can call off: down, blocking or striking."""
    return bool(robot.motion >= Motion.STRIKING)


def _floats(records: Records, first: int, count: int) -> Floats:
    return records[..., None].view(np.float64)[..., first : first + count]


@kernel
def view_of(views: Records, robot: int) -> int:
    """Which of the V `views` [W, V, ...] in `Beliefs` is that robot's."""
    return min(robot, int(views.shape[1]) - 1)


class Beliefs:
    """What robots take the world to be, in the field frame. Observations and skills read these, and not the truth.

    There are V views: one for each robot or, where senses are exact, a single one that is the truth itself.
    """

    def __init__(self, robots: Records, balls: Records) -> None:
        self.robots, self.balls = robots, balls  # [W, V, R] and [W, V]
        self.poses: Floats = _floats(robots, 0, 3)  # [W, V, R, 3]
        self.ball: Floats = _floats(balls, 0, 2)  # [W, V, 2]
        self.ball_velocity: Floats = _floats(balls, 2, 2)  # [W, V, 2]
        things = (*balls.shape, robots.shape[2] + 1)
        self.seen: Bools = np.ones(things, bool)  # [W, V, R + 1] at its latest look; the ball comes last
        self.age: Floats = np.zeros(things)  # [W, V, R + 1] s since it, or a teammate that told it, saw the thing
        self.head: Floats = np.zeros(balls.shape)  # [W, V] rad from straight ahead to where it looks


class State:
    """Every world of an engine, in the field frame. The engine updates it in place."""

    def __init__(self, worlds: int, robots: int) -> None:
        self.robots: Records = np.zeros((worlds, robots), ROBOT)
        self.balls: Records = np.zeros(worlds, BALL)
        self.time: Floats = np.zeros(worlds)  # [W] s since the episode began
        self.poses: Floats = _floats(self.robots, 0, 3)  # [W, R, 3] x, y in m and heading in rad
        self.velocities: Floats = _floats(self.robots, 3, 3)  # [W, R, 3] m/s and rad/s
        self.motion: Ints = self.robots["motion"]  # [W, R] a Motion
        self.kicks: Ints = self.robots["kicks"]  # [W, R]
        self.touched: Bools = self.robots["touched"]  # [W, R] touched the ball during the last tick
        self.ball: Floats = _floats(self.balls, 0, 2)  # [W, 2] m
        self.ball_velocity: Floats = _floats(self.balls, 2, 2)  # [W, 2] m/s
        self.last_touch: Ints = self.balls["last_touch"]  # [W] robot; -1 before any touch
        self.beliefs = Beliefs(self.robots[:, None], self.balls[:, None])


class Command:
    """What every robot is asked to do. A kick goes before a walk, and a walk of zero is standing still."""

    def __init__(self, worlds: int, robots: int) -> None:
        self.orders: Records = np.zeros((worlds, robots), ORDER)
        self.walk: Floats = _floats(self.orders, 0, 3)  # [W, R, 3] forward and left in m/s, turn in rad/s
        self.kick: Floats = self.orders["kick"]  # [W, R] m that the ball should roll; 0 for no kick
        self.aim: Floats = self.orders["aim"]  # [W, R] direction of the kick in the field frame, rad
        self.request: Ints = self.orders["request"]  # [W, R] a Request


class Placement(NamedTuple):
    """Where the referee puts things at the start of n episodes."""

    poses: Floats  # [n, R, 3] x, y, heading
    ball: Floats  # [n, 2]
    ball_velocity: Floats | None = None  # [n, 2] m/s, for a scene or a test; games start with a still ball


class Bodies(NamedTuple):
    """One world as it is this instant, for drawing. Engines without joints leave out the last three."""

    time: float
    poses: Floats  # [R, 3]
    ball: Floats  # [3]
    torsos: Floats | None = None  # [R, 7] position and xyzw quaternion
    joints: Floats | None = None  # [R, 12] rad
    ball_orientation: Floats | None = None  # [4] xyzw
