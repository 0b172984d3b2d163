"""Planar robots take the same footsteps as the articulated ones, and slip as those were measured to."""

import numpy as np

from robosoccer.core.arrays import Floats, Ints, Record
from robosoccer.core.geometry import unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Motion
from robosoccer.core.streams import bell, uniform
from robosoccer.engines.footsteps import Step, both_feet_down, motion, next_step
from robosoccer.engines.planar.calibration import STEP_FEATURES

# Where the running step really takes the robot, in the field frame.
TRAVEL = np.dtype([("move", "c16"), ("turn", "f8"), ("features", "f8", (STEP_FEATURES,))], align=True)


@kernel
def planned_travel(stride: Record) -> tuple[complex, float]:
    """The step's move, in the robot's frame as the step begins, and its turn."""
    yaw = 0.5 * (stride.lift_off_yaw + stride.support_yaw)
    return 0.5 * (stride.landing - stride.lift_off) * unit(-yaw), 0.5 * (stride.landing_yaw - stride.lift_off_yaw)


@kernel
def describe_step(stride: Record, move: complex, turn: float, features: Floats) -> None:
    """Push this step into `features`: five numbers for it, mirrored to a left step, and five for the one before."""
    for i in range(5):
        features[5 + i] = features[i]
    features[0] = not both_feet_down(stride)
    features[1] = stride.step == Step.KICK
    features[2], features[3], features[4] = move.real, stride.side * move.imag, stride.side * turn


@kernel
def _begin_step(robot: Record, stride: Record, travel: Record, fit: Record, streams: Ints, world: int) -> None:
    move, turn = planned_travel(stride)
    describe_step(stride, move, turn, travel.features)
    forward = outward = turn_out = 0.0
    for i in range(STEP_FEATURES):
        forward += fit.slip[0, i] * travel.features[i]
        outward += fit.slip[1, i] * travel.features[i]
        turn_out += fit.slip[2, i] * travel.features[i]
    robot.motion = motion(stride)
    if not both_feet_down(stride):
        forward += fit.slip_spread[0] * bell(streams, world)
        outward += fit.slip_spread[1] * bell(streams, world)
        turn_out += fit.slip_spread[2] * bell(streams, world)
        if uniform(streams, world, 0.0, 1.0) < fit.stumble_chance:
            robot.motion = Motion.FALLEN
    travel.move = (move + complex(forward, stride.side * outward)) * robot.facing
    travel.turn = turn + stride.side * turn_out


@kernel
def walk(
    robot: Record,
    stride: Record,
    travel: Record,
    order: Record,
    ball: complex,
    frames: int,
    fit: Record,
    streams: Ints,
    world: int,
) -> None:
    """Carry one robot through the next `frames`."""
    while frames > 0 and robot.motion != Motion.FALLEN:
        if stride.frame == stride.frames:
            next_step(stride, order, robot.position, robot.heading, ball)
            _begin_step(robot, stride, travel, fit, streams, world)
        taken = min(frames, stride.frames - stride.frame)
        stride.frame += taken
        frames -= taken
        share = taken / stride.frames
        robot.position += share * travel.move
        if travel.turn != 0:
            robot.heading = wrap(robot.heading + share * travel.turn)
            robot.facing = unit(robot.heading)
