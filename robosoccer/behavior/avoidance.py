"""Keeps robots off each other and off the goal. They topple when they bump, so every order passes through here."""

from robosoccer.core.arrays import Bools, Record, Records
from robosoccer.core.geometry import cross, direction, dot, length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Motion, is_down

GOAL_CLEARANCE = 0.2  # m that robots stay in front of the goal line
_DEPTH, _BREADTH = 0.11, 0.165  # m from a robot's position to its toes, and to its swaying arms
_LYING = 0.33  # m, for a fallen one
_SQUATTING = 0.2  # and for one that blocks
_MARGIN = 0.05  # m at which robots stop
_BRAKING = 1.0  # m/s of approach allowed for each metre still free
_NOTICE = 0.9  # m beyond which no limit can bind


@kernel
def _extent(robot: Record, towards: complex) -> float:
    if is_down(robot):
        return _LYING
    if robot.motion == Motion.BLOCKING:
        return _SQUATTING
    return _DEPTH + (_BREADTH - _DEPTH) * cross(robot.facing, towards) ** 2


@kernel
def _limit(order: Record, robot: Record, towards: complex, allowed: float) -> None:
    """Cut the speed along the unit vector `towards` down to `allowed`, and keep the rest, so that it slides past."""
    towards_local = towards * robot.facing.conjugate()
    order.walk -= max(dot(order.walk, towards_local) - allowed, 0.0) * towards_local
    if dot(robot.velocity, towards) > allowed + 0.08:
        order.kick = 0.0  # lining up takes no notice of others, so it has to pause


@kernel
def keep_clear(robots: Records, orders: Records, active: Bools, goals: tuple[float, float]) -> None:
    """Trim `orders` [W, R] in place; `goals` is `field.ends`.

    Nobody is made to give way before a touch, so nobody can be herded.
    """
    for world in range(len(active)):
        if not active[world]:
            continue
        for i in range(robots.shape[1]):
            robot, order = robots[world, i], orders[world, i]
            for j in range(robots.shape[1]):
                apart = robots[world, j].position - robot.position
                if i != j and dot(apart, apart) < _NOTICE**2:
                    towards = direction(apart)
                    gap = length(apart) - _extent(robot, towards) - _extent(robots[world, j], towards)
                    _limit(order, robot, towards, _BRAKING * (max(gap - _MARGIN, 0.0) + 2 * min(gap, 0.0)))
            outward = 1.0 if goals[1] - robot.position.real < robot.position.real - goals[0] else -1.0
            room = min(goals[1] - GOAL_CLEARANCE - robot.position.real, robot.position.real - goals[0] - GOAL_CLEARANCE)
            if room < _NOTICE:
                _limit(order, robot, complex(outward, 0.0), _BRAKING * room)
