"""Getting open: where a robot should wait for a pass."""

import math

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Records
from robosoccer.core.geometry import clip, cross, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.engines.gait import MAX_KICK_RANGE

_SPREAD = 0.35  # of the field's side, to either side of its centre: the benchmark's central 70%
_LONGEST_PASS = MAX_KICK_RANGE - 0.5  # m
_CONE = 0.3  # an opponent covers a lane if it is nearer to it than this share of its distance along it

# Costs, on the scale of the crowding, which is the sum of 1 / distance to everybody else.
_COVERED = 1.0
_PER_METRE_WALKED = 0.15
_PER_METRE_OUT_OF_RANGE = 2.0


@leaf
def covers(opponent: complex, ball: complex, spot: complex) -> bool:
    """Whether the `opponent` stands in the lane from `ball` to `spot`."""
    lane, offset = spot - ball, opponent - ball
    along = dot(offset, lane)
    return along < dot(lane, lane) and abs(cross(lane, offset)) < _CONE * along


@leaf
def open_spot(robots: Records, spots: NDArray[np.complex128], me: int, ball: complex, size: float) -> complex:
    """The best of a 5 by 5 grid of places for robot `me` to take a pass from `ball`, on a square of side `size`.

    The first n of `robots` [R] are its team, and are making for `spots` [n]. The rest are opponents.
    """
    # On a large field the grid covers only the part that a pass can reach.
    half = min(_SPREAD * size, 0.7 * _LONGEST_PASS)
    slack = _SPREAD * size - half
    centre = complex(clip(ball.real, -slack, slack), clip(ball.imag, -slack, slack))
    best, lowest = centre, math.inf
    for column in range(-2, 3):
        for row in range(-2, 3):
            spot = centre + complex(column, row) * (0.5 * half)
            cost = _PER_METRE_WALKED * length(spot - robots[me].position)
            cost += _PER_METRE_OUT_OF_RANGE * max(length(spot - ball) - _LONGEST_PASS, 0.0)
            covered = False
            for other in range(len(robots)):
                place = spots[other] if other < len(spots) else robots[other].position
                if other != me:
                    cost += 1.0 / max(length(spot - place), 0.01)
                covered |= other >= len(spots) and covers(place, ball, spot)
            cost += _COVERED * covered
            if cost < lowest:
                best, lowest = spot, cost
    return best
