"""What a network sees, computed from a player's observation and nothing else.

Stored policies depend on every number here, so a change needs a new name in `TeamSettings.features`.
"""

import math

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.geometry import clip, direction, length, unit
from robosoccer.core.kernel import kernel
from robosoccer.games.free_kick.layout import (
    BALL,
    BALL_VELOCITY,
    CLOCK,
    DEFENDER,
    KEEPER_Y,
    MATE_POSE,
    OBSERVATION_SIZE,
    OWN_POSE,
)

_OWN, _MATE, _BALL, _VELOCITY, _DEFENDER, _CLOCK, _CLOCK_END = (
    *(part.start for part in (OWN_POSE, MATE_POSE, BALL, BALL_VELOCITY, DEFENDER, CLOCK)),
    CLOCK.stop,
)

# When a kick is accepted. They are repeated here so that a change of the rules cannot change a stored policy's inputs.
_REACH = 0.45  # m
_CONE = math.cos(0.75)
_SLOW = 0.4  # m/s

# Egocentric features come as complex numbers. Mirroring the pitch conjugates a vector, and leaves a pair of sizes
# as it is; the first `COMMON` numbers are the same for both attackers.
_VECTOR, _SIZES, _OFFSETS = (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0)
EGOCENTRIC_SIGNS = np.array([_SIZES, _VECTOR, *[_VECTOR] * 10, *[_SIZES] * 3, *[_OFFSETS] * 2], np.float32).ravel()
COMMON = 4
_PAIRS = len(EGOCENTRIC_SIGNS) // 2


@kernel
def _point(state: Floats, start: int) -> complex:
    return complex(state[start], state[start + 1])


@kernel
def _nearness(vector: complex) -> float:
    """From 1 at no distance towards -1; it changes fastest close by, where precision matters."""
    return 2.0 / (1.0 + length(vector)) - 1.0


@kernel
def _miss(target_local: complex) -> float:
    """How far to the left of a kick along +x the target lies, in (-1, 1): steep around a hit, flat elsewhere."""
    beside = 4.0 * math.atan2(target_local.imag, target_local.real)
    return beside / (1.0 + abs(beside))


@kernel
def egocentric(states: Floats, goal_x: float) -> Floats:
    """[n, len(EGOCENTRIC_SIGNS)] features, all about -1 to 1, from free-kick `states` [n, 18]."""
    pairs = np.empty((len(states), _PAIRS), np.complex64)
    for i in range(len(states)):
        state, out = states[i], pairs[i]
        own, mate, ball = _point(state, _OWN), _point(state, _MATE), _point(state, _BALL)
        goal, keeper, defender = complex(goal_x, 0.0), complex(goal_x, state[KEEPER_Y]), _point(state, _DEFENDER)
        to_local = unit(-float(state[_OWN + 2]))
        ball_local, velocity = (ball - own) * to_local, _point(state, _VELOCITY)
        clock = 0.0
        for bit in range(_CLOCK_END - _CLOCK):
            clock += state[_CLOCK + bit] * (1 << bit)
        in_reach = length(ball_local) < _REACH and direction(ball_local).real > _CONE and length(velocity) < _SLOW

        out[0] = complex(clock / 16.0 - 1.0, _nearness(defender - ball))
        out[1] = (ball - goal) * 0.5 + 1.0

        out[2] = (own - goal) * 0.5 + 1.0
        out[3] = direction(ball_local)
        out[4] = ball_local * (1.0 / max(length(ball_local), 0.6))  # the ball's exact place once it is near
        out[5] = velocity * to_local
        out[6] = direction(goal - own) * to_local
        out[7] = direction(mate - own) * to_local
        out[8] = direction(defender - own) * to_local
        out[9] = direction(keeper - own) * to_local
        out[10] = direction(goal - ball) * to_local  # (1, 0) when a kick would head for the goal
        out[11] = direction(mate - ball) * to_local

        out[12] = complex(_nearness(ball - own), 1.0 if in_reach else 0.0)
        out[13] = complex(_nearness(mate - own), _nearness(defender - own))
        out[14] = complex(_nearness(goal - own), clip(length(ball - mate) - length(ball - own), -1.0, 1.0))

        out[15] = complex(_miss((goal - ball) * to_local), _miss((mate - ball) * to_local))
        out[16] = complex(_miss((keeper - ball) * to_local), _miss((defender - ball) * to_local))
    return pairs.view(np.float32)


def state_signs() -> Floats:
    """[18] what each number of a free-kick state is multiplied by when left and right change places."""
    signs = np.ones(OBSERVATION_SIZE, np.float32)
    signs[[_OWN + 1, _OWN + 2, _MATE + 1, _MATE + 2, _BALL + 1, _VELOCITY + 1, _DEFENDER + 1, KEEPER_Y]] = -1.0
    return signs


def keepaway_scales(keepers: int, variables: int, size: float) -> Floats:
    """[variables] factors that bring distances to shares of the field's `size`, and degrees to shares of 180."""
    scales = np.full(variables, 1.0 / size, np.float32)
    scales[variables - (keepers - 1) :] = 1.0 / 180.0
    return scales
