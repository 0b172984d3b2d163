"""The actions when every keeper decides, and which are open. That follows from a keeper's observation alone.

Action 0 does what the benchmark's script would, and the first passes keep their numbers, so that a team that only ever
picks those plays the standard game.
"""

import cmath
import math
from enum import IntEnum
from typing import Any

import numpy as np

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.geometry import clip
from robosoccer.core.leaf import leaf

MAY_PASS, MAY_MOVE = -2, -1  # in an observation
SCRIPTED, STAY = -1, 0  # moves; those from 1 on go along _COMPASS
MOVES = 9
_COMPASS = np.array([cmath.rect(1.0, step * math.pi / 4) for step in range(MOVES - 1)])
_STRIDE, _EDGE = 0.22, 0.47  # shares of the field's side: how far a move aims, and how far from the centre at most


class Pass(IntEnum):
    NORMAL = 0
    HARD = 1
    SOFT = 2
    QUICK = 3  # a NAO's, in stride


def choice_count(keepers: int, kinds: int) -> int:
    """Action 0, then for each of the first `kinds` of Pass one for each teammate, nearest first; then the moves."""
    return 1 + kinds * (keepers - 1) + MOVES


@leaf
def pass_in(action: int, keepers: int, choices: int) -> tuple[int, int]:
    """The Pass that an action makes, and its receiver's rank from 1 on. The rank is 0 if it makes none."""
    if 0 < action < choices - MOVES:
        return (action - 1) // (keepers - 1), (action - 1) % (keepers - 1) + 1
    return Pass.NORMAL.value, 0


@leaf
def move_in(action: int, choices: int) -> int:
    return max(action - (choices - MOVES), SCRIPTED)


@leaf
def frame_of(place: complex) -> tuple[complex, bool]:
    """The quarter turns, and then the mirroring, that bring `place` to 0 <= y <= x. A square looks the same after."""
    if abs(place.real) >= abs(place.imag):
        turn = complex(math.copysign(1.0, place.real), 0.0)
    else:
        turn = complex(0.0, -math.copysign(1.0, place.imag))
    return turn, (place * turn).imag < 0


@leaf
def spot_of(move: int, place: complex, size: float) -> complex:
    """Where a move from `place` aims. Its compass is that of the player's own frame."""
    if move <= STAY:
        return place
    (turn, mirrored), way = frame_of(place), _COMPASS[move - 1]
    spot = place + _STRIDE * size * (way.conjugate() if mirrored else way) * turn.conjugate()
    return complex(clip(spot.real, -_EDGE * size, _EDGE * size), clip(spot.imag, -_EDGE * size, _EDGE * size))


def conditions(seen: Any, players: int) -> tuple[bool, ...]:
    """For one keeper, who has `seen` this. An exported graph traces it."""
    return True, seen[MAY_PASS] > 0.5, seen[MAY_MOVE] > 0.5


def condition_of(choices: int) -> tuple[int, ...]:
    """Which of the `conditions` opens each action."""
    return (0,) + (1,) * (choices - 1 - MOVES) + (2,) * MOVES


def open_choices(observations: Floats, choices: int) -> Bools:
    """[W, P, choices] for `observations` [W, P, size]."""
    met = np.ones((*observations.shape[:2], 3), bool)
    met[..., 1:] = observations[..., MAY_PASS:] > 0.5
    return met.take(condition_of(choices), axis=2)
