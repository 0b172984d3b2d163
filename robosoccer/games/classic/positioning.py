"""Play away from the ball: keepers get open, and spare takers mark."""

import math

import numpy as np

from robosoccer.core.arrays import Record, Records
from robosoccer.core.geometry import cross, direction, dot, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.games.classic.dynamics import DEGREE
from robosoccer.games.classic.movement import dash_to, face, is_within, move_to, turn_along
from robosoccer.games.classic.state import BALL, GRID_LINES, Body, Command, body

CONE_WIDTH = 0.3  # half the width of a passing lane for each metre along it
MARKING_DISTANCE = 4.0  # m
MARKING_TOLERANCE = 25 * DEGREE

# The places that a keeper considers, as shares of the field's side: lowest x first, then lowest y.
_LINES = np.linspace(-0.35, 0.35, GRID_LINES)
_GRID = (_LINES[:, None] + 1j * _LINES).ravel()


@leaf
def takers_in_lane(takers: Records, start: complex, end: complex) -> int:
    """How many of `takers` stand in the cone that opens from `start` to `end`."""
    lane, count = end - start, 0
    for taker in takers:
        offset = taker.position - start
        inside = abs(cross(lane, offset)) < CONE_WIDTH * dot(lane, offset) and dot(offset, offset) < dot(lane, lane)
        count += taker.known and inside
    return count


@leaf
def open_place(match: Record, beliefs: Records, index: int, passer: complex) -> complex:
    """The least crowded grid point that a pass from `passer` can reach; the centre if there is none."""
    crowding, size = match.crowding, match.size
    crowding[:] = 0.0
    for other in range(len(beliefs) - 1):
        if other != index and beliefs[other].known:
            position = beliefs[other].position
            for place in range(len(_GRID)):  # innermost, so that it is vectorised
                crowding[place] += 1.0 / length(position - size * _GRID[place])
    best, least = 0j, math.inf
    for place in range(len(_GRID)):
        if crowding[place] < least and takers_in_lane(beliefs[match.keepers : BALL], passer, size * _GRID[place]) == 0:
            best, least = size * _GRID[place], crowding[place]
    return best


@leaf
def get_open(match: Record, beliefs: Records, index: int, passer: complex) -> Command:
    me, point = body(beliefs[index]), open_place(match, beliefs, index, passer)
    if length(point - me.position) < 1.5:
        return face(me, beliefs[BALL].position)
    return move_to(me, point, 7 * DEGREE)


@leaf
def most_open_keeper(keepers: Records, takers: Records, passer: int) -> int:
    """The keeper with the fewest takers in its lane from keeper `passer`, who counts too. Higher shirts win ties."""
    found, fewest = passer, len(takers)
    for index in range(len(keepers)):
        count = takers_in_lane(takers, keepers[passer].position, keepers[index].position)
        if keepers[index].known and count <= fewest:
            found, fewest = index, count
    return found


@leaf
def mark(me: Body, keeper: complex, ball: complex) -> Command:
    """Stand between `keeper` and the ball, side on."""
    shifted = keeper + 1.0  # the benchmark's markers allow for a run towards +x
    point = shifted + MARKING_DISTANCE * direction(ball - shifted)
    distance = length(point - me.position)
    if distance <= 2.0:
        way = keeper - me.position
        return turn_along(me, way * unit(math.copysign(80 * DEGREE, cross(way, ball - me.position))))
    if distance < 3.0 and is_within(point - me.position, -me.heading, MARKING_TOLERANCE):
        return dash_to(me, point, 1)
    return move_to(me, point, MARKING_TOLERANCE)
