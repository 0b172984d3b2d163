"""A team on a whole pitch, as the skills of a match need to know it."""

import numpy as np

from robosoccer.core.arrays import Record, Records
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import dot, length
from robosoccer.core.leaf import leaf

TEAM = np.dtype(
    [
        ("first", "i8"),  # its robots are those from here
        ("end", "i8"),  # up to here
        ("first_opponent", "i8"),
        ("end_opponent", "i8"),
        ("sign", "f8"),  # 1 if it attacks +x, else -1. It turns a point from the team's frame to the field's, and back
        ("goal", "c16"),  # the middle of the one it attacks; its own is at -goal
        ("half_length", "f8"),
        ("half_width", "f8"),
    ],
    align=True,
)


def two_teams(home: int, away: int, pitch_length: float, pitch_width: float) -> Records:
    """[2] the home team, whose robots come first, and the away team."""
    x, y, robots = pitch_length / 2, pitch_width / 2, home + away
    return np.array([(0, home, home, robots, 1, x, x, y), (home, robots, 0, home, -1, -x, x, y)], TEAM)


@leaf
def inside(team: Record, point: complex, margin: float) -> complex:
    """The nearest place to `point` that is `margin` inside the lines."""
    x, y = team.half_length - margin, team.half_width - margin
    return complex(min(max(point.real, -x), x), min(max(point.imag, -y), y))


@leaf
def rest_in_play(team: Record, ball: Record) -> complex:
    """Where the ball will stop, or else leave the pitch."""
    if ball.velocity == 0:
        return inside(team, ball.position, 0.0)
    roll, share = ball.velocity * (length(ball.velocity) / (2 * BALL_SLOWING)), 1.0
    rest = ball.position + roll
    if abs(rest.real) > team.half_length and roll.real * rest.real > 0:
        share = 1 - (abs(rest.real) - team.half_length) / abs(roll.real)
    if abs(rest.imag) > team.half_width and roll.imag * rest.imag > 0:
        share = min(share, 1 - (abs(rest.imag) - team.half_width) / abs(roll.imag))
    return inside(team, ball.position + max(share, 0.0) * roll, 0.0)


@leaf
def mates_behind(robots: Records, team: Record, me: int) -> int:
    """How many of robot `me`'s team are nearer to its own goal than it is."""
    mine, count = robots[me].position + team.goal, 0
    for mate in range(team.first, team.end):
        theirs = robots[mate].position + team.goal
        count += dot(theirs, theirs) < dot(mine, mine)
    return count
