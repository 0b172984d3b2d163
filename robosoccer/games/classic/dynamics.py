"""The server's physics: commands, noisy motion and collisions. Players predict with the same laws, less the noise."""

import math

import numpy as np

from robosoccer.core.arrays import Ints, Record, Records
from robosoccer.core.geometry import bearing, clip, direction, dot, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import uniform
from robosoccer.games.classic.state import BALL, Body, Command, body

DEGREE = math.pi / 180

BALL_RADIUS = 0.085
BALL_DECAY = 0.94
BALL_MAX_ACCELERATION = 2.7
BALL_MAX_SPEED = 3.0
BALL_NOISE = 0.05

PLAYER_RADIUS = 0.3
PLAYER_DECAY = 0.4
PLAYER_MAX_SPEED = 1.05
PLAYER_NOISE = 0.1
INERTIA = 5.0

MAX_POWER = 100.0
DASH_RATE = 0.006  # so a dash never reaches the server's cap of 1.0 on a player's acceleration
KICK_RATE = 0.027
KICK_NOISE = 0.1
KICK_MARGIN = 0.7
CONTACT = PLAYER_RADIUS + BALL_RADIUS
REACH = CONTACT + KICK_MARGIN

COLLISION_ROUNDS = 10
REBOUND = -0.1

_COASTING = (1.0 - PLAYER_DECAY ** np.arange(48)) / (1.0 - PLAYER_DECAY)  # it has converged by its last entry


@leaf
def dash(power: float) -> Command:
    return Command(clip(power, -MAX_POWER, MAX_POWER), 0.0, 0.0, 0.0)


@leaf
def turn(moment: float) -> Command:
    return Command(0.0, clip(moment, -math.pi, math.pi), 0.0, 0.0)


@leaf
def kick(power: float, angle: float) -> Command:
    return Command(0.0, 0.0, min(power, MAX_POWER), angle)


@leaf
def whole_degrees(angle: float) -> float:
    """`angle` truncated towards zero to whole degrees, still in radians."""
    return np.trunc(angle * (1.0 / DEGREE)) * DEGREE


@leaf
def as_sent(command: Command) -> Command:
    """Commands travel to the server as whole numbers."""
    return Command(
        np.trunc(command.dash), whole_degrees(command.turn), np.trunc(command.kick), whole_degrees(command.kick_angle)
    )


@leaf
def exceeds(vector: complex, limit: float) -> bool:
    """length(vector) > limit, without the square root."""
    return dot(vector, vector) > limit * limit


@leaf
def capped(vector: complex, limit: float) -> complex:
    return vector * (limit / length(vector)) if exceeds(vector, limit) else vector


@leaf
def local(player: Body, vector: complex) -> complex:
    """`vector` in the player's frame: real ahead, imaginary to the left."""
    return vector * player.heading.conjugate()


@leaf
def inertia(player: Body) -> float:
    """The factor by which the player's speed shrinks a turn."""
    return 1.0 + INERTIA * length(player.velocity)


@leaf
def kick_loss(player: Body, ball: Body) -> float:
    """The share of a kick that is lost, up to a half, because the ball is far from the feet or behind them."""
    offset = local(player, ball.position - player.position)
    return 0.25 * (abs(bearing(offset)) / math.pi + (length(offset) - CONTACT) / KICK_MARGIN)


@leaf
def kick_rate(player: Body, ball: Body) -> float:
    """The ball's acceleration for each unit of power."""
    return KICK_RATE * (1.0 - kick_loss(player, ball))


@leaf
def kick_acceleration(player: Body, ball: Body, command: Command) -> complex:
    return kick_rate(player, ball) * command.kick * player.heading * unit(command.kick_angle)


@leaf
def predicted(player: Body, command: Command) -> Body:
    """The player one cycle after a dash or a turn."""
    heading = player.heading
    if command.turn != 0.0:
        heading *= unit(command.turn / inertia(player))
    step = capped(player.velocity + DASH_RATE * command.dash * heading, PLAYER_MAX_SPEED)
    return Body(player.position + step, PLAYER_DECAY * step, heading)


@leaf
def coasting(cycles: int) -> float:
    """How far a player goes in `cycles` without a dash, for each unit of speed."""
    return _COASTING[min(cycles, len(_COASTING) - 1)]


@leaf
def coasted(player: Body, cycles: int) -> complex:
    """Where the player will be after `cycles` without a dash."""
    return player.position + player.velocity * coasting(cycles)


@leaf
def rolled(ball: Body, cycles: int) -> complex:
    """Where the ball will be after `cycles` without a kick."""
    return ball.position + ball.velocity * ((1.0 - BALL_DECAY**cycles) / (1.0 - BALL_DECAY))


@leaf
def _noise(limit: float, streams: Ints, world: int) -> complex:
    return uniform(streams, world, 0.0, limit) * unit(uniform(streams, world, -math.pi, math.pi))


@leaf
def execute(player: Record, ball: Record, command: Command, streams: Ints, world: int) -> bool:
    """Carry out one player's command. True if it kicked the ball."""
    me = body(player)
    player.acceleration = DASH_RATE * command.dash * me.heading
    if command.turn != 0.0:
        wobble = 1.0 + uniform(streams, world, -PLAYER_NOISE, PLAYER_NOISE)
        player.heading = direction(me.heading * unit(command.turn * wobble / inertia(me)))
    if command.kick == 0.0 or length(ball.position - me.position) > REACH:
        return False
    difficulty = 1.0 + kick_loss(me, body(ball)) + 0.5 * length(ball.velocity) / (BALL_MAX_SPEED * BALL_DECAY)
    noise = _noise(KICK_NOISE * command.kick / MAX_POWER * difficulty, streams, world)
    ball.acceleration += kick_acceleration(me, body(ball), command) + noise
    return True


@leaf
def move(scene: Records, streams: Ints, world: int) -> None:
    """Move every disc through one cycle."""
    scene[BALL].acceleration = capped(scene[BALL].acceleration, BALL_MAX_ACCELERATION)
    for index in range(len(scene)):
        disc = scene[index]
        if index == len(scene) - 1:
            max_speed, noise, decay = BALL_MAX_SPEED, BALL_NOISE, BALL_DECAY
        else:
            max_speed, noise, decay = PLAYER_MAX_SPEED, PLAYER_NOISE, PLAYER_DECAY
        step = disc.velocity
        if disc.acceleration != 0j:
            step = capped(step + disc.acceleration, max_speed)
        step += _noise(noise * length(step), streams, world)
        disc.position += step
        disc.velocity = decay * step
        disc.acceleration = 0j


@leaf
def _propose_places(scene: Records) -> bool:
    """Note for each overlapping pair the places where the two would just touch. False if there is no such pair."""
    found = False
    for second in range(1, len(scene)):
        touching = CONTACT if second == len(scene) - 1 else 2 * PLAYER_RADIUS
        for first in range(second):
            a, b = scene[first], scene[second]
            if not exceeds(b.position - a.position, touching):
                middle = 0.5 * (a.position + b.position)
                half = (0.5 * touching + 1e-10) * direction(b.position - a.position)  # clear despite rounding
                a.proposals += middle - half
                b.proposals += middle + half
                a.overlaps += 1
                b.overlaps += 1
                found = True
    return found


@leaf
def collide(scene: Records) -> None:
    """Part the discs that overlap. Only end positions count, so a fast ball goes through a player."""
    for disc in scene:
        disc.collided = False
    for _ in range(COLLISION_ROUNDS):
        if not _propose_places(scene):
            break
        for disc in scene:
            if disc.overlaps:
                disc.position = disc.proposals * (1.0 / disc.overlaps)
                disc.proposals, disc.overlaps, disc.collided = 0j, 0, True
    for disc in scene:
        if disc.collided:
            disc.velocity *= REBOUND
