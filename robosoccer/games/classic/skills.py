"""Skills with the ball: HoldBall and PassBall, and the kicks they are made of. Each gives one cycle's command."""

import math

import numpy as np

from robosoccer.core.arrays import Records
from robosoccer.core.geometry import bearing, clip, cross, direction, dot, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.games.classic.dynamics import (
    BALL_DECAY,
    BALL_MAX_SPEED,
    CONTACT,
    DEGREE,
    KICK_MARGIN,
    KICK_RATE,
    MAX_POWER,
    REACH,
    capped,
    kick,
    kick_acceleration,
    kick_rate,
    local,
)
from robosoccer.games.classic.movement import face
from robosoccer.games.classic.state import Body, Command, nearest

GOAL_LINE = 52.5  # m; a holder with time to spare turns to the goal of the full pitch
SHIELD_RANGE = 5.0  # m from the ball, within which an opponent makes the holder shield it
SHIELD_SHIFT = 45 * DEGREE
KEEPER_HOLD = (CONTACT + 0.7 * KICK_MARGIN, 0.7)  # m: where the ball is put, and where it counts as in place
TAKER_HOLD = (CONTACT + 0.3 * KICK_MARGIN, 0.3)
TEE_DISTANCE = CONTACT + 0.16 * KICK_MARGIN  # m ahead, where a ball is put for a harder kick
PASS_END_SPEEDS = (1.2, 1.7, 0.7)  # m per cycle, by Pass. The benchmark has the first, and the second as an option


@leaf
def _accelerate(me: Body, ball: Body, acceleration: complex) -> Command:
    return kick(length(acceleration) / kick_rate(me, ball), bearing(local(me, acceleration)))


@leaf
def set_velocity(me: Body, ball: Body, velocity: complex) -> Command:
    """Kick the ball to `velocity` or, if no kick is that hard, as fast as possible in its direction."""
    change, most = velocity - ball.velocity, MAX_POWER * kick_rate(me, ball)
    if length(change) <= most:
        return _accelerate(me, ball, change)
    along = direction(velocity)
    across = clip(-cross(along, ball.velocity), -most, most)
    return kick(MAX_POWER, bearing(local(me, along * complex(math.sqrt(most * most - across * across), across))))


@leaf
def freeze(me: Body, ball: Body) -> Command:
    """Stop the ball, drawing it in if it would lie at the edge of the reach."""
    change = capped(-ball.velocity, MAX_POWER * kick_rate(me, ball))
    next_position = me.position + me.velocity
    offset = ball.position + ball.velocity + change - next_position
    if length(offset) < 0.8 * REACH:
        return _accelerate(me, ball, change)
    distance = min(0.7 * REACH, length(ball.position - next_position) - 0.1)
    return set_velocity(me, ball, next_position + distance * direction(offset) - ball.position)


@leaf
def place(me: Body, ball: Body, offset_local: complex) -> Command:
    """Put the ball at `offset_local` from where the player will be in the next cycle."""
    change = me.position + me.velocity + offset_local * me.heading - ball.position - ball.velocity
    if length(change) > MAX_POWER * kick_rate(me, ball) and length(ball.velocity) > 0.1:
        return freeze(me, ball)
    return _accelerate(me, ball, change)


@leaf
def hold_ball(me: Body, ball: Body, opponents: Records, forward: float) -> Command:
    """Keep the ball on the far side from the nearest opponent. `forward` is +1 for a keeper and -1 for a taker."""
    distance, settled_distance = KEEPER_HOLD if forward > 0 else TAKER_HOLD
    rival, gap = nearest(opponents, ball.position)
    side_local = 1 + 0j
    if gap < SHIELD_RANGE:
        away = direction(me.position - opponents[rival].position)
        shift = -SHIELD_SHIFT if cross(away, opponents[rival].heading) > 0 else SHIELD_SHIFT
        side_local = local(me, away * unit(shift))
    # The benchmark takes this direction in the player's frame for one in the field's, and so must we.
    in_place = length(ball.position - (me.position + settled_distance * side_local)) < 0.3
    if in_place and length(ball.position + ball.velocity - me.position - me.velocity) < 0.85 * REACH:
        return face(me, complex(forward * GOAL_LINE, 0.0))
    return place(me, ball, distance * side_local)


@leaf
def pass_speed(distance: float, end_speed: float) -> float:
    """The launch speed at which the ball arrives at about `end_speed`."""
    growth = 1.0 / BALL_DECAY
    cycles = np.rint(math.log(1.0 + distance * (growth - 1.0) / end_speed) / math.log(growth))
    return end_speed * growth**cycles


@leaf
def pass_ball(me: Body, ball: Body, opponents: Records, target: complex, kind: int) -> tuple[Command, bool]:
    """The kick that passes to `target`, or else one that prepares for it; and whether it is the pass itself."""
    along, speed = direction(target - ball.position), pass_speed(length(target - ball.position), PASS_END_SPEEDS[kind])
    passer = me.position + me.velocity - ball.position
    if length(speed * along - passer) < CONTACT:
        level = dot(passer, along)
        speed = level + math.copysign(CONTACT, speed - level)
    strike, rate = set_velocity(me, ball, speed * along), kick_rate(me, ball)
    if speed > BALL_MAX_SPEED:
        if length(ball.velocity + kick_acceleration(me, ball, strike)) > 0.85 * MAX_POWER * KICK_RATE:
            return strike, True
        if rate > 0.85 * KICK_RATE:
            return freeze(me, ball), False
    else:
        hurried = nearest(opponents, ball.position)[1] < 2.0
        if length(speed * along - ball.velocity) / rate <= (130.0 if hurried else 105.0):
            return strike, True
    return place(me, ball, complex(TEE_DISTANCE, 0.0)), False
