"""Planar robots take the same footsteps as the articulated ones, and slip as those were measured to."""

import numpy as np

from robosoccer.core.arrays import Floats, Ints, Record
from robosoccer.core.geometry import unit, wrap
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Request
from robosoccer.core.streams import bell, uniform
from robosoccer.engines.footsteps import Step, both_feet_down, motion, next_step
from robosoccer.engines.motions import Lie, begin_save, next_clip, topple
from robosoccer.engines.planar.calibration import SPREAD_FEATURES, STEP_FEATURES
from robosoccer.engines.planar.clips import draw_ending, draw_scatter, replay

TRAVEL = np.dtype(
    [
        ("move", "c16"),  # where the running step really takes the robot, in the field frame
        ("turn", "f8"),  # during a clip, these two hold its scatter instead
        ("features", "f8", (STEP_FEATURES,)),
        ("tipping", "c16"),  # the way in which it has been knocked off balance; 0 if it has not
        ("tipped", "i8"),  # frames since then
    ],
    align=True,
)
# An articulated robot tips for this long, and its hips go this far, before its chest is low enough to count as fallen.
_TIPPING_FRAMES, _TIPPING_DISTANCE = 20, 0.17


@leaf
def planned_travel(stride: Record) -> tuple[complex, float]:
    """The step's move, in the robot's frame as the step begins, and its turn."""
    yaw = 0.5 * (stride.lift_off_yaw + stride.support_yaw)
    return 0.5 * (stride.landing - stride.lift_off) * unit(-yaw), 0.5 * (stride.landing_yaw - stride.lift_off_yaw)


@leaf
def describe_step(stride: Record, move: complex, turn: float, features: Floats) -> None:
    """Push this step, mirrored to a left one, into `features`: six numbers, those of the step before, and products.

    The products are for a robot that slips most when it side-steps and turns at once. Those with the side are for its
    veer to the left, which comes from the order in which PyBullet solves the two legs.
    """
    for i in range(6):
        features[6 + i] = features[i]
    forward, outward, turn_out = move.real, stride.side * move.imag, stride.side * turn
    features[0], features[1], features[2], features[3] = not both_feet_down(stride), forward, outward, turn_out
    features[4], features[5] = stride.step == Step.KICK, stride.step == Step.QUICK_KICK
    features[12], features[13], features[14] = forward * forward, outward * outward, turn_out * turn_out
    features[15], features[16], features[17] = forward * outward, forward * turn_out, outward * turn_out
    for i in range(4):
        features[18 + i] = stride.side * features[i]


@leaf
def _slip(axis: int, travel: Record, fit: Record, streams: Ints, world: int) -> float:
    mean = spread = 0.0
    for i in range(STEP_FEATURES):
        mean += fit.slip[axis, i] * travel.features[i]
    for i in range(SPREAD_FEATURES):
        spread += fit.slip_spread[axis, i] * abs(travel.features[i])
    return mean + spread * bell(streams, world) if spread > 1e-9 else mean  # rounding must not decide a draw


@leaf
def _begin_step(robot: Record, stride: Record, travel: Record, fit: Record, streams: Ints, world: int) -> None:
    move, turn = planned_travel(stride)
    describe_step(stride, move, turn, travel.features)
    forward, outward = _slip(0, travel, fit, streams, world), _slip(1, travel, fit, streams, world)
    turn_out, robot.motion = _slip(2, travel, fit, streams, world), motion(stride)
    if fit.stumble_chance > 0 and not both_feet_down(stride) and uniform(streams, world, 0.0, 1.0) < fit.stumble_chance:
        travel.tipping = -robot.facing
    travel.move = (move + complex(forward, stride.side * outward)) * robot.facing
    travel.turn = turn + stride.side * turn_out


@leaf
def _tip(robot: Record, stride: Record, travel: Record, frames: int, streams: Ints, world: int) -> int:
    """Carry a robot that has lost its balance through at most `frames`. Returns how many."""
    taken: int = min(frames, _TIPPING_FRAMES - travel.tipped)
    robot.position += travel.tipping * (_TIPPING_DISTANCE * taken / _TIPPING_FRAMES)
    travel.tipped += taken
    if travel.tipped == _TIPPING_FRAMES:
        way = travel.tipping * robot.facing.conjugate()
        if abs(way.real) > abs(way.imag):
            topple(robot, stride, Lie.FRONT.value if way.real > 0 else Lie.BACK.value)
        else:
            topple(robot, stride, Lie.LEFT.value if way.imag > 0 else Lie.RIGHT.value)
        travel.tipping, travel.tipped = 0j, 0
        draw_scatter(travel, streams, world)
    return taken


@leaf
def walk(
    robot: Record,
    stride: Record,
    travel: Record,
    order: Record,
    ball: Record,
    frames: int,
    fit: Record,
    streams: Ints,
    world: int,
) -> None:
    """Carry one robot through the next `frames`."""
    if travel.tipping != 0 and stride.step != Step.WHOLE_BODY:  # a jostled get-up fails as it ends
        frames -= _tip(robot, stride, travel, frames, streams, world)
    elif order.request >= Request.BLOCK and begin_save(robot, stride, order):
        draw_scatter(travel, streams, world)
    while frames > 0:
        if stride.step == Step.WHOLE_BODY:
            if stride.frame < stride.frames:
                frames -= replay(robot, stride, travel, frames, fit)
            else:
                next_clip(robot, stride, order, draw_ending(stride, fit, streams, world))
                draw_scatter(travel, streams, world)
            continue
        if stride.frame == stride.frames:
            next_step(stride, order, robot, ball.position, ball.velocity)
            _begin_step(robot, stride, travel, fit, streams, world)
        taken = min(frames, stride.frames - stride.frame)
        stride.frame += taken
        frames -= taken
        share = taken / stride.frames
        robot.position += share * travel.move
        if travel.turn != 0:
            robot.heading = wrap(robot.heading + share * travel.turn)
            robot.facing = unit(robot.heading)
