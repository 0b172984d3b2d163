"""Finding a way round other robots. `avoidance` only brakes, so two that meet head on would stand there for ever."""

import math

from robosoccer.behavior.skills import chase, walk_to
from robosoccer.core.arrays import Record, Records
from robosoccer.core.geometry import cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import is_down

# m between two robots' positions. Both are just more than `avoidance` leaves between robots side by side.
_BERTH = 0.39
_BERTH_OF_FALLEN = 0.56
_LOOK_AHEAD = 0.6  # m


@leaf
def in_the_way(obstacle: complex, way: complex, distance: float, berth: float) -> bool:
    """Whether going `distance` along the unit vector `way` passes within `berth` of `obstacle`, seen from the start."""
    along = dot(obstacle, way)
    miss = obstacle - min(along, distance) * way
    return (along > 0) & (dot(miss, miss) < (berth - 1e-6) ** 2)


@leaf
def tangent(obstacle: complex, berth: float, side: float) -> complex:
    """The unit vector that passes `obstacle` at `berth`, on the walker's left for `side` +1 and right for -1."""
    sine = min(berth / max(length(obstacle), 1e-6), 1.0)
    return direction(obstacle) * complex(math.sqrt(1 - sine * sine), side * sine)


@leaf
def clear_way(robots: Records, me: int, target: complex, short: float) -> complex:
    """The unit vector along which robot `me` of `robots` [R] should walk, to get within `short` m of `target`."""
    here = robots[me].position
    way, distance = direction(target - here), min(max(length(target - here) - short, 0.0), _LOOK_AHEAD)
    side = 0.0
    for _ in range(3):  # swerving round one robot may lead into the next
        blocker, blocker_berth = complex(math.inf, 0.0), 0.0
        for other in range(len(robots)):
            obstacle = robots[other].position - here
            berth = _BERTH_OF_FALLEN if is_down(robots[other]) else _BERTH
            if dot(obstacle, obstacle) < min(dot(blocker, blocker), (distance + berth) ** 2) and in_the_way(
                obstacle, way, distance, berth
            ):
                blocker, blocker_berth = obstacle, berth
        if blocker_berth == 0:
            break
        if side == 0:
            side = 1.0 if cross(blocker, way) > 0 else -1.0
        way = tangent(blocker, blocker_berth, side)
    return way


@leaf
def travel(order: Record, robots: Records, me: int, target: complex, heading: float, speed: float) -> None:
    """`walk_to`, round whoever is in the way."""
    robot = robots[me]
    way = clear_way(robots, me, target, 0.0)
    if dot(way, direction(target - robot.position)) < 0.999:
        chase(order, robot, robot.position + way, speed)
    else:
        walk_to(order, robot, target, heading, speed)
