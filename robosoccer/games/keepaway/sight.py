"""What a NAO sees of keepaway."""

import numpy as np

from robosoccer.core.arrays import Floats, Ints, Record, Records
from robosoccer.core.geometry import length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import is_down
from robosoccer.core.streams import bell
from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.games.keepaway.keepers import next_touch
from robosoccer.games.keepaway.variables import fill_variables
from robosoccer.games.keepaway.views import FACING, PLACE, VELOCITY, Play, fill_view

_PASS_SPEED = 1.0  # m/s of a usual one


@kernel
def _seen_place(robots: Records, me: int, other: int, noise: float, streams: Ints, world: int) -> complex:
    """A robot knows its own place. Another's is off by `noise` times its distance, along each axis."""
    error = complex(bell(streams, world), bell(streams, world)) if noise else 0j
    return robots[other].position + error * (noise * length(robots[other].position - robots[me].position))


@kernel
def look(robots: Records, me: int, noise: float, streams: Ints, world: int, variables: Floats, ranking: Ints) -> None:
    """Fill the state `variables`, and the `ranking` [n] of the keepers by distance, as keeper `me` sees them."""
    places = np.empty(len(robots), np.complex128)
    for i in range(len(robots)):
        places[i] = _seen_place(robots, me, i, noise, streams, world)
    fill_variables(places[: len(ranking)], places[len(ranking) :], me, variables, ranking)


@kernel
def look_all_round(
    view: Floats,
    ranking: Ints,
    first: int,
    me: int,
    seen: tuple[Records, Record, Record, bool],
    size: float,
    noise: float,
    streams: Ints,
    world: int,
) -> None:
    """The same for the whole `view` of any robot, whose team begins with robot `first`.

    It has `seen` the robots and the ball, knows the keepers' plan, and whether it must now play the ball.
    """
    robots, ball, plan, holds = seen
    count, players = len(robots), len(ranking)
    bodies = np.empty((3, count), np.complex128)
    for i in range(count):
        other = (first + i) % count
        bodies[PLACE, i] = _seen_place(robots, me, other, noise, streams, world)
        bodies[VELOCITY, i], bodies[FACING, i] = robots[other].velocity / MAX_FORWARD, robots[other].facing
    fill_variables(bodies[PLACE, :players], bodies[PLACE, players:], me - first, view, ranking)
    touch, on_ball = next_touch(plan, robots, ball), (plan.on_ball - first) % count
    free = holds or (me != plan.on_ball and not is_down(robots[me]))
    play = Play(ball.position, ball.velocity / _PASS_SPEED, touch, on_ball, holds, free)
    fill_view(view, bodies, players, me - first, play, size, np.empty(count, np.int64))
