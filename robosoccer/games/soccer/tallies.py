"""The statistics of a match. `counts` [2, len(COUNTS)] holds those of the home team and of the away team."""

import math

import numpy as np

from robosoccer.behavior.saving import time_to_goal
from robosoccer.core.arrays import Floats, Record, Records
from robosoccer.core.geometry import length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import TICK, Motion, is_down
from robosoccer.games.soccer.layout import COUNTS
from robosoccer.games.soccer.rules import NOBODY

GOALS_FOR, GOALS_AGAINST, SHOTS, SAVES, PASSES, POSSESSION, FALLS = range(len(COUNTS))
_SHORTEST_PASS = 0.5  # m
_SKID_TICKS = 2  # after a touch, until the ball's speed tells how far it will roll

TALLY = np.dtype(
    [
        ("kicker", "i8"),  # the robot whose kick the ball is running from, or NOBODY
        ("kicked_at", "c16"),
        ("free_ticks", "i8"),  # since the last touch
        ("shooters", "i8"),  # the side whose shot is on its way in, or NOBODY
        ("parried", "?"),  # the other side has touched that shot
        ("kicks", "i8", (10,)),  # each robot's, when it last touched the ball
        ("down", "u1", (10,)),
    ],
    align=True,
)


@leaf
def forget_ball(tally: Record) -> None:
    tally.kicker = tally.shooters = NOBODY
    tally.parried = False


@leaf
def _touch(tally: Record, counts: Floats, robot: Record, index: int, ball: complex, home: int) -> None:
    side = int(index >= home)
    if tally.kicker not in (NOBODY, index) and int(tally.kicker >= home) == side:
        counts[side, PASSES] += length(ball - tally.kicked_at) > _SHORTEST_PASS
    if robot.kicks > tally.kicks[index]:
        tally.kicker, tally.kicked_at = index, ball
    elif tally.kicker != index or tally.free_ticks > _SKID_TICKS:
        tally.kicker = NOBODY
    tally.kicks[index], tally.free_ticks = robot.kicks, 0
    tally.parried |= tally.shooters == 1 - side


@leaf
def count_tick(tally: Record, counts: Floats, robots: Records, ball: Record, teams: Records, in_play: bool) -> None:
    """A shot is a kick that would go in, and a save is a touch by the other team after which it no longer would."""
    home = teams[0].end
    for i in range(len(robots)):
        motion = robots[i].motion
        counts[int(i >= home), FALLS] += motion == Motion.FALLEN and not tally.down[i]
        tally.down[i] = is_down(robots[i])
    if not in_play or ball.last_touch < 0:
        return
    counts[int(ball.last_touch >= home), POSSESSION] += TICK
    tally.free_ticks += 1
    if robots[ball.last_touch].touched:
        _touch(tally, counts, robots[ball.last_touch], ball.last_touch, ball.position, home)
    if tally.shooters != NOBODY and time_to_goal(ball, teams[tally.shooters].goal) == math.inf:
        counts[1 - tally.shooters, SAVES] += tally.parried
        tally.shooters, tally.parried = NOBODY, False
    elif tally.shooters == NOBODY and tally.kicker != NOBODY and tally.free_ticks <= _SKID_TICKS:
        side = int(tally.kicker >= home)
        # A shot from close by may be over before its skid is.
        if time_to_goal(ball, teams[side].goal) < (math.inf if tally.free_ticks == _SKID_TICKS else 3 * TICK):
            tally.shooters = side
            counts[side, SHOTS] += 1
