"""Planar robots hold each other off. The deeper two press into each other in a tick, the likelier each is to topple."""

import math

from robosoccer.core.arrays import Ints, Record
from robosoccer.core.field import POST_RADIUS, POST_SETBACK, POST_Y
from robosoccer.core.geometry import cross, direction, length
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import uniform
from robosoccer.engines.footsteps import Step
from robosoccer.engines.planar.clips import nearest_on_bone
from robosoccer.engines.skeleton import RADII

UPRIGHT_REACH = 0.2  # m from the position of a robot on its feet to its farthest part
_USUAL_DEPTH = 0.01  # m, at which the chances in the calibration hold
_DEEPEST = 0.03  # m that one tick can shove a robot
_SHIN_HEIGHT = 0.1  # m


@leaf
def _outline(robot: Record, stride: Record, other: complex, fit: Record) -> tuple[complex, float]:
    """The centre and radius of the part of the robot that is nearest to the point `other`."""
    if stride.step != Step.WHOLE_BODY:
        sideways = cross(robot.facing, direction(other - robot.position)) ** 2
        return robot.position, fit.half_depth + sideways * (fit.half_breadth - fit.half_depth)
    local, centre, radius, least = (other - robot.position) * robot.facing.conjugate(), 0j, 0.0, math.inf
    for bone in range(len(RADII)):
        point = nearest_on_bone(stride, bone, local, _SHIN_HEIGHT, fit)[0]
        if length(local - point) - RADII[bone] < least:
            centre, radius, least = point, RADII[bone], length(local - point) - RADII[bone]
    return robot.position + centre * robot.facing, radius


@leaf
def _shove(travel: Record, away: complex, depth: float, chance: float, fit: Record, streams: Ints, world: int) -> None:
    if uniform(streams, world, 0.0, 1.0) < chance * (depth / _USUAL_DEPTH) ** fit.topple_power and travel.tipping == 0:
        travel.tipping = away


@leaf
def bump(
    a: Record,
    a_stride: Record,
    a_travel: Record,
    b: Record,
    b_stride: Record,
    b_travel: Record,
    fit: Record,
    streams: Ints,
    world: int,
) -> None:
    """A robot in a whole-body motion keeps to its recording, so only those on their feet give way."""
    a_centre, a_radius = _outline(a, a_stride, b.position, fit)
    b_centre, b_radius = _outline(b, b_stride, a.position, fit)
    depth, towards_b = a_radius + b_radius - length(b_centre - a_centre), direction(b_centre - a_centre)
    a_walks, b_walks = a_stride.step != Step.WHOLE_BODY, b_stride.step != Step.WHOLE_BODY
    if depth > 0 and (a_walks or b_walks):
        depth, chance = (depth / 2, fit.topple_chance) if a_walks and b_walks else (depth, fit.trip_chance)
        depth = min(depth, _DEEPEST)
        a.position -= a_walks * depth * towards_b
        b.position += b_walks * depth * towards_b
        _shove(a_travel, -towards_b, depth, chance if a_walks else fit.jostle_chance, fit, streams, world)
        _shove(b_travel, towards_b, depth, chance if b_walks else fit.jostle_chance, fit, streams, world)


@leaf
def bump_post(
    robot: Record, stride: Record, travel: Record, goal_line: float, fit: Record, streams: Ints, world: int
) -> None:
    post = complex(goal_line + math.copysign(POST_SETBACK, goal_line), math.copysign(POST_Y, robot.position.imag))
    if stride.step != Step.WHOLE_BODY:
        depth = _outline(robot, stride, post, fit)[1] + POST_RADIUS - length(robot.position - post)
        if depth > 0:
            away, depth = direction(robot.position - post), min(depth, _DEEPEST)
            robot.position += depth * away
            _shove(travel, away, depth, fit.topple_chance, fit, streams, world)
