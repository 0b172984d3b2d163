"""Random starting positions: as in the benchmark, keepers in three corners and the takers in the fourth."""

import math

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.geometry import bearing, direction, length, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Placement
from robosoccer.core.streams import Purpose, new_streams, seed_streams, uniform
from robosoccer.games.keepaway.settings import KeepawaySettings

_KEEPER_CORNERS = (-1 - 1j, 1 - 1j, 1 + 1j)  # the ball is in the first; any further keepers start in the middle
_TAKER_CORNER = -1 + 1j
_CORNER, _SCATTER = 0.33, 0.09  # of the field's side: from the centre along both axes, and to either side of that
_BALL_CORNER = 0.28  # further in, so that its keeper fits behind it
_BEHIND_BALL = 0.3  # m; the first keeper has the ball, so it decides at once
_ELBOW_ROOM = 0.5  # m between robots
_HEAD_START = 1.0  # m between the ball and everybody else
_LOOK = 0.5  # rad to either side of facing the ball, for the first keeper; the others face anywhere


@kernel
def _scattered(streams: Ints, row: int, centre: complex, spread: float) -> complex:
    return centre + complex(uniform(streams, row, -spread, spread), uniform(streams, row, -spread, spread))


@kernel
def _lay_out(streams: Ints, keepers: int, size: float, poses: Floats, balls: Floats) -> None:
    """Fill `poses` [n, R, 3] and `balls` [n, 2]."""
    places = np.empty(poses.shape[1], np.complex128)
    for row in range(len(streams)):
        ball = _scattered(streams, row, _KEEPER_CORNERS[0] * _BALL_CORNER * size, _SCATTER * size)
        balls[row, 0], balls[row, 1] = ball.real, ball.imag
        places[0] = ball + _BEHIND_BALL * direction(ball) * unit(uniform(streams, row, -_LOOK, _LOOK))
        for slot in range(1, len(places)):
            corner = _TAKER_CORNER if slot >= keepers else _KEEPER_CORNERS[slot] if slot < 3 else 0j
            spread, free = _SCATTER * size, False
            while not free:
                places[slot] = place = _scattered(streams, row, corner * _CORNER * size, spread)
                free = max(abs(place.real), abs(place.imag)) < size / 2 and length(place - ball) > _HEAD_START
                for other in range(slot):
                    free &= length(place - places[other]) > _ELBOW_ROOM
                spread = min(1.05 * spread, size)  # a crowd spills out of its corner
        first = int(uniform(streams, row, 0.0, float(keepers)))  # so that every keeper gets to know every corner
        for slot, place in enumerate(places):
            pose = poses[row, (first + slot) % keepers if slot < keepers else slot]
            pose[0], pose[1] = place.real, place.imag
            look = math.pi if slot else _LOOK
            pose[2] = wrap(bearing(ball - place) + uniform(streams, row, -look, look))


def draw_starts(settings: KeepawaySettings, seeds: Ints) -> Placement:
    """One layout for each seed."""
    count, robots = len(seeds), settings.keepers + settings.takers
    streams, poses, balls = new_streams(count), np.empty((count, robots, 3)), np.empty((count, 2))
    seed_streams(streams, np.arange(count), seeds, Purpose.START)
    _lay_out(streams, settings.keepers, settings.size, poses, balls)
    return Placement(poses, balls)
