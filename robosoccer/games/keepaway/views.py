"""What a player sees when every one decides: the benchmark's variables, and then the whole scene in its own frame.

docs/moving-keepaway.md lists the numbers. Lengths after the variables are shares of half the field's side.
"""

import math
from typing import NamedTuple

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.geometry import cross, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.games.game import Spec
from robosoccer.games.keepaway.choices import MAY_MOVE, MAY_PASS, frame_of
from robosoccer.games.keepaway.variables import FARTHEST, Points, fill_order, keepaway_spec, variable_count

OWN_SIZE, OTHER_SIZE, FLAGS = 14, 9, 2
PLACE, VELOCITY, FACING = range(3)  # the rows of `bodies`


class Play(NamedTuple):
    """The ball as one player believes it to be, and that player's part."""

    ball: complex  # m
    velocity: complex  # as a share of a usual pass's
    next_touch: complex  # m; where a keeper will play it next
    on_ball: int  # that keeper, as an index of `bodies`
    may_pass: bool
    may_move: bool


def view_size(players: int, opponents: int) -> int:
    return variable_count(players, opponents) + OWN_SIZE + OTHER_SIZE * (players + opponents - 1) + FLAGS


def moving_spec(players: int, opponents: int, size: float, choices: int) -> Spec:
    spec, count = keepaway_spec(players, opponents, size), view_size(players, opponents)
    assert spec.bounds
    more = count - spec.observation_size
    bounds = (spec.bounds[0] + (-FARTHEST,) * more, spec.bounds[1] + (FARTHEST,) * more)
    return spec._replace(observation_size=count, action_size=choices, turn_based=False, bounds=bounds)


@leaf
def _put(view: Floats, at: int, vector: complex, frame: tuple[complex, bool]) -> None:
    turned = vector * frame[0]
    view[at], view[at + 1] = turned.real, -turned.imag if frame[1] else turned.imag


@leaf
def fill_view(view: Floats, bodies: Points, players: int, me: int, play: Play, size: float, order: Ints) -> None:
    """Fill in what follows the variables in the `view` of player `me`.

    `bodies` [3, R] has its own team's `players` first, with velocities as shares of the top speed. `order` [R] gets
    everybody by distance from `me`.
    """
    places, scale = bodies[PLACE], 2.0 / size
    here, at = places[me], len(view) - FLAGS - OTHER_SIZE * (len(places) - 1) - OWN_SIZE
    frame, lane, gap = frame_of(here), here - play.next_touch, math.pi
    for opponent in range(players, len(places)):
        way = places[opponent] - play.next_touch
        gap = min(gap, math.atan2(abs(cross(lane, way)), dot(lane, way)))
    _put(view, at, here * scale, frame)
    _put(view, at + 2, bodies[VELOCITY, me], frame)
    _put(view, at + 4, bodies[FACING, me], frame)
    _put(view, at + 6, (play.ball - here) * (1.0 / (length(play.ball - here) + 0.05 * size)), frame)  # fine close by
    _put(view, at + 8, play.velocity, frame)
    _put(view, at + 10, -lane * scale, frame)
    view[at + 12], view[at + 13] = length(lane) * scale, gap
    at += OWN_SIZE

    fill_order(places, me, order)
    for teammates in (True, False):
        for other in order[1:]:
            if (other < players) == teammates:
                _put(view, at, (places[other] - here) * scale, frame)
                _put(view, at + 2, bodies[VELOCITY, other], frame)
                _put(view, at + 4, bodies[FACING, other], frame)
                view[at + 6], view[at + 7] = other == play.on_ball, length(places[other] - play.next_touch) * scale
                view[at + 8] = (other - me) % players / players if teammates else 0.0  # for one agent that moves all
                at += OTHER_SIZE
    view[MAY_PASS], view[MAY_MOVE] = play.may_pass, play.may_move
