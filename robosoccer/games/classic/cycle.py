"""The loop of a world: everyone perceives, keepers ask their policy, everyone acts, the referee judges.

A world rests between perceiving and acting, which is where a policy is asked and where a frame is drawn.
"""

from robosoccer.core.arrays import Bools, Floats, Ints, Record
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import uniform
from robosoccer.games.classic.decisions import ask, take_actions
from robosoccer.games.classic.dynamics import collide, execute, move
from robosoccer.games.classic.perception import VIEW_PERIOD, perceive, shout
from robosoccer.games.classic.players import find_fetcher, has_ball, knows_everyone, play_ball, play_off_ball
from robosoccer.games.classic.referee import judge, line_up
from robosoccer.games.classic.state import BALL, CYCLE, NOBODY, Worlds, command_of
from robosoccer.games.game import Outcome
from robosoccer.games.keepaway.choices import SCRIPTED


@leaf
def look_around(state: Worlds, world: int) -> None:
    """Update every player's beliefs, and find the keepers that must ask their policy."""
    match, players, beliefs = state.matches[world], state.players[world], state.beliefs[world]
    for index in range(len(players)):
        perceive(match, state.scenes[world], beliefs[index], players, index, state.sensor_streams, world)
    for keeper in range(match.keepers):
        player = players[keeper]
        find_fetcher(beliefs[keeper], match.keepers, keeper, player)
        if not has_ball(beliefs[keeper], keeper):
            player.action = 0  # the end of any pass
        elif match.outcome == Outcome.PLAYING.value:
            player.waiting = player.action == 0 and knows_everyone(beliefs[keeper])


@leaf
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


@leaf
def _act(state: Worlds, world: int) -> None:
    """Choose and carry out every player's command, and move on to the next cycle."""
    match, scene, players = state.matches[world], state.scenes[world], state.players[world]
    for index in range(len(players)):
        player, beliefs = players[index], state.beliefs[world, index]
        if index < match.keepers and has_ball(beliefs, index):
            _count_pass(match, index, player, play_ball(beliefs, match.keepers, index, player, state.order))
        else:
            play_off_ball(match, beliefs, index, player)
        shout(beliefs, index, player)
        if execute(scene[index], scene[BALL], command_of(player), state.physics_streams, world):
            match.last_touch = index
            if index >= match.keepers:
                match.passer = NOBODY
    move(scene, state.physics_streams, world)
    collide(scene)
    match.cycle += 1
    judge(match, scene)


@leaf
def begin(state: Worlds, worlds: Ints) -> None:
    """Line up `worlds` [n], whose streams are seeded and whose memories are blank, for cycle 0."""
    for world in worlds:
        match = state.matches[world]
        match.cycle, match.outcome, match.taker_cycles, match.passes = 0, Outcome.PLAYING.value, 0, 0
        match.last_touch = match.passer = NOBODY
        match.next_step = 0
        line_up(match, state.scenes[world], state.start_streams, world)
        for player in state.players[world]:
            # On the server this follows from when each player connected and how many cycles have been played since.
            player.blind_phase = int(uniform(state.start_streams, world, 0.0, float(VIEW_PERIOD)))
            player.move = SCRIPTED
        look_around(state, world)


@leaf
def advance(state: Worlds, running: Bools, actions: Ints, cycles: int, reward: Floats, elapsed: Floats) -> None:
    """Play the `running` [W] worlds for at most `cycles`, and clear those that reach a decision or their end.

    The deciding keepers take their `actions` [W, P] first. Seconds are added to `reward` [W, P] and `elapsed` [W].
    """
    for world in range(len(running)):
        if not running[world]:
            continue
        match, players = state.matches[world], state.players[world]
        take_actions(state, world, actions[world])
        played = 0
        while True:
            running[world] = not ask(state, world)
            if played == cycles or not running[world]:
                break
            _act(state, world)
            look_around(state, world)
            played += 1
            elapsed[world] += CYCLE
            for keeper in range(match.keepers):
                repeating = players[keeper].action != 0 and match.outcome == Outcome.PLAYING.value
                if match.choices or (players[keeper].has_decided and not repeating):
                    reward[world, keeper] += CYCLE
