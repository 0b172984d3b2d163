"""What an engine reports (`State`) and what it is asked to do (`Command`).

Both keep their data in records, which kernels take, and offer plain array views of the same memory for Python code.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Records

TICK = 0.1  # s between two commands


class Motion(IntEnum):
    STANDING = 0
    WALKING = 1
    LINING_UP = 2  # stepping up to the ball for a kick, which can still be called off
    STRIKING = 3  # the last step before a kick, and the kick: neither can be called off
    FALLEN = 4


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
    ],
    align=True,
)
BALL = np.dtype([("position", "c16"), ("velocity", "c16"), ("last_touch", "i8")], align=True)
ORDER = np.dtype([("walk", "c16"), ("turn", "f8"), ("kick", "f8"), ("aim", "f8")], align=True)


def _floats(records: Records, first: int, count: int) -> Floats:
    return records[..., None].view(np.float64)[..., first : first + count]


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


class Command:
    """What every robot is asked to do. A kick goes before a walk, and a walk of zero is standing still."""

    def __init__(self, worlds: int, robots: int) -> None:
        self.orders: Records = np.zeros((worlds, robots), ORDER)
        self.walk: Floats = _floats(self.orders, 0, 3)  # [W, R, 3] forward and left in m/s, turn in rad/s
        self.kick: Floats = self.orders["kick"]  # [W, R] m that the ball should roll; 0 for no kick
        self.aim: Floats = self.orders["aim"]  # [W, R] direction of the kick in the field frame, rad


class Placement(NamedTuple):
    """Where the referee puts things at the start of n episodes."""

    poses: Floats  # [n, R, 3] x, y, heading
    ball: Floats  # [n, 2]
    ball_velocity: Floats | None = None  # [n, 2] m/s, to stage a situation in a test; games start with a still ball
