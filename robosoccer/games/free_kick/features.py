"""What the free kick's networks see: bearings, distances and aim. docs/formats/policy.md lists the numbers."""

import math

import numpy as np

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.geometry import clip, cross, direction, length, unit
from robosoccer.core.kernel import kernel
from robosoccer.games.features import Context, Features, View
from robosoccer.games.free_kick import defence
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
DEFENCE_FEATURES = 60
_TAKER, _RECEIVER = defence.TAKER_POSE.start, defence.RECEIVER_POSE.start
_THEIR_BALL, _THEIR_VELOCITY, _IN_PLAY, _IS_KEEPER, _TIME = (
    defence.BALL.start,
    defence.BALL_VELOCITY.start,
    defence.IN_PLAY,
    defence.IS_KEEPER,
    defence.TIME,
)


@kernel
def _point(state: Floats, start: int, mirrored: bool) -> complex:
    return complex(state[start], -state[start + 1] if mirrored else state[start + 1])


@kernel
def _spot(ball: complex, velocity: complex) -> complex:
    return ball + velocity * (length(velocity) / (2 * _SLOWING))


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
        rest = _spot(_point(state, _BALL, False), velocity)
        flip = mirrored[i] = rest.imag < 0
        rest, velocity, ball = (
            complex(rest.real, abs(rest.imag)),
            _point(state, _VELOCITY, flip),
            _point(state, _BALL, flip),
        )
        goal, defender = complex(goal_x, 0.0), _point(state, _DEFENDER, flip)
        keeper = complex(goal_x - _KEEPER_DEPTH, -state[KEEPER_Y] if flip else state[KEEPER_Y])
        first, second = _point(state, _OWN, flip), _point(state, _MATE, flip)
        lead = length(second - rest) - length(first - rest)
        swapped[i] = robots == 2 and lead < 0
        clock = 0.0
        for bit in range(_CLOCK_END - _CLOCK):
            clock += state[_CLOCK + bit] * (1 << bit)

        out = pairs[i]
        clock_and_wing = complex(clock / 16.0 - 1.0, 0.1 if flip else -0.1)
        spot_from_usual = rest - goal + complex(1.5, -1.0)  # about 0 at a usual start
        keeper_and_pressure = complex(2.0 * keeper.imag, _nearness(defender - rest))
        speed_and_lead = complex(length(velocity), clip(-lead if swapped[i] else lead, -1.0, 1.0))
        out[0], out[1], out[2] = clock_and_wing, spot_from_usual, (defender - rest) * 0.7
        out[3], out[4] = keeper_and_pressure, speed_and_lead
        for robot in range(robots):
            is_mate = swapped[i] if robot == 0 else not swapped[i]
            own, mate = second if is_mate else first, first if is_mate else second
            heading = state[_MATE + 2] if is_mate else state[_OWN + 2]
            to_local = unit(heading if flip else -heading)
            ball_local, rest_local = (ball - own) * to_local, (rest - own) * to_local
            in_cone = direction(ball_local).real > _CONE
            in_reach = length(ball_local) < _REACH and in_cone and length(velocity) < _SLOW

            out = pairs[i, (COMMON_FEATURES + robot * ROBOT_FEATURES) // 2 :]
            place = own - goal + complex(1.8, 0.0)
            near_ball = ball_local * (1.0 / max(length(ball_local), 0.6))  # the ball's exact place once it is near
            near_spot = rest_local * (1.0 / max(length(rest_local), 1.0))
            shot, to_mate = direction(goal - rest) * to_local, direction(mate - ball) * to_local  # (1, 0) when aimed
            distances = complex(_nearness(ball_local), _nearness(rest_local))
            reach_and_pressure = complex(1.0 if in_reach else 0.0, _nearness(defender - own))
            posts = complex(_miss((goal + 1j * _POST - rest) * to_local), _miss((goal - 1j * _POST - rest) * to_local))
            blockers = complex(_miss((keeper - rest) * to_local), _miss((defender - rest) * to_local))
            passing = complex(_miss((mate - ball) * to_local), _nearness(mate - own))
            out[0], out[1], out[2], out[3] = place, to_local, direction(ball_local), near_ball
            out[4], out[5], out[6], out[7] = near_spot, velocity * to_local, shot, to_mate
            out[8], out[9], out[10], out[11], out[12] = distances, reach_and_pressure, posts, blockers, passing
        for k in range(COMMON_FEATURES // 2, (COMMON_FEATURES + ROBOT_FEATURES) // 2 if robots == 1 else 0):
            pair, none = pairs[i, k], pairs[i, k + ROBOT_FEATURES // 2]
            pairs[i, k], pairs[i, k + ROBOT_FEATURES // 2] = none if lead < 0 else pair, pair if lead < 0 else none
    return pairs.view(np.float32), mirrored, swapped


@kernel
def _defending(states: Floats, goal_x: float) -> tuple[Floats, Bools]:
    """Features [n, DEFENCE_FEATURES] of the defence's `states`, `mirrored` [n] so that the taker is on the left."""
    pairs, mirrored = np.zeros((len(states), DEFENCE_FEATURES // 2), np.complex64), np.empty(len(states), np.bool_)
    goal = complex(-goal_x, 0.0)
    for i in range(len(states)):
        state, out = states[i], pairs[i]
        flip = mirrored[i] = state[_TAKER + 1] < state[_RECEIVER + 1]
        ball, velocity = _point(state, _THEIR_BALL, flip), _point(state, _THEIR_VELOCITY, flip)
        rest = _spot(ball, velocity)
        out[0] = complex(state[_TIME] / 16.0 - 1.0, 2.0 * state[_IN_PLAY] - 1.0)
        out[1] = complex(2.0 * state[_IS_KEEPER] - 1.0, length(velocity))
        out[2], out[3] = ball - goal - 2.0, rest - goal - 2.0
        for slot in range(4):  # this robot, its teammate, the taker and the receiver
            place = _point(state, 3 * slot, flip)
            facing = unit(-float(state[3 * slot + 2]) if flip else float(state[3 * slot + 2]))
            to_local, ball_local = facing.conjugate(), (ball - place) * facing.conjugate()
            out = pairs[i, 4 + 3 * slot :]
            out[0], out[1], out[2] = place - goal - 1.5, facing, ball_local * (1.0 / max(length(ball_local), 1.0))
            if slot < 2:
                out = pairs[i, 16 + 7 * slot :]
                receiver = _point(state, _RECEIVER, flip)
                shot, lane = direction(goal - rest), direction(receiver - ball)
                out[0], out[1] = velocity * to_local, direction(rest - place) * to_local
                out[2] = complex(_nearness(ball_local), _nearness(rest - place))
                out[3], out[4] = (receiver - place) * to_local * 0.5, (goal - place) * to_local * 0.5
                # The shortest ways into the line of a shot and into that of the pass.
                out[5] = 1j * shot * clip(cross(shot, rest - place), -1.0, 1.0) * to_local
                out[6] = 1j * lane * clip(cross(lane, ball - place), -1.0, 1.0) * to_local
    return pairs.view(np.float32), mirrored


class _Attack(Features):
    mirrored_signs = (1.0, 1.0, 1.0, -1.0, -1.0)

    def size(self, observation_size: int, players: int) -> int:
        if observation_size != OBSERVATION_SIZE:
            raise RobosoccerError(f"egocentric features need the free kick's {OBSERVATION_SIZE} numbers; use 'raw'")
        return EGOCENTRIC_FEATURES

    def view(self, seen: Floats, context: Context) -> View:
        return View(*egocentric(seen, context.robots, context.length / 2))


class _Defence(Features):
    mirrored_signs = _Attack.mirrored_signs

    def size(self, observation_size: int, players: int) -> int:
        if observation_size != defence.OBSERVATION_SIZE:
            raise RobosoccerError(
                f"egocentric features need the defence's {defence.OBSERVATION_SIZE} numbers; use 'raw'"
            )
        return DEFENCE_FEATURES

    def view(self, seen: Floats, context: Context) -> View:
        return View(*_defending(seen, context.length / 2))


ATTACK, DEFENCE = _Attack(), _Defence()
