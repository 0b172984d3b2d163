"""Keeps robots off each other and off the goal. They topple when they bump, so every order passes through here."""

import math

from robosoccer.core.arrays import Bools, Record, Records
from robosoccer.core.field import FREE_KICK_DISTANCE, POST_SETBACK, POST_Y
from robosoccer.core.geometry import cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Motion, is_down, view_of
from robosoccer.engines.gait import MAX_FORWARD

GOAL_CLEARANCE = 0.2  # m that robots stay in front of the goal line, where there is one goal
# In a match the ball is played right up to the goal lines, so robots may go round the goals and a step into them.
POST_CLEARANCE = 0.25  # m from the middle of a post, and from a side net
INTO_GOAL = 0.15  # m behind the goal line
_DEPTH, _BREADTH = 0.11, 0.165  # m from a robot's position to its toes, and to its swaying arms
_LYING = 0.33  # m, for a fallen one
_SQUATTING = 0.2  # and for one that blocks
_MARGIN = 0.05  # m at which robots stop
_BRAKING = 1.0  # m/s of approach allowed for each metre still free
_YIELD = 1.5  # the same, before a free kick
_NOTICE = 0.9  # m beyond which no limit can bind


@leaf
def _extent(robot: Record, towards: complex) -> float:
    if is_down(robot):
        return _LYING
    if robot.motion == Motion.BLOCKING:
        return _SQUATTING
    return _DEPTH + (_BREADTH - _DEPTH) * cross(robot.facing, towards) ** 2


@leaf
def limit_speed(order: Record, robot: Record, towards: complex, allowed: float) -> None:
    """Cut the speed along the unit vector `towards` down to `allowed`, and keep the rest, so that it slides past."""
    towards_local = towards * robot.facing.conjugate()
    order.walk -= max(dot(order.walk, towards_local) - allowed, 0.0) * towards_local
    if dot(robot.velocity, towards) > allowed + 0.08:
        order.kick = 0.0  # lining up takes no notice of others, so it has to pause


@leaf
def keep_away(order: Record, robot: Record, ball: complex) -> None:
    """Until a free kick is taken, the defence may neither come within FREE_KICK_DISTANCE of the ball nor kick it."""
    offset = ball - robot.position
    limit_speed(order, robot, direction(offset), _YIELD * (length(offset) - FREE_KICK_DISTANCE))
    order.kick = 0.0


@leaf
def _keep_off_goal(order: Record, robot: Record, outward: float, goal_line: float) -> None:
    """Of a whole pitch, whose goal line is `goal_line` m along `outward`: keep off the posts and out of the net."""
    x, y = robot.position.real * outward - goal_line, robot.position.imag
    to_side_net = complex(max(POST_SETBACK - x, 0.0) * outward, math.copysign(POST_Y, y) - y)
    limit_speed(order, robot, direction(to_side_net), _BRAKING * (length(to_side_net) - POST_CLEARANCE))
    if abs(y) < POST_Y:
        limit_speed(order, robot, complex(outward, 0.0), _BRAKING * (INTO_GOAL - x))


@leaf
def keep_clear(views: Records, orders: Records, active: Bools, goals: tuple[float, float]) -> None:
    """Trim `orders` [W, R] in place, by the believed robots in `views` [W, V, R]; `goals` is `field.ends`.

    Nobody is made to give way before a touch, so nobody can be herded.
    """
    count, whole_pitch = orders.shape[1], goals[1] - goals[0] < math.inf
    for world in range(len(active)):
        if not active[world]:
            continue
        for i in range(count):
            robots = views[world, view_of(views, i)]
            robot, order = robots[i], orders[world, i]
            if not robot.listening:
                continue
            # The last limit counts most. Starting from the robot itself treats the two teams of a match alike.
            j = i if whole_pitch else -1
            for _ in range(count):
                j = j + 1 if j + 1 < count else 0
                apart = robots[j].position - robot.position
                if i != j and dot(apart, apart) < _NOTICE**2:
                    towards = direction(apart)
                    gap = length(apart) - _extent(robot, towards) - _extent(robots[j], towards)
                    limit_speed(order, robot, towards, _BRAKING * (max(gap - _MARGIN, 0.0) + 2 * min(gap, 0.0)))
            outward = 1.0 if goals[1] - robot.position.real < robot.position.real - goals[0] else -1.0
            goal_line = goals[1] if outward > 0 else -goals[0]
            room = goal_line - GOAL_CLEARANCE - outward * robot.position.real
            if room < _NOTICE and not whole_pitch:
                limit_speed(order, robot, complex(outward, 0.0), _BRAKING * room)
            elif room < _BRAKING * MAX_FORWARD + POST_CLEARANCE:
                _keep_off_goal(order, robot, outward, goal_line)
