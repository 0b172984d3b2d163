"""Skills: each writes one robot's order for one tick, from what the engine reports."""

import math

from robosoccer.core.arrays import Record
from robosoccer.core.geometry import bearing, clip, length, wrap
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Request
from robosoccer.engines import gait

# Gains in 1/s. A walk answers a command about 0.3 s late, and overshoots with higher ones.
_MOVE_GAIN = 1.5
_TURN_GAIN = 2.0
_ARRIVED = 0.03  # m
_FACING = 0.08  # rad


@leaf
def stand(order: Record) -> None:
    order.walk, order.turn, order.kick, order.request = 0j, 0.0, 0.0, Request.WALK.value


@leaf
def kick(order: Record, aim: float, roll: float) -> None:
    """Step up to the ball and send it `roll` metres along `aim`. Repeat it until the robot's `kicks` goes up."""
    stand(order)
    order.kick, order.aim = roll, aim


@leaf
def step_to(order: Record, robot: Record, target: complex, heading: float, speed: float) -> None:
    """Move straight to `target`, sideways or backwards if need be, while turning to `heading`."""
    way, turn = (target - robot.position) * robot.facing.conjugate(), wrap(heading - robot.heading)
    distance = length(way)
    stand(order)
    if distance > _ARRIVED:
        order.walk = way * min(_MOVE_GAIN, speed / distance)
    if distance > _ARRIVED or abs(turn) > _FACING:
        order.turn = clip(_TURN_GAIN * turn, -gait.MAX_TURN, gait.MAX_TURN)


@leaf
def walk_to(order: Record, robot: Record, target: complex, heading: float, speed: float) -> None:
    """Go to `target` and end up facing `heading`. Far off it faces the way it goes, which is twice as fast."""
    way = target - robot.position
    far = clip((length(way) - 0.25) / 0.25, 0.0, 1.0)
    step_to(order, robot, target, heading + far * wrap(bearing(way) - heading), speed)


@leaf
def chase(order: Record, robot: Record, target: complex, speed: float) -> None:
    """Turn to `target` and walk through it without slowing down."""
    way = (target - robot.position) * robot.facing.conjugate()
    turn = bearing(way)
    stand(order)
    order.walk = complex(speed * max(math.cos(turn), 0.0), 0.0)
    order.turn = clip(_TURN_GAIN * turn, -gait.MAX_TURN, gait.MAX_TURN)
