"""The ways a player turns and runs to a point. Each gives the command for one cycle."""

import math

from robosoccer.core.geometry import bearing, length
from robosoccer.core.leaf import leaf
from robosoccer.games.classic.dynamics import (
    DASH_RATE,
    PLAYER_DECAY,
    PLAYER_MAX_SPEED,
    coasted,
    coasting,
    dash,
    inertia,
    local,
    predicted,
    turn,
)
from robosoccer.games.classic.state import Body, Command


@leaf
def turn_along(me: Body, vector: complex) -> Command:
    """Turn to the direction of `vector`, or as far towards it as the player's speed allows."""
    return turn(bearing(local(me, vector)) * inertia(me))


@leaf
def face(me: Body, point: complex) -> Command:
    return turn_along(me, point - (me.position + me.velocity))


@leaf
def dash_to(me: Body, point: complex, cycles: int) -> Command:
    """The dash, forwards or backwards, after which the player coasts level with `point` in `cycles`."""
    ahead = local(me, point - me.position).real
    speed = min(PLAYER_MAX_SPEED, ahead / coasting(max(cycles, 1)))
    return dash((speed - local(me, me.velocity).real) / DASH_RATE)


@leaf
def brake(me: Body) -> Command:
    return dash(-local(me, me.velocity).real / DASH_RATE)


@leaf
def move_to(me: Body, point: complex, tolerance: float) -> Command:
    """Run to `point`, turning first if it is more than `tolerance` rad off the heading."""
    at_rest = me.position + me.velocity * (1.0 / (1.0 - PLAYER_DECAY))
    error = abs(bearing(local(me, point - at_rest)))
    if error <= tolerance:
        return dash_to(me, point, 1)
    two_turns = math.pi / inertia(me) + math.pi / inertia(predicted(me, dash(0.0)))
    if error - two_turns > tolerance:
        return brake(me)
    return turn_along(me, point - coasted(me, 2))


@leaf
def is_within(vector: complex, axis: complex, tolerance: float) -> bool:
    """Whether `vector` points within `tolerance` rad of the unit vector `axis`."""
    return (vector * axis.conjugate()).real >= math.cos(tolerance) * length(vector)
