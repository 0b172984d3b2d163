"""Walking about in a match. Directions are unit vectors here, since angles would take most of a tick's time."""

import math

from robosoccer.behavior.detours import clear_way
from robosoccer.behavior.skills import stand
from robosoccer.core.arrays import Record, Records
from robosoccer.core.geometry import clip, cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.engines import gait

_MOVE_GAIN = 2.0  # 1/s
_TURN_GAIN = 2.2
_ARRIVED = 0.04  # m
_FACING = 0.12  # rad
# Walking forwards is faster than sideways, but pays for two turns only beyond this many metres. One that has turned
# already keeps going for a little longer, so that it does not waver.
_WORTH_TURNING, _TURNED = 0.65, 0.3


@leaf
def steer(order: Record, robot: Record, velocity: complex, look: complex) -> None:
    """Move at `velocity`, in the field frame, while turning to face along `look`."""
    turn = cross(robot.facing, look)
    if dot(robot.facing, look) < 0:
        turn = math.copysign(1.0, turn)
    stand(order)
    if velocity != 0 or abs(turn) > _FACING:
        order.walk = velocity * robot.facing.conjugate()
        order.turn = clip(_TURN_GAIN * turn, -gait.MAX_TURN, gait.MAX_TURN)


@leaf
def go_to(order: Record, robots: Records, me: int, target: complex, watched: complex) -> None:
    """Take robot `me` of `robots` [R] to `target`, round the others, and leave it facing the `watched` point."""
    robot = robots[me]
    distance = length(target - robot.position)
    if distance < _ARRIVED:
        steer(order, robot, 0j, direction(watched - robot.position))
        return
    way = clear_way(robots, me, target, 0.0)
    far = distance > _WORTH_TURNING - _TURNED * max(dot(robot.facing, way), 0.0)
    look = way if far else direction(watched - robot.position)
    steer(order, robot, way * min(_MOVE_GAIN * distance, gait.MAX_FORWARD), look)
