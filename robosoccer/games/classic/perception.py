"""What a player believes: quantised views in two cycles out of three, guesses in the third, and teammates' shouts."""

import math

import numpy as np

from robosoccer.core.arrays import Ints, Record, Records
from robosoccer.core.geometry import bearing, direction, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import uniform
from robosoccer.games.classic.dynamics import (
    BALL_DECAY,
    BALL_MAX_SPEED,
    CONTACT,
    DEGREE,
    PLAYER_DECAY,
    REACH,
    REBOUND,
    capped,
    exceeds,
    kick_acceleration,
    local,
    predicted,
    whole_degrees,
)
from robosoccer.games.classic.interception import quickest
from robosoccer.games.classic.state import BALL, Activity, Body, body, command_of, nearest, sides

VIEW_PERIOD = 3  # cycles, which hold two views 150 ms apart
CLEAR_SIGHT = 20.0  # m; beyond it details go missing, and at twice that always
CHASER_STEP = 0.3  # m that the quickest opponent is assumed to gain on the ball in a blind cycle
DRIFT_STEP = 0.25  # m that the other opponents are assumed to follow the ball along x
NOTICED_SPEED = 0.01  # m per cycle; the step in which the server tells a player its own speed
SHOUT_GRID = 1.45 + 0.93j  # m along x and y. A shout is a few letters, each of which names a strip of the full pitch
PITCH_CORNER = -52.5 - 34j

# The server's reports take few values, so a table spares a view its exponentials.
_SHORTEST, _LONGEST = -40, 80  # tenths of ln(distance): under 2 cm, and far outside any field
_DISTANCES = np.round(np.exp(np.arange(_SHORTEST, _LONGEST + 1) / 10), 1)


@leaf
def reported_distance(distance: float) -> float:
    """exp(ln d rounded to 0.1), rounded to 0.1."""
    step = int(np.rint(10.0 * math.log(distance + 1e-10)))
    return _DISTANCES[min(max(step, _SHORTEST), _LONGEST) - _SHORTEST]


@leaf
def _look_at(me: Body, facing: float, disc: Record, belief: Record, is_ball: bool, streams: Ints, world: int) -> None:
    offset = disc.position - me.position
    distance = max(length(offset), 1e-10)
    detailed = distance <= CLEAR_SIGHT or uniform(streams, world, 1.0, 2.0) * CLEAR_SIGHT > distance
    if not (detailed or is_ball or belief.known):
        return  # a player without a number can only be matched to one that is remembered
    # From an angle, as the benchmark's players do it: that decides how often a reported 5.0 m rounds to more than 5.
    seen_direction = unit(facing + whole_degrees(bearing(local(me, offset))))
    seen_distance = reported_distance(distance)
    belief.position = me.position + seen_distance * seen_direction
    belief.known = True
    if detailed:
        rates = (disc.velocity - me.velocity) * offset.conjugate() * (1.0 / (distance * distance))
        radial = np.rint(rates.real / 0.02) * 0.02
        angular = np.rint(rates.imag / (0.1 * DEGREE)) * (0.1 * DEGREE)
        belief.velocity = me.velocity + complex(radial, angular) * seen_distance * seen_direction
        belief.heading = disc.heading


@leaf
def _ball_step(me: Body, ball: Body, player: Record) -> complex:
    """The step that the player expects the ball to take in the cycle of its latest command."""
    if player.kick == 0.0:
        return ball.velocity
    return capped(ball.velocity + kick_acceleration(me, ball, command_of(player)), BALL_MAX_SPEED)


@leaf
def as_shouted(position: complex) -> complex:
    """`position` rounded down to the shouts' grid."""
    offset = position - PITCH_CORNER
    return position - complex(offset.real % SHOUT_GRID.real, offset.imag % SHOUT_GRID.imag)


@leaf
def shout(beliefs: Records, index: int, player: Record) -> None:
    """Say where the player and the ball are, once its command is chosen. Teammates hear it in the next cycle."""
    ball = beliefs[BALL]
    player.shout_position = beliefs[index].position
    player.shout_has_ball = ball.known
    player.shout_ball_position = ball.position
    player.shout_ball_velocity = _ball_step(body(beliefs[index]), body(ball), player)
    player.shout_is_pass = player.activity == Activity.PASS.value


@leaf
def _roll_on(ball: Record, position: complex, speaker: Record) -> None:
    ball.position = position + speaker.shout_ball_velocity
    ball.velocity = BALL_DECAY * speaker.shout_ball_velocity
    ball.known = speaker.shout_has_ball


@leaf
def _listen(beliefs: Records, players: Records, keepers: int, index: int, streams: Ints, world: int) -> None:
    """Hear one teammate. A shout is a cycle old, so it only adds what the listener lacks, or news of a pass."""
    first, count = (0, keepers) if index < keepers else (keepers, len(players) - keepers)
    if count == 1:
        return
    teammate = first + (index - first + 1 + int(uniform(streams, world, 0.0, count - 1.0))) % count
    speaker = players[teammate]
    if not beliefs[teammate].known:
        beliefs[teammate].position, beliefs[teammate].known = as_shouted(speaker.shout_position), True
    if speaker.shout_is_pass or not beliefs[BALL].known:
        _roll_on(beliefs[BALL], as_shouted(speaker.shout_ball_position), speaker)


@leaf
def _guess_opponents(beliefs: Records, keepers: int, index: int) -> None:
    team, opponents = sides(beliefs, keepers, index)
    ball = body(beliefs[BALL])
    chaser, _ = quickest(opponents, team, ball)
    drift = DRIFT_STEP * np.sign(ball.velocity.real) * (2.0 if abs(ball.velocity.real) > 1.0 else 1.0)
    for rival in range(len(opponents)):
        if rival == chaser:
            opponents[rival].position += CHASER_STEP * direction(ball.position - opponents[rival].position)
        else:
            opponents[rival].position += drift


@leaf
def _infers_hit(expected: Body, actual: Record, ball: complex) -> bool:
    """Nobody feels the ball. A player blames it for a jolt, which one that stands does not get, or foresees the hit."""
    jolted = actual.collided and exceeds(expected.velocity, NOTICED_SPEED)
    return not exceeds(ball - expected.position, REACH if jolted else CONTACT)


@leaf
def _sense(
    match: Record, scene: Records, beliefs: Records, players: Records, index: int, streams: Ints, world: int
) -> None:
    team, _ = sides(beliefs, match.keepers, index)
    ball, me = beliefs[BALL], body(scene[index])
    sees = match.cycle % VIEW_PERIOD != players[index].blind_phase
    expected = me
    if match.cycle > 0:
        if not sees:
            expected = predicted(body(beliefs[index]), command_of(players[index]))
            # Without landmarks a player assumes that its command went as planned. It still feels its velocity.
            me = Body(expected.position, local(me, me.velocity) * expected.heading, expected.heading)
        _roll_on(ball, players[index].shout_ball_position, players[index])
        for teammate in team:
            teammate.position += teammate.velocity
        for other in beliefs[:BALL]:
            other.velocity *= PLAYER_DECAY
        _listen(beliefs, players, match.keepers, index, streams, world)
    own = beliefs[index]
    own.position, own.velocity, own.heading, own.known = me.position, me.velocity, me.heading, True
    if sees:
        facing = bearing(me.heading)
        for seen in range(len(scene)):
            if seen != index:
                _look_at(me, facing, scene[seen], beliefs[seen], seen == len(scene) - 1, streams, world)
    elif ball.known:
        if _infers_hit(expected, scene[index], ball.position):
            ball.position = me.position + CONTACT * direction(ball.position - me.position)
            ball.velocity *= REBOUND
        _guess_opponents(beliefs, match.keepers, index)


@leaf
def perceive(
    match: Record, scene: Records, beliefs: Records, players: Records, index: int, streams: Ints, world: int
) -> None:
    """Bring the `beliefs` [R + 1] of player `index` from the previous cycle to this one."""
    if match.exact:
        for seen in range(len(scene)):
            disc, belief = scene[seen], beliefs[seen]
            belief.position, belief.velocity, belief.heading = disc.position, disc.velocity, disc.heading
            belief.known = True
    else:
        _sense(match, scene, beliefs, players, index, streams, world)
    # An opponent's ball is taken to be at rest. Takers that believed a held ball's jiggling would wait for it for ever.
    ball = beliefs[BALL]
    _, distance = nearest(sides(beliefs, match.keepers, index)[1], ball.position)
    if distance <= REACH < length(ball.position - beliefs[index].position):
        ball.velocity = 0j
