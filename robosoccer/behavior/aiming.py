"""Where to play the ball: shots, passes, kicks into space and dribbles. Robot `me` of `robots` [R] kicks."""

import math

import numpy as np

from robosoccer.behavior.detours import in_the_way, tangent
from robosoccer.core.arrays import Record, Records
from robosoccer.core.field import BALL_RADIUS, GOAL_WIDTH
from robosoccer.core.geometry import clip, cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import is_down
from robosoccer.engines.gait import MAX_KICK_RANGE, MIN_KICK_RANGE

SHOT_RANGE = MAX_KICK_RANGE - 0.25  # m
MOUTH = GOAL_WIDTH / 2 - BALL_RADIUS  # m to either side within which a ball goes in
DRIBBLE_ROLL = 0.6  # m

# m to either side within which a robot stops a ball: standing, lying, and the more for each metre that it sees it come.
_STANDING, _LYING, _STEPPING = 0.15, 0.3, 0.05
_SHOT_AIMS = np.array([0.0, 0.25, -0.25, 0.45, -0.45, 0.58, -0.58])  # m from the middle of the goal
_FAN = np.exp(1j * np.array([0.0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9, 1.3, -1.3]))
_LEADS = np.exp(1j * np.array([0.0, 0.9, -0.9]))
_DRIBBLE_BERTH = 0.5  # m from a robot, which leaves room for the dribbler
_DRIBBLE_SIGHT = 1.3  # m

# What a kick is worth, in metres gained towards the goal.
_PER_METRE_OF_LEAD = 0.95  # in the race to where it stops
_BLOCKED = 1.5
_PER_METRE_OUT, _PER_METRE_IN = 4.5, 2.7  # beyond the lines, and into the goal
_WALKING_ROUND = 1.2  # for a quarter of the way round the ball
_SAFE = 0.25  # m inside the lines
_FRONT = 0.35  # m before the goal from which metres are counted, since a ball beside a post is worth little


@leaf
def lane(robots: Records, me: int, ball: complex, way: complex, distance: float) -> float:
    """The radians by which a kick along the unit vector `way` may stray and still pass every robot, if it can."""
    narrowest = 1.0
    for other in range(len(robots)):
        robot = robots[other]
        along, across = dot(way, robot.position - ball), abs(cross(way, robot.position - ball))
        reach = _STANDING + _STEPPING * along + (_LYING - _STANDING) * is_down(robot)
        # Without branches, which no processor could predict here.
        elsewhere = (other == me) | (along <= 0) | (along >= distance + _STANDING)
        narrowest = min(narrowest, (across - reach) / max(along, _STANDING) + 100.0 * elsewhere)
    return narrowest


@leaf
def best_shot(robots: Records, team: Record, me: int, ball: complex) -> tuple[complex, float]:
    """The point of the goal with the most room for error, and that room in radians."""
    best, widest, highest = team.goal, -1.0, -math.inf
    approach = direction(ball - robots[me].position)
    for y in _SHOT_AIMS:
        target = team.goal + 1j * y * team.sign
        distance = max(length(target - ball), 1e-6)
        way = (target - ball) * (1 / distance)
        room = min((MOUTH - abs(y)) * abs(way.real) / distance, lane(robots, me, ball, way, distance), 0.3)
        # A robot stays with the corner that it is lining up for, and a keeper reaches a corner last. The distance
        # decides for a ball on the goal line, to which both corners lie the same way.
        merit = room + 0.03 * (dot(way, approach) + abs(y)) - 0.001 * distance
        if merit > highest:
            best, widest, highest = target, room, merit
    return best, widest


@leaf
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
    # The nearer the own goal is, the more it counts to get the ball away from it.
    front, care = team.goal - _FRONT * team.sign, 0.4 * (1 - ball.real / team.goal.real)
    worth = (1 - care) * (length(front - ball) - length(front - rest))
    worth += care * (length(team.goal + rest) - length(team.goal + ball))
    worth += _PER_METRE_OF_LEAD * clip(math.sqrt(theirs) - math.sqrt(ours), -1.5, 1.0)
    worth -= _BLOCKED * clip(0.1 - 4 * lane(robots, me, ball, way, roll), 0.0, 1.0)
    over_end = max(abs(rest.real) + _SAFE - team.half_length, 0.0)
    if over_end > 0 and abs(cross(way, team.goal - ball)) < (MOUTH - 0.1) * way.real * team.sign:  # on target
        return worth + _PER_METRE_IN * over_end
    return worth - _PER_METRE_OUT * (over_end + max(abs(rest.imag) + _SAFE - team.half_width, 0.0))


@leaf
def best_kick(robots: Records, team: Record, me: int, ball: complex, middle: complex, roll: float) -> complex:
    """The best unit vector in a fan round `middle`."""
    approach = direction(ball - robots[me].position)
    best, highest = middle, -math.inf
    for turn in _FAN:
        way = middle * turn
        worth = _worth(robots, team, me, ball, way, roll, -1) + _WALKING_ROUND * dot(way, approach)
        if worth > highest:
            best, highest = way, worth
    return best


@leaf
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


@leaf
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
