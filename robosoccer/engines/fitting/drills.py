"""Short staged exercises that run on either engine, and show one thing each: a kick, a rebound, a bump."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robosoccer.core import field
from robosoccer.core.arrays import Floats, Records
from robosoccer.core.state import TICK, Command, Placement
from robosoccer.engines import gait
from robosoccer.engines.engine import Engine
from robosoccer.engines.planar.calibration import KICK_RANGES

GOAL_LINE = field.LENGTH / 2
OUT_OF_THE_WAY = (-20.0, -20.0)
TOP_SPEEDS = np.array([gait.MAX_FORWARD, gait.MAX_SIDEWAYS, gait.MAX_TURN])


class Drill(NamedTuple):
    """n trials. A robot that is told to kick does so once, along +x, after walking for 0.3 s."""

    start: Placement
    walk: Floats  # [n, R, 3]
    kick: Floats  # [n, R] range, m
    seconds: float

    def only(self, trial: int) -> "Drill":
        one = slice(trial, trial + 1)
        poses, ball, velocity = self.start
        start = Placement(poses[one], ball[one], None if velocity is None else velocity[one])
        return Drill(start, self.walk[one], self.kick[one], self.seconds)


class Trace(NamedTuple):
    robots: Records  # [n, ticks, R]
    balls: Records  # [n, ticks]


def run_drill(drill: Drill, engine: Engine, first_seed: int = 0) -> Trace:
    """All trials at once, on an engine with as many worlds."""
    state, trials = engine.state, np.arange(len(drill.walk))
    engine.place(trials, first_seed + trials, drill.start)
    command, robots, balls = Command(*drill.kick.shape), [], []
    for tick in range(round(drill.seconds / TICK)):
        command.kick[:] = drill.kick * (state.kicks == 0) * (tick >= 3)
        command.walk[:] = drill.walk * (state.kicks == 0)[..., None]
        engine.step(command, np.ones(len(trials), bool))
        robots.append(state.robots.copy())
        balls.append(state.balls.copy())
    return Trace(np.stack(robots, axis=1), np.stack(balls, axis=1))


def run_one_by_one(drill: Drill, engine: Engine, on_trial: Callable[[], None]) -> Trace:
    """The same on an engine with a single world, which spares the memory of many PyBullet clients."""
    traces = []
    for trial in range(len(drill.walk)):
        traces.append(run_drill(drill.only(trial), engine, trial))
        on_trial()
    return Trace(*(np.concatenate(parts) for parts in zip(*traces, strict=True)))


def _points(points: np.ndarray) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def _polar(rng: np.random.Generator, n: int, low: float, high: float, half_angle: float = np.pi) -> np.ndarray:
    return rng.uniform(low, high, n) * np.exp(1j * rng.uniform(-half_angle, half_angle, n))


def _alone(ball: np.ndarray, velocity: np.ndarray, walk: Floats, kick: Floats, seconds: float) -> Drill:
    start = Placement(np.zeros((len(ball), 1, 3)), _points(ball), _points(velocity))
    return Drill(start, walk[:, None], kick[:, None], seconds)


def kicks(rng: np.random.Generator, n: int) -> Drill:
    """Kicks of every range at a still ball somewhere ahead."""
    walk = rng.uniform(-0.3, 0.3, (n, 3)) * TOP_SPEEDS
    return _alone(_polar(rng, n, 0.2, 0.45, 0.75), np.zeros(n, complex), walk, np.resize(KICK_RANGES, n), 4.2)


def rebounds(rng: np.random.Generator, n: int) -> Drill:
    """A ball rolls into a standing robot, mostly from ahead."""
    ball = _polar(rng, n, 0.3, 0.35, 2.0)
    heading = np.angle(rng.uniform(-0.15, 0.15, n) * 1j * ball / abs(ball) - ball)
    return _alone(ball, rng.uniform(0.5, 1.4, n) * np.exp(1j * heading), np.zeros((n, 3)), np.zeros(n), 1.0)


def dribbles(rng: np.random.Generator, n: int) -> Drill:
    """A robot walks into a still ball."""
    way = _polar(rng, n, 0.08, gait.MAX_FORWARD, 0.8)
    ball = way / abs(way) * (rng.uniform(0.18, 0.28, n) + 1j * rng.uniform(-0.1, 0.1, n))
    return _alone(ball, np.zeros(n, complex), np.column_stack([_points(way), np.zeros(n)]), np.zeros(n), 2.0)


def posts(rng: np.random.Generator, n: int) -> Drill:
    """A shot hits the front or the inside of a post."""
    way = _polar(rng, n, 1.0, 1.0, 0.3)
    post = complex(GOAL_LINE + field.POST_SETBACK, field.POST_Y)
    ball = post + way * (-0.2 + 1j * rng.uniform(-0.09, 0.02, n))
    return _alone(ball, way * rng.uniform(0.6, 1.4, n), np.zeros((n, 3)), np.zeros(n), 0.6)


def bumps(rng: np.random.Generator, n: int) -> Drill:
    """A robot walks blindly into a standing one."""
    poses, walk = np.zeros((n, 2, 3)), np.zeros((n, 2, 3))
    poses[:, 1] = rng.uniform((0.35, -0.12, -np.pi), (0.4, 0.12, np.pi), (n, 3))
    walk[:, 0, 0] = rng.uniform(0.08, gait.MAX_FORWARD, n)
    return Drill(Placement(poses, np.tile(OUT_OF_THE_WAY, (n, 1))), walk, np.zeros((n, 2)), 4.0)
