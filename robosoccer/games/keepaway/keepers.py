"""What the keepers do between decisions. One is on the ball: it fetches, holds or passes. The others get open."""

import math
from enum import IntEnum

import numpy as np

from robosoccer.behavior.detours import travel
from robosoccer.behavior.openings import open_spot
from robosoccer.behavior.possession import can_block, face, pass_to, receive, shield, stand_by_ball
from robosoccer.behavior.pressing import NOBODY
from robosoccer.behavior.rolling import resting_place
from robosoccer.core.arrays import Record, Records
from robosoccer.core.geometry import bearing, direction, length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import TICK, Motion, is_down
from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.games.keepaway.variables import Points

HOLD_TIME = 0.5  # s until the holder decides again
CONTROL_DISTANCE = 0.4  # m to the ball,
CONTROL_SPEED = 0.25  # and its speed in m/s, within which a keeper has it
SHIELD_DISTANCE = 1.0  # m between the ball and a taker within which a holder shields it
# A holder circles the ball faster than a taker can circle the holder, so it could keep off a lone or slow one for ever.
SHIELD_TIME = 6.0  # s between two kicks; after that it stands its ground
PASS_PATIENCE = 8.0  # s after which a keeper that still has not kicked decides again

_BALL_GONE = 0.6  # m
_HANDOVER = 0.4  # m by which a teammate must be nearer to take over the fetching, so that two do not dither
_LOOK_ROUND_TICKS = 5  # between two choices of where to get open
_NEAR_ENOUGH = 0.25  # m from that place


class Job(IntEnum):
    """Of the keeper on the ball."""

    FETCH = 0
    HOLD = 1
    PASS = 2


PLAN = np.dtype(
    [
        ("on_ball", "i8"),  # a keeper
        ("job", "i8"),  # its Job
        ("ticks_left", "i8"),  # of a hold or a pass
        ("receiver", "i8"),  # of a pass
        ("kicks_before", "i8"),  # the passer's, when it decided
        ("kicker", "i8"),  # whose pass is on its way, or NOBODY
        ("shield_ticks", "i8"),  # since the last kick
    ],
    align=True,
)


@kernel
def begin(plan: Record, robots: Records, receiver: int, kicks: bool) -> None:
    """Carry out a decision. A keeper that `kicks` to itself dribbles."""
    plan.job = Job.PASS.value if kicks else Job.HOLD.value
    plan.ticks_left = round((PASS_PATIENCE if kicks else HOLD_TIME) / TICK)
    plan.receiver, plan.kicks_before = receiver, robots[plan.on_ball].kicks


@kernel
def follow_ball(plan: Record, keepers: int, views: Records, balls: Records) -> bool:
    """Bring the plan up to date after a tick. Returns whether the keeper on the ball has it, and must decide.

    Each keeper judges its own chances, by its row of `views` [V, R] and `balls` [V]. They agree at once who goes.
    """
    last_view = len(balls) - 1
    if plan.job != Job.FETCH:
        robot, ball = views[min(plan.on_ball, last_view), plan.on_ball], balls[min(plan.on_ball, last_view)]
        plan.ticks_left -= 1
        if robot.motion == Motion.STRIKING:
            return False
        able = not is_down(robot) and length(ball.position - robot.position) < _BALL_GONE
        if robot.kicks > plan.kicks_before:
            plan.kicker, plan.on_ball, plan.shield_ticks = plan.on_ball, plan.receiver, 0
        elif able and plan.ticks_left > 0:
            return False

    fetcher, shortest = plan.on_ball, math.inf
    for i in range(keepers):
        robot, ball = views[min(i, last_view), i], balls[min(i, last_view)]
        distance = length(resting_place(ball) - robot.position)
        if i == plan.on_ball:
            distance = -math.inf if can_block(robot, ball) else distance - _HANDOVER
        if distance < shortest and not is_down(robot):
            fetcher, shortest = i, distance
    plan.on_ball, robot, ball = fetcher, views[min(fetcher, last_view), fetcher], balls[min(fetcher, last_view)]
    near = length(ball.position - robot.position) < CONTROL_DISTANCE
    has_ball: bool = near and length(ball.velocity) < CONTROL_SPEED and not is_down(robot)
    plan.job = Job.HOLD.value if has_ball else Job.FETCH.value
    return has_ball


@kernel
def _hold(order: Record, plan: Record, robots: Records, keepers: int, ball: complex) -> None:
    """Shield the ball from a taker that is near. Until then, stand behind it, ready to pass to anybody."""
    robot, threat, nearest = robots[plan.on_ball], 0j, math.inf
    for i in range(keepers, len(robots)):
        distance = length(robots[i].position - ball)
        if distance < nearest and not is_down(robots[i]):
            threat, nearest = robots[i].position, distance
    if nearest > SHIELD_DISTANCE:
        behind = 0j
        for i in range(keepers):
            if i != plan.on_ball:
                behind += direction(ball - robots[i].position)
        stand_by_ball(order, robot, ball, behind)
    elif plan.shield_ticks < round(SHIELD_TIME / TICK):
        plan.shield_ticks += 1
        shield(order, robot, ball, threat)
    else:
        face(order, robot, ball)


@kernel
def next_touch(plan: Record, robots: Records, ball: Record) -> complex:
    """Where the next pass will come from."""
    if plan.job != Job.FETCH:
        return complex(ball.position)
    fetcher = robots[plan.on_ball]
    return complex(fetcher.position) if can_block(fetcher, ball) else resting_place(ball)


@kernel
def keep(orders: Records, plan: Record, spots: Points, views: Records, balls: Records, size: float, tick: int) -> None:
    """Give orders to the keepers, who are the first n robots, each by its row of `views` [V, R] and `balls` [V].

    `spots` [n] is where each is making for.
    """
    me, last_view = plan.on_ball, len(balls) - 1
    receiver = plan.receiver if plan.job == Job.PASS else NOBODY
    robots, ball = views[min(me, last_view)], balls[min(me, last_view)]
    spots[me] = touch = next_touch(plan, robots, ball)
    if plan.job == Job.FETCH:
        receive(orders[me], robots, me, ball)
    elif plan.job == Job.HOLD:
        _hold(orders[me], plan, robots, len(spots), ball.position)
    else:
        pass_to(orders[me], ball.position, robots[receiver].position)
        robot = views[min(receiver, last_view), receiver]
        face(orders[receiver], robot, balls[min(receiver, last_view)].position)
        spots[receiver] = robot.position
    for i in range(len(spots)):
        if i in (me, receiver):
            continue
        if last_view:
            robots, touch = views[i], next_touch(plan, views[i], balls[i])
        if tick % _LOOK_ROUND_TICKS == 0:
            spots[i] = open_spot(robots, spots, i, touch, size)
        if length(spots[i] - robots[i].position) < _NEAR_ENOUGH:
            face(orders[i], robots[i], touch)
        else:
            travel(orders[i], robots, i, spots[i], bearing(touch - spots[i]), MAX_FORWARD)
