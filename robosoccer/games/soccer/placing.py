"""Where the referee puts the ball and the robots. `poses` [R, 3] holds x, y and heading, for one world."""

import cmath
import math

from robosoccer.behavior.avoidance import POST_CLEARANCE
from robosoccer.behavior.teams import inside
from robosoccer.core.arrays import Floats, Ints, Record, Records
from robosoccer.core.field import FREE_KICK_DISTANCE, POST_Y
from robosoccer.core.geometry import bearing, length
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import uniform
from robosoccer.games.soccer.rules import CARPET, KICK_OFF_TICKS, NOBODY, to_own_area

ROOM = 0.45  # m between a robot that is placed and any other
BALL_ROOM = 0.35  # and the ball
_SCATTER = 0.08  # m by which a robot misses its place at a kick-off, so that no two matches are alike
_KICK_OFF_SHARE = 0.2  # of random starts, so that a learner meets them too
# After the striker and the keeper: a winger and two backs, in half pitch lengths and widths.
_FORMATION = (-0.15 + 0.6j, -0.5 - 0.4j, -0.6 + 0.4j)
_COMPASS = tuple(cmath.rect(1.0, turn * math.pi / 6) for turn in (6, 5, -5, 4, -4, 3, -3, 2, -2, 1, -1, 0))


@leaf
def _put(poses: Floats, robot: int, position: complex, heading: float) -> None:
    poses[robot, 0], poses[robot, 1], poses[robot, 2] = position.real, position.imag, heading


@leaf
def _is_free(poses: Floats, robot: int, position: complex) -> bool:
    for other in range(len(poses)):
        if other != robot and length(complex(poses[other, 0], poses[other, 1]) - position) < ROOM:
            return False
    return True


@leaf
def move_aside(poses: Floats, team: Record, robot: int, ball: complex, distance: float, keeper: int) -> None:
    """Put a robot on the nearest free and lawful spot that is `distance` from the `ball`.

    Robots walk slowly, so any longer move would be a lift worth fouling for. `keeper` is the team's.
    """
    start = complex(poses[robot, 0], poses[robot, 1])
    for ring in range(1, 100):
        for way in _COMPASS:
            spot = inside(team, start + (0.1 * ring * team.sign) * way, 0.1 - CARPET)
            by_goal = abs(spot.real) > team.half_length - POST_CLEARANCE and abs(spot.imag) < POST_Y + POST_CLEARANCE
            in_area = robot != keeper and to_own_area(team, spot, 0.05) == 0
            if not by_goal and not in_area and length(spot - ball) > distance and _is_free(poses, robot, spot):
                _put(poses, robot, spot, poses[robot, 2])
                return


@leaf
def _line_up(poses: Floats, team: Record, kicks_off: bool, streams: Ints, world: int) -> None:
    wing = 1.0 if uniform(streams, world, 0.0, 1.0) < 0.5 else -1.0
    for place in range(team.end - team.first):
        if place == 0:
            spot = complex(-0.4 if kicks_off else -FREE_KICK_DISTANCE - 0.15, 0.0)
        elif place == 1:
            spot = complex(0.35 - team.half_length, 0.0)
        else:
            share = _FORMATION[place - 2]
            spot = complex(share.real * team.half_length, wing * share.imag * team.half_width)
        spot += complex(uniform(streams, world, -_SCATTER, _SCATTER), uniform(streams, world, -_SCATTER, _SCATTER))
        _put(poses, team.first + place, spot * team.sign, bearing(-spot * team.sign))


@leaf
def _anywhere(team: Record, streams: Ints, world: int) -> complex:
    x, y = team.half_length - 0.2, team.half_width - 0.2
    return complex(uniform(streams, world, -x, x), uniform(streams, world, -y, y)) * team.sign


@leaf
def _scatter(poses: Floats, team: Record, ball: complex, streams: Ints, world: int) -> None:
    """Anywhere; but as in play, one robot is often near the ball and one near its goal."""
    for robot in range(team.first, team.end):
        place = robot - team.first
        while True:
            spot, heading = _anywhere(team, streams, world), uniform(streams, world, -math.pi, math.pi)
            if place < 2 and uniform(streams, world, 0.0, 1.0) < 0.6:
                near = complex(spot.real / team.half_length, spot.imag / team.half_width)
                spot = inside(team, ball + 1.2 * near if place == 0 else 0.6 * (near + team.sign) - team.goal, 0.3)
                heading = bearing(ball - spot)
            spot = inside(team, spot, 0.3)
            lawful = place == 1 or team.end - team.first == 1 or to_own_area(team, spot, 0.05) != 0
            if lawful and length(spot - ball) > BALL_ROOM and _is_free(poses, robot, spot):
                _put(poses, robot, spot, heading)
                break


@leaf
def lay_out(
    poses: Floats, ruling: Record, teams: Records, side: int, at_random: bool, streams: Ints, world: int
) -> complex:
    """Place everybody for a kick-off by `teams[side]`, or `at_random`. Returns the ball's place."""
    ruling.stalled = ruling.blame = ruling.takers = ruling.indirect = ruling.ticks_left = ruling.free_ticks = 0
    ruling.keepers[0] = ruling.keepers[1] = NOBODY
    if at_random and uniform(streams, world, 0.0, 1.0) > _KICK_OFF_SHARE:
        ruling.spot = _anywhere(teams[side], streams, world)
        for robot in range(len(poses)):
            poses[robot, 0] = math.inf  # out of the way, until it is placed
        for index in (side, 1 - side):
            _scatter(poses, teams[index], ruling.spot, streams, world)
    else:
        ruling.spot, ruling.ticks_left = 0j, KICK_OFF_TICKS
        ruling.takers = ruling.indirect = teams[side].sign
        for index in (side, 1 - side):
            _line_up(poses, teams[index], index == side, streams, world)
    return complex(ruling.spot)
