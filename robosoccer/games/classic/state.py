"""What a world consists of.

A scene is an array of R + 1 discs: the keepers in shirt order, then the takers, then the ball. Each world has one
true scene and one believed scene for every player.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.geometry import length
from robosoccer.core.leaf import leaf
from robosoccer.games.keepaway.variables import Points

CYCLE = 0.1  # s
BALL = -1  # its index in a scene
NOBODY = -1
GRID_LINES = 5  # along each side of the grid on which keepers look for an open place


class Activity(IntEnum):
    LOOK = 0
    HOLD = 1
    PASS = 2
    INTERCEPT = 3
    GET_OPEN = 4
    MARK = 5
    WATCH = 6
    STAY = 7
    MOVE = 8


class Body(NamedTuple):
    """A player or the ball as a value, for predictions."""

    position: complex
    velocity: complex  # as stored by the server: the last step, already decayed
    heading: complex  # a unit vector; unused for the ball


class Command(NamedTuple):
    """What a player does in one cycle: one of a dash, a turn and a kick, the others being zero."""

    dash: float  # power, -100 to 100
    turn: float  # rad, before the loss to inertia
    kick: float  # power, 0 to 100
    kick_angle: float  # rad from the heading


_BODY = [("position", "c16"), ("velocity", "c16"), ("heading", "c16")]

DISC = np.dtype(
    [
        *_BODY,
        ("acceleration", "c16"),
        ("proposals", "c16"),  # the sum of the places that this disc's overlaps would put it in
        ("overlaps", "i8"),
        ("collided", "?"),  # in the latest cycle
    ],
    align=True,
)

BELIEF = np.dtype([*_BODY, ("known", "?")], align=True)

PLAYER = np.dtype(
    [
        *((name, "f8") for name in Command._fields),  # the latest command
        ("activity", "i8"),
        ("blind_phase", "i8"),  # no view arrives in the cycles that leave this remainder by 3
        ("action", "i8"),  # 0 to hold, or the rank of the teammate that a keeper passes to
        ("kind", "i8"),  # of that Pass
        ("move", "i8"),  # what it does without the ball, unless it is the one to fetch that
        ("spot", "c16"),  # where that move aims
        ("fetcher", "i8"),  # the keeper that it believes to be the quickest to the ball
        ("next_touch", "c16"),  # and where that one will meet it
        ("has_decided", "?"),  # in this episode
        ("waiting", "?"),  # for its policy, in this cycle
        ("meeting_point", "c16"),  # where it last planned to intercept the ball
        ("kicks", "i8"),  # passes struck
        ("shout_position", "c16"),  # its own
        ("shout_ball_position", "c16"),
        ("shout_ball_velocity", "c16"),  # with its own kick added
        ("shout_has_ball", "?"),  # False until it has seen the ball
        ("shout_is_pass", "?"),
    ],
    align=True,
)

MATCH = np.dtype(
    [
        ("keepers", "i8"),
        ("size", "f8"),  # m
        ("last_cycle", "i8"),  # the time limit
        ("exact", "?"),  # everybody knows the true state
        ("choices", "i8"),  # actions of a keeper if all decide, else 0
        ("next_step", "i8"),  # the cycle by which all then decide again
        ("cycle", "i8"),
        ("outcome", "i8"),
        ("taker_cycles", "i8"),  # with the ball in a taker's reach, since a keeper last had it alone
        ("last_touch", "i8"),
        ("passer", "i8"),  # the keeper whose pass is under way, or NOBODY
        ("passes", "i8"),
        ("crowding", "f8", (GRID_LINES**2,)),  # scratch
    ],
    align=True,
)


class Worlds(NamedTuple):
    """Everything that a batch of worlds remembers."""

    matches: Records  # [W] MATCH
    scenes: Records  # [W, R + 1] DISC
    beliefs: Records  # [W, R, R + 1] BELIEF
    players: Records  # [W, R] PLAYER
    start_streams: Ints  # [W]
    physics_streams: Ints  # [W]
    sensor_streams: Ints  # [W]
    observations: Floats  # [W, P, observation_size] float32
    deciding: Bools  # [W, P]
    variables: Floats  # [4n + 2m - 3] float64 scratch
    order: Ints  # [R] scratch
    bodies: Points  # [3, R] scratch


@leaf
def body(disc: Record) -> Body:
    return Body(disc.position, disc.velocity, disc.heading)


@leaf
def command_of(player: Record) -> Command:
    return Command(player.dash, player.turn, player.kick, player.kick_angle)


@leaf
def sides(scene: Records, keepers: int, player: int) -> tuple[Records, Records]:
    """The team of `player` and its opponents, as views of `scene`."""
    if player < keepers:
        return scene[:keepers], scene[keepers:BALL]
    return scene[keepers:BALL], scene[:keepers]


@leaf
def nearest(team: Records, point: complex) -> tuple[int, float]:
    """The index in `team` of the known player nearest to `point`, and its distance; NOBODY is infinitely far."""
    found, least = NOBODY, np.inf
    for index in range(len(team)):
        distance = length(team[index].position - point)
        if team[index].known and distance < least:
            found, least = index, distance
    return found, least
