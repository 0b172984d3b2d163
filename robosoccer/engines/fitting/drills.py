"""Short staged exercises that run on either engine, and show one thing each: a kick, a rebound, a bump."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core import field
from robosoccer.core.arrays import Floats, Ints, Records
from robosoccer.core.state import TICK, Command, Placement, Request
from robosoccer.engines import gait
from robosoccer.engines.engine import Engine
from robosoccer.engines.planar.calibration import KICK_RANGES, QUICK_KICK_RANGES

GOAL_LINE = field.LENGTH / 2
OUT_OF_THE_WAY = (-20.0, -20.0)
TOP_SPEEDS = np.array([gait.MAX_FORWARD, gait.MAX_SIDEWAYS, gait.MAX_TURN])
_HOLD = 8  # ticks for which a save is asked


class Drill(NamedTuple):
    """n trials. Robots walk until their cue, and then kick once or save, if they are told to."""

    start: Placement
    orders: Records  # [n, R] from the cue on; before it, only their walks count
    cues: Ints  # [n] ticks
    seconds: float
    walking: float = np.inf  # s after which all orders end

    def only(self, trials: Ints) -> "Drill":
        poses, ball, velocity = self.start
        start = Placement(poses[trials], ball[trials], None if velocity is None else velocity[trials])
        return self._replace(start=start, orders=self.orders[trials], cues=self.cues[trials])


class Trace(NamedTuple):
    robots: Records  # [n, ticks, R]
    strides: Records  # [n, ticks, R]
    balls: Records  # [n, ticks]


def run_drill(drill: Drill, engine: Engine, first_seed: int = 0, on_frame: Callable[[], None] | None = None) -> Trace:
    """All trials at once, on an engine with as many worlds."""
    state, trials = engine.state, np.arange(len(drill.cues))
    engine.place(trials, first_seed + trials, drill.start)
    command, moments, cues = Command(*drill.orders.shape), [], drill.cues[:, None]
    for tick in range(round(drill.seconds / TICK)):
        command.orders[:] = drill.orders
        command.kick[tick < cues[:, 0]] = command.request[tick < cues[:, 0]] = 0
        command.orders[(state.kicks > 0) | ((drill.orders["request"] >= Request.BLOCK) & (tick > cues + _HOLD))] = 0
        if tick * TICK >= drill.walking:
            command.orders[:] = 0
        engine.step(command, np.ones(len(trials), bool), on_frame)
        if on_frame:
            on_frame()
        moments.append((state.robots.copy(), engine.strides.copy(), state.balls.copy()))
    return Trace(*(np.stack(part, axis=1) for part in zip(*moments, strict=True)))


def run_one_by_one(
    drill: Drill,
    engine: Engine,
    on_trial: Callable[[], None] = lambda: None,
    on_frame: Callable[[], None] | None = None,
) -> Trace:
    """The same on an engine with a single world, which spares the memory of many PyBullet clients."""
    traces = []
    for trial in range(len(drill.cues)):
        traces.append(run_drill(drill.only(np.array([trial])), engine, trial, on_frame))
        on_trial()
    return Trace(*(np.concatenate(parts) for parts in zip(*traces, strict=True)))


def _points(points: np.ndarray) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def _polar(rng: np.random.Generator, n: int, low: float, high: float, half_angle: float = np.pi) -> np.ndarray:
    return rng.uniform(low, high, n) * np.exp(1j * rng.uniform(-half_angle, half_angle, n))


def alone(
    ball: np.ndarray,
    velocity: ArrayLike,
    seconds: float,
    walk: ArrayLike = 0.0,
    cues: ArrayLike = 3,
    **order: ArrayLike,
) -> Drill:
    """One robot at the origin. `ball` [n] and its `velocity` are complex; `order` has a `kick`, `aim` or `request`."""
    command = Command(len(ball), 1)
    command.walk[:, 0] = walk
    for name, values in order.items():
        command.orders[name][:, 0] = values
    start = Placement(np.zeros((len(ball), 1, 3)), _points(ball), _points(np.broadcast_to(velocity, len(ball))))
    return Drill(start, command.orders, np.broadcast_to(cues, len(ball)), seconds)


def arriving(place: np.ndarray, velocity: np.ndarray, seconds: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The place and velocity of a ball that will pass `place` at `velocity` after so many `seconds`."""
    lost = field.BALL_SLOWING * np.asarray(seconds) * velocity / abs(velocity)
    return place - (velocity + lost / 2) * seconds, velocity + lost


def kicks(rng: np.random.Generator, n: int) -> Drill:
    """Kicks of every range at a still ball somewhere ahead."""
    walk = rng.uniform(-0.3, 0.3, (n, 3)) * TOP_SPEEDS
    return alone(_polar(rng, n, 0.2, 0.45, 0.75), 0j, 4.2, walk, kick=np.resize(KICK_RANGES, n))


def quick_kicks(rng: np.random.Generator, n: int) -> Drill:
    """Quick kicks of every range and angle. In half of them the ball rolls slowly at about the time of the strike."""
    ball, velocity = arriving(_polar(rng, n, 0.25, 0.35, 0.3), -_polar(rng, n, 0.1, 0.4, 2.0), 1.0)
    still = rng.random(n) < 0.5
    ball[still], velocity[still] = _polar(rng, still.sum(), 0.25, 0.45, 0.6), 0
    aim = np.angle(ball) * still + rng.uniform(-1, 1, n) * gait.QUICK_KICK_ARC
    return alone(
        ball,
        velocity,
        3.6,
        cues=np.where(still, 0, 2),
        kick=np.resize(QUICK_KICK_RANGES, n),
        aim=aim,
        request=Request.QUICK_KICK,
    )


def _saves(rng: np.random.Generator, side: Ints) -> Drill:
    """A robot saves, often in mid-step. A ball comes while it is going down, lying or getting up."""
    n = len(side)
    request, cues = np.choose(side + 1, [Request.DIVE_RIGHT, Request.BLOCK, Request.DIVE_LEFT]), rng.integers(3, 9, n)
    place = 1j * np.where(side, side * rng.uniform(-0.1, 0.75, n), rng.uniform(-0.3, 0.3, n))
    warning = 0.2 + np.where(rng.random(n) < 0.7, rng.uniform(0, 1, n), rng.uniform(1, 3, n))
    shot = arriving(place, -_polar(rng, n, 0.4, 1.5, 0.5), cues * TICK + warning)
    walk = rng.uniform(-1, 1, (n, 3)) * TOP_SPEEDS * (0.3, 1, 0.3) * (rng.random((n, 1)) < 0.6)
    return alone(*shot, 6.5, walk, cues, request=request)


def blocks(rng: np.random.Generator, n: int) -> Drill:
    return _saves(rng, np.zeros(n, int))._replace(seconds=4.5)


def dives(rng: np.random.Generator, n: int) -> Drill:
    return _saves(rng, np.resize([1, -1], n))


def rebounds(rng: np.random.Generator, n: int) -> Drill:
    """A ball rolls into a standing robot, mostly from ahead."""
    ball = _polar(rng, n, 0.3, 0.35, 2.0)
    heading = np.angle(rng.uniform(-0.15, 0.15, n) * 1j * ball / abs(ball) - ball)
    return alone(ball, rng.uniform(0.5, 1.4, n) * np.exp(1j * heading), 1.0)


def dribbles(rng: np.random.Generator, n: int) -> Drill:
    """A robot walks into a still ball."""
    way = _polar(rng, n, 0.08, gait.MAX_FORWARD, 0.8)
    ball = way / abs(way) * (rng.uniform(0.18, 0.28, n) + 1j * rng.uniform(-0.1, 0.1, n))
    return alone(ball, 0j, 2.0, np.column_stack([_points(way), np.zeros(n)]))


def posts(rng: np.random.Generator, n: int) -> Drill:
    """A shot hits the front or the inside of a post."""
    way = _polar(rng, n, 1.0, 1.0, 0.3)
    post = complex(GOAL_LINE + field.POST_SETBACK, field.POST_Y)
    ball = post + way * (-0.2 + 1j * rng.uniform(-0.09, 0.02, n))
    return alone(ball, way * rng.uniform(0.6, 1.4, n), 0.6)


def _pair(poses: Floats, command: Command, seconds: float) -> Drill:
    n = len(poses)
    return Drill(Placement(poses, np.tile(OUT_OF_THE_WAY, (n, 1))), command.orders, np.zeros(n, int), seconds)


def bumps(rng: np.random.Generator, n: int) -> Drill:
    """A robot walks blindly into another, which stands or marks time. Slow ones only just get there."""
    poses, command, way = np.zeros((n, 2, 3)), Command(n, 2), _polar(rng, n, 1.0, 1.0, 1.8)
    speed = rng.uniform(0.04, gait.MAX_FORWARD, n) * (0.6 + 0.4 * way.real.clip(0))
    poses[:, 1, :2] = _points(way * (rng.uniform(0.32, 0.34, n) + 1j * rng.uniform(-0.2, 0.2, n)))
    poses[:, 1, 2] = rng.uniform(-np.pi, np.pi, n)
    command.walk[:, 0, :2] = _points(speed * way)
    command.walk[:, 1, 2] = rng.uniform(-0.5, 0.5, n) * (rng.random(n) < 0.7)
    return _pair(poses, command, 3.5)


def brushes(rng: np.random.Generator, n: int) -> Drill:
    """Two robots, side by side, edge towards each other and stop, as when they step up to one ball."""
    poses, command = np.zeros((n, 2, 3)), Command(n, 2)
    poses[:, 1, :2], poses[..., 2] = _points(1j * _polar(rng, n, 0.33, 0.36, 0.5)), rng.uniform(-0.6, 0.6, (n, 2))
    poses[::2, 1, 2] += np.pi
    command.walk[..., :2] = _points(rng.uniform(0.0, 0.07, (n, 2)) * (1j, -1j) * np.exp(-1j * poses[..., 2]))
    command.walk[..., 2] = rng.uniform(-0.5, 0.5, (n, 2))
    return _pair(poses, command, 3.2)._replace(walking=2.0)


def bumps_and_get_ups(rng: np.random.Generator, n: int) -> Drill:
    """`bumps`, after which they stand still, or get up."""
    drill = bumps(rng, n)
    return drill._replace(seconds=9.0, walking=drill.seconds)


def duels(rng: np.random.Generator, n: int) -> Drill:
    """Two robots step up to one ball from roughly opposite sides, and each kicks it once, in stride."""
    ways, command = _polar(rng, 2 * n, 0.3, 0.36, 0.6).reshape(n, 2) * (1, -1), Command(n, 2)
    poses = np.concatenate([_points(-ways), np.angle(ways)[..., None]], axis=-1)
    command.kick[:], command.request[:] = rng.choice(QUICK_KICK_RANGES, (n, 2)), Request.QUICK_KICK
    command.aim[:] = np.angle(ways) + rng.uniform(-1, 1, (n, 2)) * gait.QUICK_KICK_ARC
    return Drill(Placement(poses, np.zeros((n, 2))), command.orders, np.zeros(n, int), 2.5)


def trips(rng: np.random.Generator, n: int) -> Drill:
    """A robot walks blindly into one that has dived and is getting up."""
    poses, command, way = np.zeros((n, 2, 3)), Command(n, 2), _polar(rng, n, 1.0, 1.0)
    poses[:, 0] = np.column_stack([_points(0.35j - way * rng.uniform(0.65, 0.75, n)), np.angle(way)])
    command.walk[:, 0, 0], command.request[:, 1] = rng.uniform(0.1, gait.MAX_FORWARD, n), Request.DIVE_LEFT
    return _pair(poses, command, 5.5)._replace(walking=4.0)
