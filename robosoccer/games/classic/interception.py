"""Getting to a moving ball: who is quickest, where to meet it, and the last steps."""

import math

from robosoccer.core.arrays import Records
from robosoccer.core.geometry import dot, length
from robosoccer.core.leaf import leaf
from robosoccer.games.classic.dynamics import (
    BALL_DECAY,
    CONTACT,
    DASH_RATE,
    DEGREE,
    MAX_POWER,
    PLAYER_DECAY,
    PLAYER_MAX_SPEED,
    REACH,
    coasted,
    coasting,
    dash,
    exceeds,
    local,
    predicted,
    rolled,
)
from robosoccer.games.classic.movement import brake, dash_to, is_within, turn_along
from robosoccer.games.classic.state import NOBODY, Body, Command, body

HORIZON = 30  # cycles that a player looks ahead
LAST_RESORT = 100  # cycles; a ball that cannot be met within the horizon is chased to where it will be by then
NEVER = 10_000  # cycles
MAX_TURNS = 4  # more than a player at full speed needs to face any point
BACKWARDS_RANGE = 2.5  # m that a player will run backwards rather than turn round
NO_PLAN = 1e9 + 0j  # a meeting point that no ball comes near
FORWARD_TOLERANCE = 25 * DEGREE


@leaf
def _is_lined_up(me: Body, point: complex, cycles: int) -> bool:
    offset = local(me, point - coasted(me, min(cycles, 4)))
    way = point - me.position
    miss = 3.0 if exceeds(way, 20.0) else 2.0 if exceeds(way, 10.0) else 0.9
    return abs(offset.imag) <= miss * REACH and (offset.real >= 0.0 or not exceeds(way, BACKWARDS_RANGE))


@leaf
def steer(me: Body, point: complex, cycles: int) -> Command:
    """The next command of a player that means to be at `point` in `cycles`."""
    if _is_lined_up(me, point, cycles):
        return dash_to(me, point, cycles)
    way = point - coasted(me, min(cycles, 4))
    towards = turn_along(me, way)
    if cycles < 4 and length(point - me.position) < BACKWARDS_RANGE:
        away, left = turn_along(me, -way), max(cycles - 1, 0)
        if not _is_lined_up(predicted(me, towards), point, left) and _is_lined_up(predicted(me, away), point, left):
            return away
    return towards


@leaf
def time_to(player: Body, point: complex, cycles: int) -> int:
    """The turns and full dashes that bring `point` within reach, for a player that steers to be there in `cycles`."""
    time = 0
    while exceeds(point - player.position, REACH):
        if time == MAX_TURNS or _is_lined_up(player, point, max(cycles - time, 1)):
            way = point - player.position
            distance, speed = length(way), dot(player.velocity, way) / length(way)
            while distance > REACH:
                speed = min(speed + MAX_POWER * DASH_RATE, PLAYER_MAX_SPEED)
                distance, speed, time = distance - speed, PLAYER_DECAY * speed, time + 1
            break
        player = predicted(player, steer(player, point, max(cycles - time, 1)))
        time += 1
    return time


@leaf
def _is_too_far(player: Body, point: complex, cycles: int) -> bool:
    """Whether even full dashes with no turn would fall short. This bound spares most of the simulated runs."""
    sprint = MAX_POWER * DASH_RATE * (cycles - PLAYER_DECAY * coasting(cycles)) / (1.0 - PLAYER_DECAY)
    return exceeds(point - coasted(player, cycles), REACH + sprint)


@leaf
def _first_there(team: Records, point: complex, cycles: int, limit: int) -> tuple[int, int]:
    """The player with the least time to `point`, if that is at most `limit`, and its time. Higher shirts win ties."""
    found = NOBODY
    for index in range(len(team)):
        if team[index].known and not _is_too_far(body(team[index]), point, limit):
            time = time_to(body(team[index]), point, cycles)
            if time <= limit:
                found, limit = index, time
    return found, limit


@leaf
def quickest(team: Records, opponents: Records, ball: Body) -> tuple[int, int]:
    """The index in `team` of its player quickest to the ball (NOBODY if none is known), and the cycles it needs."""
    point, step = ball.position, ball.velocity
    for cycles in range(HORIZON + 1):
        found, _ = _first_there(team, point, cycles, cycles)
        if found != NOBODY:
            return found, cycles
        if cycles == HORIZON or _first_there(opponents, point, cycles, cycles)[0] != NOBODY:
            break
        point, step = point + step, BALL_DECAY * step
    return _first_there(team, point, cycles, NEVER)


@leaf
def _miss(me: Body, point: complex, cycles: int) -> float:
    """How far from `point` the player ends after steering to it for `cycles`; infinite if hopeless."""
    for left in range(cycles, 0, -1):
        if _is_too_far(me, point, left):
            return math.inf
        me = predicted(me, steer(me, point, left))
    return length(point - me.position)


@leaf
def meeting_time(me: Body, ball: Body, planned: complex) -> int:
    """The cycles until the player can meet the ball. It keeps to its `planned` point while it can."""
    earliest, kept, least_change = LAST_RESORT, LAST_RESORT, 1.0
    point, step = ball.position, ball.velocity
    for cycles in range(HORIZON + 1):
        fast = exceeds(step, 0.6)
        if earliest != LAST_RESORT and not fast:
            break
        as_planned = fast and not exceeds(point - planned, least_change)
        if earliest == LAST_RESORT or as_planned:
            miss = _miss(me, point, cycles)
            if miss <= REACH:
                earliest = min(earliest, cycles)
            if as_planned and miss < 0.7 * REACH:
                kept, least_change = cycles, length(point - planned)
        point, step = point + step, BALL_DECAY * step
    return earliest if kept == LAST_RESORT else kept


@leaf
def _dash_near(me: Body, ball: Body, wanted: float) -> tuple[Command, float]:
    """The dash that leaves the ball `wanted` away in the next cycle, or nearest to that; and the distance left."""
    there = ball.position + ball.velocity
    offset = local(me, there - me.position - me.velocity)
    short = math.sqrt(max(wanted * wanted - offset.imag * offset.imag, 0.0))
    command = dash((offset.real - math.copysign(short, offset.real)) / DASH_RATE)
    return command, length(there - predicted(me, command).position)


@leaf
def close_in(me: Body, ball: Body, forward: complex, pressed: bool) -> tuple[Command, bool]:
    """The last steps to a ball that is nearly there, facing `forward` if time allows; False if nothing serves."""
    step, distance = _dash_near(me, ball, 0.5)
    step_reaches = distance < 0.95 * REACH
    if pressed and step_reaches:
        return step, True
    about = turn_along(me, forward)
    turned = predicted(me, about)
    next_ball = ball.position + ball.velocity
    later_ball = next_ball + BALL_DECAY * ball.velocity
    after_one = length(next_ball - turned.position)
    after_two = length(later_ball - turned.position - turned.velocity)
    if (after_one if is_within(turned.heading, forward, FORWARD_TOLERANCE) else after_two) < 0.8 * REACH:
        return about, True
    if not is_within(me.heading, forward, FORWARD_TOLERANCE):
        # A collision stops both player and ball, after which one turn is enough.
        if after_one < CONTACT:
            return about, True
        bump, distance = _dash_near(me, ball, 0.0)
        if distance < CONTACT:
            return bump, True
        stopped = predicted(me, brake(me))
        if length(later_ball - stopped.position - stopped.velocity) < 0.8 * REACH:
            return brake(me), True
    if after_one < 0.8 * REACH:
        return about, True
    return step, step_reaches


@leaf
def intercept(me: Body, ball: Body, forward: complex, pressed: bool, planned: complex) -> tuple[Command, complex]:
    """The next command on the way to the ball, and the meeting point. `pressed` says that an opponent is close."""
    cycles = meeting_time(me, ball, planned)
    point = rolled(ball, cycles)
    if cycles < 3:
        command, serves = close_in(me, ball, forward, pressed)
        if serves:
            return command, point
    if length(point - coasted(me, cycles)) < 0.5:
        return turn_along(me, forward), point
    return steer(me, point, cycles), point
