"""Where to play the ball: shots, passes, kicks into space and dribbles. Robot `me` of `robots` [R] kicks."""

import cmath
import math

from robosoccer.behavior.detours import in_the_way, tangent
from robosoccer.core.arrays import Record, Records
from robosoccer.core.field import BALL_RADIUS, GOAL_WIDTH
from robosoccer.core.geometry import clip, cross, direction, dot, length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import is_down
from robosoccer.engines.gait import MAX_KICK_RANGE, MIN_KICK_RANGE

SHOT_RANGE = MAX_KICK_RANGE - 0.25  # m
MOUTH = GOAL_WIDTH / 2 - BALL_RADIUS  # m to either side within which a ball goes in
DRIBBLE_ROLL = 0.6  # m

# m to either side within which a robot stops a ball: standing, lying, and the more for each metre that it sees it come.
_STANDING, _LYING, _STEPPING = 0.15, 0.3, 0.05
_SHOT_AIMS = (0.0, 0.2, -0.2, 0.37, -0.37, 0.5, -0.5, 0.6, -0.6)  # m from the middle of the goal
_FAN = tuple(cmath.rect(1.0, angle) for angle in (0.0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9, 1.3, -1.3))
_LEADS = tuple(cmath.rect(1.0, angle) for angle in (0.0, 0.9, -0.9))
_DRIBBLE_BERTH = 0.5  # m from a robot, which leaves room for the dribbler
_DRIBBLE_SIGHT = 1.3  # m

# What a kick is worth, in metres gained towards the goal.
_PER_METRE_OF_LEAD = 0.8  # in the race to where it stops
_BLOCKED = 2.5
_PER_METRE_OUT = 4.0
_SAFE = 0.3  # m inside the lines


@kernel
def lane(robots: Records, me: int, ball: complex, way: complex, distance: float) -> float:
    """The radians by which a kick along the unit vector `way` may stray and still pass every robot, if it can."""
    narrowest = 1.0
    for other in range(len(robots)):
        offset = (robots[other].position - ball) * way.conjugate()
        if other != me and 0 < offset.real < distance + _STANDING:
            reach = _LYING if is_down(robots[other]) else _STANDING + _STEPPING * offset.real
            narrowest = min(narrowest, (abs(offset.imag) - reach) / max(offset.real, _STANDING))
    return narrowest


@kernel
def best_shot(robots: Records, team: Record, me: int, ball: complex) -> tuple[complex, float]:
    """The point of the goal with the most room for error, and that room in radians."""
    best, widest, highest = team.goal, -1.0, -math.inf
    approach = direction(ball - robots[me].position)
    for y in _SHOT_AIMS:
        target = team.goal + 1j * y * team.sign
        distance = max(length(target - ball), 1e-6)
        way = (target - ball) * (1 / distance)
        room = min((MOUTH - abs(y)) * abs(way.real) / distance, lane(robots, me, ball, way, distance), 0.3)
        merit = room + 0.05 * dot(way, approach)  # so that a robot stays with the corner that it is lining up for
        if merit > highest:
            best, widest, highest = target, room, merit
    return best, widest


@kernel
def _worth(robots: Records, team: Record, me: int, ball: complex, way: complex, roll: float, runner: int) -> float:
    """Of a kick along the unit vector `way`. Robot `runner` goes after it or, for -1, whichever teammate is nearest."""
    rest = ball + way * roll
    ours = theirs = math.inf
    for other in range(len(robots)):
        apart = robots[other].position - rest
        squared = dot(apart, apart) + (1.0 if is_down(robots[other]) else 0.0)
        if not team.first <= other < team.end:
            theirs = min(theirs, squared)
        elif runner < 0 or other == runner:
            ours = min(ours, squared)
    worth = length(team.goal - ball) - length(team.goal - rest)
    worth += _PER_METRE_OF_LEAD * clip(math.sqrt(theirs) - math.sqrt(ours), -1.5, 1.0)
    worth -= _BLOCKED * clip(0.6 - 4 * lane(robots, me, ball, way, roll), 0.0, 1.0)
    over_end = max(abs(rest.real) + _SAFE - team.half_length, 0.0)
    if over_end > 0 and abs(cross(way, team.goal - ball)) < (MOUTH - 0.1) * way.real * team.sign:  # on target
        return worth + 2 * over_end
    return worth - _PER_METRE_OUT * (over_end + max(abs(rest.imag) + _SAFE - team.half_width, 0.0))


@kernel
def best_kick(
    robots: Records, team: Record, me: int, ball: complex, middle: complex, roll: float, haste: float
) -> complex:
    """The best unit vector in a fan round `middle`. Having to walk a quarter round the ball costs `haste` metres."""
    approach = direction(ball - robots[me].position)
    best, highest = middle, -math.inf
    for turn in _FAN:
        way = middle * turn
        worth = _worth(robots, team, me, ball, way, roll, -1) + haste * dot(way, approach)
        if worth > highest:
            best, highest = way, worth
    return best


@kernel
def best_pass(robots: Records, team: Record, me: int, ball: complex, lead: float) -> tuple[complex, float]:
    """The best place `lead` metres from a teammate, towards the goal, and its worth; -inf if there is no teammate."""
    approach = direction(ball - robots[me].position)
    best, highest = team.goal, -math.inf
    for mate in range(team.first, team.end):
        if mate == me:
            continue
        ahead = lead * direction(team.goal - robots[mate].position)
        for turn in _LEADS:
            way = robots[mate].position + ahead * turn - ball
            roll, way = clip(length(way), MIN_KICK_RANGE, SHOT_RANGE), direction(way)
            worth = _worth(robots, team, me, ball, way, roll, mate) - 0.4 * (1 - dot(way, approach))
            if worth > highest:
                best, highest = ball + way * roll, worth
    return best, highest


@kernel
def dribble_way(robots: Records, me: int, ball: complex, target: complex) -> complex:
    """The unit vector for the next touch of a dribble to `target`, round the nearest robot that is in the way."""
    way, distance = direction(target - ball), min(length(target - ball), _DRIBBLE_SIGHT)
    blocker = complex(math.inf, 0.0)
    for other in range(len(robots)):
        obstacle = robots[other].position - ball
        nearer = other != me and dot(obstacle, obstacle) < dot(blocker, blocker)
        if nearer and in_the_way(obstacle, way, distance, _DRIBBLE_BERTH):
            blocker = obstacle
    if blocker.real == math.inf:
        return way
    # The side that the robot is lined up for counts too, or it would waver in front of one that is dead ahead.
    side = cross(blocker, way + 0.3 * direction(ball - robots[me].position))
    return tangent(blocker, min(_DRIBBLE_BERTH, 0.92 * length(blocker)), math.copysign(1.0, side))
