"""The loop of a world: everyone perceives, keepers with the ball ask their policy, everyone acts, the referee judges.

A world rests between perceiving and acting, which is where a policy is asked and where a frame is drawn.
"""

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record
from robosoccer.core.streams import uniform
from robosoccer.games.classic.dynamics import collide, execute, move
from robosoccer.games.classic.perception import VIEW_PERIOD, perceive, shout
from robosoccer.games.classic.players import has_ball, holder, knows_everyone, play_ball, play_unasked
from robosoccer.games.classic.referee import judge, line_up
from robosoccer.games.classic.state import BALL, CYCLE, NOBODY, Worlds, command_of, cycle_kernel
from robosoccer.games.game import Outcome
from robosoccer.games.keepaway.variables import fill_variables


@cycle_kernel
def _observe(state: Worlds, world: int, keeper: int) -> None:
    beliefs, keepers = state.beliefs[world, keeper], state.matches[world].keepers
    positions = beliefs["position"]
    fill_variables(positions[:keepers], positions[keepers:BALL], holder(beliefs, keepers), state.variables, state.order)
    for index, value in enumerate(state.variables):
        # Rounded up, so that `value > threshold` keeps its answer in float32. A taker is often reported at 5.0 m,
        # and on the server it is the last bit that tells the hand-coded keeper whether to hold.
        single = np.float32(value)
        state.observations[world, keeper, index] = (
            single if single >= value else np.nextafter(single, np.float32(np.inf))
        )


@cycle_kernel
def look_around(state: Worlds, world: int) -> None:
    """Update every player's beliefs, and find the keepers that must ask their policy."""
    match, players, beliefs = state.matches[world], state.players[world], state.beliefs[world]
    for index in range(len(players)):
        perceive(match, state.scenes[world], beliefs[index], players, index, state.sensor_streams, world)
    for keeper in range(match.keepers):
        player = players[keeper]
        if not has_ball(beliefs[keeper], keeper):
            player.action = 0  # the end of any pass
        elif match.outcome == Outcome.PLAYING.value:
            player.waiting = player.action == 0 and knows_everyone(beliefs[keeper])


@cycle_kernel
def _count_pass(match: Record, keeper: int, player: Record, struck: bool) -> None:
    """A pass is complete when a teammate plays the ball before any taker has kicked it."""
    if match.passer != NOBODY and match.passer != keeper:
        match.passes += 1
        match.passer = NOBODY
    if struck and match.passer != keeper:  # kicking the same pass again is not a new one
        player.kicks += 1
        match.passer = keeper
    elif player.action == 0:
        match.passer = NOBODY


@cycle_kernel
def _act(state: Worlds, world: int) -> None:
    """Choose and carry out every player's command, and move on to the next cycle."""
    match, scene, players = state.matches[world], state.scenes[world], state.players[world]
    for index in range(len(players)):
        player, beliefs = players[index], state.beliefs[world, index]
        if index < match.keepers and has_ball(beliefs, index):
            _count_pass(match, index, player, play_ball(beliefs, match.keepers, index, player, state.order))
        else:
            play_unasked(match, beliefs, index, player)
        shout(beliefs, index, player)
        if execute(scene[index], scene[BALL], command_of(player), state.physics_streams, world):
            match.last_touch = index
            if index >= match.keepers:
                match.passer = NOBODY
    move(scene, state.physics_streams, world)
    collide(scene)
    match.cycle += 1
    judge(match, scene)


@cycle_kernel
def _ask(state: Worlds, world: int) -> bool:
    """Hand out the next decision of this cycle, or the final observations. False if there is nothing to hand out."""
    match = state.matches[world]
    over = match.outcome != Outcome.PLAYING.value
    for keeper in range(match.keepers):
        if over or state.players[world, keeper].waiting:
            _observe(state, world, keeper)
            if not over:
                state.deciding[world, keeper] = True
                return True
    return over


@cycle_kernel
def begin(state: Worlds, worlds: Ints) -> None:
    """Line up `worlds` [n], whose streams are seeded and whose memories are blank, for cycle 0."""
    for world in worlds:
        match = state.matches[world]
        match.cycle, match.outcome, match.taker_cycles, match.passes = 0, Outcome.PLAYING.value, 0, 0
        match.last_touch = match.passer = NOBODY
        line_up(match, state.scenes[world], state.start_streams, world)
        for player in state.players[world]:
            # On the server this follows from when each player connected and how many cycles have been played since.
            player.blind_phase = int(uniform(state.start_streams, world, 0.0, float(VIEW_PERIOD)))
        look_around(state, world)


@cycle_kernel
def advance(state: Worlds, running: Bools, actions: Ints, cycles: int, reward: Floats, elapsed: Floats) -> None:
    """Play the `running` [W] worlds for at most `cycles`, and clear those that reach a decision or their end.

    The deciding keepers take their `actions` [W, P] first. Seconds are added to `reward` [W, P] and `elapsed` [W].
    """
    for world in range(len(running)):
        if not running[world]:
            continue
        match, players = state.matches[world], state.players[world]
        for keeper in range(match.keepers):
            if state.deciding[world, keeper]:
                player = players[keeper]
                player.action, player.has_decided, player.waiting = actions[world, keeper], True, False
                state.deciding[world, keeper] = False
        played = 0
        while True:
            running[world] = not _ask(state, world)
            if played == cycles or not running[world]:
                break
            _act(state, world)
            look_around(state, world)
            played += 1
            elapsed[world] += CYCLE
            for keeper in range(match.keepers):
                repeating = players[keeper].action != 0 and match.outcome == Outcome.PLAYING.value
                if players[keeper].has_decided and not repeating:
                    reward[world, keeper] += CYCLE
