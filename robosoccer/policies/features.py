"""What a network sees, computed from a player's observation and nothing else.

Stored policies depend on every number here, so a change needs a new name in `TeamSettings.features`.
"""

import math

import numpy as np

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.geometry import clip, direction, length, unit
from robosoccer.core.kernel import kernel
from robosoccer.games.free_kick.layout import BALL, BALL_VELOCITY, CLOCK, DEFENDER, KEEPER_Y, MATE_POSE, OWN_POSE

_OWN, _MATE, _BALL, _VELOCITY, _DEFENDER, _CLOCK, _CLOCK_END = (
    *(part.start for part in (OWN_POSE, MATE_POSE, BALL, BALL_VELOCITY, DEFENDER, CLOCK)),
    CLOCK.stop,
)

# Facts of the game, repeated here so that a change of its rules cannot change a stored policy's inputs.
_REACH = 0.45  # m, within which a kick is accepted
_CONE = math.cos(0.75)
_SLOW = 0.4  # m/s
_SLOWING = 0.35  # m/s^2
_POST = 0.7  # m from the goal's middle, for the ball's centre
_KEEPER_DEPTH = 0.2  # m before the goal line

COMMON_FEATURES = 10  # of the situation
ROBOT_FEATURES = 26  # of the attacker nearer to where the ball will stop, and then of the other
EGOCENTRIC_FEATURES = COMMON_FEATURES + 2 * ROBOT_FEATURES


@kernel
def _point(state: Floats, start: int, mirrored: bool) -> complex:
    return complex(state[start], -state[start + 1] if mirrored else state[start + 1])


@kernel
def _nearness(vector: complex) -> float:
    """From 1 at no distance towards -1; it changes fastest close by, where precision matters."""
    return 2.0 / (1.0 + length(vector)) - 1.0


@kernel
def _miss(target_local: complex) -> float:
    """How far to the left of a kick along +x the target lies, in (-1, 1): steep around a hit, flat elsewhere."""
    way = direction(target_local)
    beside = 8.0 * way.imag / (1.0 + way.real + 1e-9)
    return beside / (1.0 + abs(beside))


@kernel
def egocentric(states: Floats, robots: int, goal_x: float) -> tuple[Floats, Bools, Bools]:
    """Features [n, EGOCENTRIC_FEATURES], about -1 to 1, of free-kick `states` [n, 18], to move 1 or 2 `robots`.

    So that one lesson serves both wings and both robots, the pitch is `mirrored` [n] whenever the ball will stop on
    the right, and two robots are `swapped` [n] whenever the teammate is nearer to that spot. Also returns those two.
    A single robot's features also go to the place of its role, and its teammate's place holds zeros. Each role then
    has weights of its own, which speeds up independent learners.
    """
    pairs = np.zeros((len(states), EGOCENTRIC_FEATURES // 2), np.complex64)
    mirrored, swapped = np.empty(len(states), np.bool_), np.empty(len(states), np.bool_)
    for i in range(len(states)):
        state, velocity = states[i], _point(states[i], _VELOCITY, False)
        rest = _point(state, _BALL, False) + velocity * (length(velocity) / (2 * _SLOWING))
        flip = mirrored[i] = rest.imag < 0
        rest, velocity, ball = (
            complex(rest.real, abs(rest.imag)),
            _point(state, _VELOCITY, flip),
            _point(state, _BALL, flip),
        )
        goal, defender = complex(goal_x, 0.0), _point(state, _DEFENDER, flip)
        keeper = complex(goal_x - _KEEPER_DEPTH, -state[KEEPER_Y] if flip else state[KEEPER_Y])
        lead = length(_point(state, _MATE, flip) - rest) - length(_point(state, _OWN, flip) - rest)
        swapped[i] = robots == 2 and lead < 0
        clock = 0.0
        for bit in range(_CLOCK_END - _CLOCK):
            clock += state[_CLOCK + bit] * (1 << bit)

        out = pairs[i]
        out[0] = complex(clock / 16.0 - 1.0, 0.1 if flip else -0.1)
        out[1] = rest - goal + complex(1.5, -1.0)
        out[2] = (defender - rest) * 0.7
        out[3] = complex(2.0 * keeper.imag, _nearness(defender - rest))
        out[4] = complex(length(velocity), clip(-lead if swapped[i] else lead, -1.0, 1.0))
        for robot in range(robots):
            me, other = (_MATE, _OWN) if (robot == 1) != swapped[i] else (_OWN, _MATE)
            own, mate = _point(state, me, flip), _point(state, other, flip)
            to_local = unit(float(state[me + 2]) if flip else -float(state[me + 2]))
            ball_local, rest_local = (ball - own) * to_local, (rest - own) * to_local
            in_cone = direction(ball_local).real > _CONE
            in_reach = length(ball_local) < _REACH and in_cone and length(velocity) < _SLOW

            role = int((me == _OWN) == (lead < 0))
            out = pairs[i, (COMMON_FEATURES + role * ROBOT_FEATURES) // 2 :]
            out[0] = own - goal + complex(1.8, 0.0)
            out[1] = to_local
            out[2] = direction(ball_local)
            out[3] = ball_local * (1.0 / max(length(ball_local), 0.6))  # the ball's exact place once it is near
            out[4] = rest_local * (1.0 / max(length(rest_local), 1.0))
            out[5] = velocity * to_local
            out[6] = direction(goal - rest) * to_local  # (1, 0) when a kick would head for the goal
            out[7] = direction(mate - ball) * to_local
            out[8] = complex(_nearness(ball_local), _nearness(rest_local))
            out[9] = complex(1.0 if in_reach else 0.0, _nearness(defender - own))
            out[10] = complex(
                _miss((goal + 1j * _POST - rest) * to_local), _miss((goal - 1j * _POST - rest) * to_local)
            )
            out[11] = complex(_miss((keeper - rest) * to_local), _miss((defender - rest) * to_local))
            out[12] = complex(_miss((mate - ball) * to_local), _nearness(mate - own))
    return pairs.view(np.float32), mirrored, swapped


def keepaway_scales(keepers: int, variables: int, size: float) -> Floats:
    """[variables] factors that bring distances to shares of the field's `size`, and degrees to shares of 180."""
    scales = np.full(variables, 1.0 / size, np.float32)
    scales[variables - (keepers - 1) :] = 1.0 / 180.0
    return scales
