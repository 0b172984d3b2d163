"""The keepaway referee: where an episode starts and when it ends."""

import math

from robosoccer.core.arrays import Ints, Record, Records
from robosoccer.core.geometry import length, unit
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import uniform
from robosoccer.games.classic.dynamics import REACH
from robosoccer.games.classic.state import BALL
from robosoccer.games.game import Outcome

START_SPREAD = 3.0  # m in from a corner, along each axis
BALL_INSET = 4.0  # m
KEEPER_CORNERS = (-1 - 1j, 1 - 1j, 1 + 1j)  # the first is the ball's; further keepers start at the centre
TAKER_CORNER = -1 + 1j
TAKEOVER_CYCLES = 4


@leaf
def _near_corner(corner: complex, size: float, streams: Ints, world: int) -> complex:
    x = size / 2 - uniform(streams, world, 0.0, START_SPREAD)
    y = size / 2 - uniform(streams, world, 0.0, START_SPREAD)
    return complex(corner.real * x, corner.imag * y)


@leaf
def line_up(match: Record, scene: Records, streams: Ints, world: int) -> None:
    """Put the players and the ball of a blank `scene` on their starting places."""
    rotation = int(uniform(streams, world, 0.0, float(match.keepers)))
    for index in range(len(scene) - 1):
        player = scene[index]
        slot = (rotation + index) % match.keepers
        if index >= match.keepers:
            player.position = _near_corner(TAKER_CORNER, match.size, streams, world)
        elif slot < len(KEEPER_CORNERS):
            player.position = _near_corner(KEEPER_CORNERS[slot], match.size, streams, world)
        else:
            player.position = complex(uniform(streams, world, -1.0, 1.0), uniform(streams, world, -1.0, 1.0))
        # The server keeps the headings of the previous episode, which a seed cannot know.
        player.heading = unit(uniform(streams, world, -math.pi, math.pi))
    scene[BALL].position = KEEPER_CORNERS[0] * (match.size / 2 - BALL_INSET)


@leaf
def _within_reach(team: Records, ball: complex) -> bool:
    reached = False
    for player in team:
        reached |= length(player.position - ball) <= REACH
    return reached


@leaf
def judge(match: Record, scene: Records) -> None:
    """Set the outcome after a cycle's movement."""
    ball = scene[BALL].position
    if max(abs(ball.real), abs(ball.imag)) >= match.size / 2:
        match.outcome = Outcome.OUT.value
    elif match.taker_cycles >= TAKEOVER_CYCLES:
        match.outcome = Outcome.TAKEN.value
    elif match.cycle >= match.last_cycle:
        match.outcome = Outcome.TIMEOUT.value
    elif _within_reach(scene[match.keepers : BALL], ball):
        match.taker_cycles += 1
    elif _within_reach(scene[: match.keepers], ball):
        match.taker_cycles = 0
