"""When keepers ask their policy, what they tell it, and what they make of its answer."""

import numpy as np

from robosoccer.core.arrays import Ints
from robosoccer.core.leaf import leaf
from robosoccer.games.classic.players import has_ball, holder
from robosoccer.games.classic.state import BALL, Worlds
from robosoccer.games.game import Outcome
from robosoccer.games.keepaway.choices import MAY_MOVE, SCRIPTED, move_in, pass_in, spot_of
from robosoccer.games.keepaway.variables import fill_variables
from robosoccer.games.keepaway.views import FACING, PLACE, VELOCITY, Play, fill_view

STEP_CYCLES = 2  # between two decisions of all the keepers, unless one has the ball
_RUN_SPEED, _PASS_SPEED = 0.4, 2.0  # as the server stores them: a sprint's and a usual pass's


@leaf
def _observe(state: Worlds, world: int, keeper: int) -> None:
    match, beliefs, view = state.matches[world], state.beliefs[world, keeper], state.observations[world, keeper]
    positions, keepers = beliefs["position"], match.keepers
    first = keeper if match.choices and not has_ball(beliefs, keeper) else holder(beliefs, keepers)
    fill_variables(positions[:keepers], positions[keepers:BALL], first, state.variables, state.order)
    for index, value in enumerate(state.variables):
        # Rounded up, so that `value > threshold` keeps its answer in float32. A taker is often reported at 5.0 m,
        # and on the server it is the last bit that tells the hand-coded keeper whether to hold.
        single = np.float32(value)
        view[index] = single if single >= value else np.nextafter(single, np.float32(np.inf))
    if match.choices:
        player, ball, bodies = state.players[world, keeper], beliefs[BALL], state.bodies
        for index in range(len(beliefs) - 1):
            other = beliefs[index]
            bodies[PLACE, index], bodies[FACING, index] = other.position, other.heading
            bodies[VELOCITY, index] = other.velocity * (1.0 / _RUN_SPEED)
        velocity, free = ball.velocity * (1.0 / _PASS_SPEED), player.fetcher != keeper
        play = Play(ball.position, velocity, player.next_touch, player.fetcher, player.waiting, free)
        fill_view(view, bodies, keepers, first, play, match.size, state.order)


@leaf
def ask(state: Worlds, world: int) -> bool:
    """Hand out the next decision of this cycle, or the final observations. False if there is nothing to hand out."""
    match, players = state.matches[world], state.players[world]
    over = match.outcome != Outcome.PLAYING.value
    everybody = over or (match.choices > 0 and match.cycle >= match.next_step)
    for keeper in range(match.keepers if match.choices else 0):
        everybody |= players[keeper].waiting
    for keeper in range(match.keepers):
        if everybody or players[keeper].waiting:
            _observe(state, world, keeper)
            state.deciding[world, keeper] = not over
            if not everybody:
                return True
    return everybody


@leaf
def take_actions(state: Worlds, world: int, actions: Ints) -> None:
    """Note the `actions` [P] of the keepers that were asked. A closed one counts as 0."""
    match = state.matches[world]
    for keeper in range(match.keepers):
        if not state.deciding[world, keeper]:
            continue
        player, action = state.players[world, keeper], actions[keeper]
        if not match.choices:
            player.action = action
        else:
            if player.waiting:
                player.kind, player.action = pass_in(action, match.keepers, match.choices)
            player.move = move_in(action, match.choices) if state.observations[world, keeper, MAY_MOVE] else SCRIPTED
            player.spot = spot_of(player.move, state.beliefs[world, keeper, keeper].position, match.size)
            match.next_step = match.cycle + STEP_CYCLES
        player.has_decided, player.waiting, state.deciding[world, keeper] = True, False, False
