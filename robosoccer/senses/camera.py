"""Where the head looks, what the camera finds there, and how far off that is."""

import math
from typing import NamedTuple

from robosoccer.core.arrays import Ints, Record, Records
from robosoccer.core.geometry import clip, cross, direction, dot
from robosoccer.core.state import Motion, is_down
from robosoccer.core.streams import bell, uniform
from robosoccer.senses.inlined import inlined

HEAD_RANGE = math.radians(119.5)  # to either side
LOST_TICKS = 10  # without a sight of the ball, after which the head searches for it
_HEIGHT = 0.45  # m, of the camera
_HALF_WIDTH = 0.1  # m to either side of a robot's middle that it hides
_GLANCE = 0.9  # rad to either side of a still ball, so as to see the other robots too


class Eye(NamedTuple):
    robot: int
    stream: int  # the first of its R + 1 random streams: one for each thing, and in its own place one for its pose
    place: complex
    facing: complex  # of the body
    gaze: complex
    cosine: float  # of half the field of view
    blind: bool  # while it is down


class Sighting(NamedTuple):
    position: complex
    line: complex  # of sight
    along: float  # m, the standard deviations along that line
    across: float  # and across it


@inlined
def rotation(angle: float) -> complex:
    """`unit`, to within 0.003 rad wherever the head can turn, for a fraction of the time of a sine and a cosine."""
    tangent = 0.25 * angle * (1 + angle * angle * (1 / 48 + angle * angle / 1920))  # of a quarter of it
    half = complex(1 - tangent * tangent, 2 * tangent) * (1 / (1 + tangent * tangent))
    return half * half


@inlined
def towards(robot: Record, target: complex, beyond: float) -> float:
    """The head's angle for looking `beyond` rad to the left of `target`, as nearly as it can."""
    way = (target - robot.position) * robot.facing.conjugate()
    # Its bearing to within 0.005 rad, which spares an arctangent at every tick.
    lean = (abs(way.real) - abs(way.imag)) / (abs(way.real) + abs(way.imag) + 1e-12)
    angle = math.pi / 4 - lean * (math.pi / 4 + 0.273 * (1 - abs(lean)))
    return clip(math.copysign(angle if way.real > 0 else math.pi - angle, way.imag) + beyond, -HEAD_RANGE, HEAD_RANGE)


@inlined
def turn_head(mind: Record, robot: Record, ball: complex, figures: Record) -> None:
    """Sweep to and fro round the believed `ball`: not at all for a kick, and all the way while the ball is lost."""
    kicking = robot.motion == Motion.LINING_UP or robot.motion == Motion.STRIKING
    if mind.ball_unseen > LOST_TICKS:
        width = 2 * math.pi
    elif kicking:
        width = 1e-9  # which keeps the way that it was going
    else:
        width = 0.5 * figures.half_view if mind.ball_velocity != 0 else _GLANCE
    mind.sweep = math.copysign(width, mind.sweep)
    wanted = towards(robot, ball, mind.sweep)
    if abs(wanted - mind.head) <= figures.head_step:
        mind.sweep = -mind.sweep
    mind.head += clip(wanted - mind.head, -figures.head_step, figures.head_step)


@inlined
def eye_of(robot: Record, index: int, stream: int, head: float, cosine: float) -> Eye:
    return Eye(index, stream, robot.position, robot.facing, robot.facing * rotation(head), cosine, is_down(robot))


@inlined
def in_view(eye: Eye, offset: complex) -> bool:
    along = dot(offset, eye.gaze)
    return (not eye.blind) & (along * abs(along) >= eye.cosine * abs(eye.cosine) * dot(offset, offset) * (1 + 1e-6))


@inlined
def finds(eye: Eye, sights: Records, thing: int, reach: float, occlusion: bool, streams: Ints) -> bool:
    """Whether it detects a `thing` of `sights` [R + 1]. The chance falls with the distance, to 0 at `reach`."""
    offset = sights[thing].position - eye.place
    if not in_view(eye, offset):
        return False
    squared, hidden = dot(offset, offset), False
    for other in range(len(sights) - 1 if occlusion else 0):
        way = sights[other].position - eye.place
        between = (dot(way, offset) > 0) & (dot(way, offset) < squared) & (other != eye.robot) & (other != thing)
        hidden |= between & (cross(way, offset) ** 2 < _HALF_WIDTH**2 * squared)
    return not hidden and squared**2 < reach**4 * uniform(streams, eye.stream + thing, 0.0, 1.0)


@inlined
def sighting(eye: Eye, sights: Records, thing: int, angle_error: float, streams: Ints) -> Sighting:
    """A distance comes from how far below the horizon a thing is seen, so its error grows with its square."""
    position, stream = sights[thing].position, eye.stream + thing
    offset, angle_error = position - eye.place, max(angle_error, 1e-9)  # filters divide by it
    slant, line = dot(offset, offset) + _HEIGHT**2, direction(offset)
    along, across = angle_error * slant * (1 / _HEIGHT), angle_error * math.sqrt(slant)
    error = complex(along * bell(streams, stream), across * bell(streams, stream))
    return Sighting(position + line * error, line, along, across)
