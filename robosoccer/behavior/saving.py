"""Keeping goal in a match."""

import math

from robosoccer.behavior.rolling import time_to_roll
from robosoccer.behavior.skills import stand
from robosoccer.behavior.steering import steer
from robosoccer.core.arrays import Record
from robosoccer.core.field import BALL_SLOWING, GOAL_WIDTH
from robosoccer.core.geometry import clip, cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Request
from robosoccer.engines import gait

# m to either side that each save covers, and s before the ball arrives at which it is best begun.
_FEET = 0.07
_BLOCK_REACH, _BLOCK_TIME = gait.BLOCK_REACH, gait.BLOCK_DELAY + 0.25
_DIVE_REACH, _DIVE_TIME = gait.DIVE_REACH + 0.1, gait.DIVE_DELAY + 0.2
_REACTION = 0.4  # s before a side-step gets anywhere


@leaf
def time_to_goal(ball: Record, goal: complex) -> float:
    """Seconds until the ball is in the goal whose middle is `goal`, if nobody stops it; infinite if it will not be."""
    if ball.velocity.real * goal.real <= 0:
        return math.inf
    seconds = (goal.real - ball.position.real) / ball.velocity.real  # if it did not slow down
    speed = length(ball.velocity)
    on_target = abs(ball.position.imag + seconds * ball.velocity.imag) < GOAL_WIDTH / 2
    return (
        time_to_roll(ball, max(seconds * speed, 0.0)) if on_target and 2 * BALL_SLOWING * seconds < speed else math.inf
    )


@leaf
def cover_spot(ball: complex, goal: complex, depth: float) -> complex:
    """The place `depth` metres out from `goal` that halves the angle between the posts, as seen from the `ball`."""
    post = 0.5j * GOAL_WIDTH
    near, far = length(ball - goal - post), length(ball - goal + post)
    foot = goal + post * ((far - near) / (far + near))
    spot = foot + direction(ball - foot) * depth
    line = abs(goal.real) - 0.2  # from a narrow angle, that would be on the post
    return complex(clip(spot.real, -line, line), spot.imag)


@leaf
def step_in(order: Record, robot: Record, ball: Record) -> None:
    """Side-step into the line of a rolling ball."""
    line = direction(ball.velocity)
    miss = cross(robot.position - ball.position, line)
    stand(order)
    if abs(miss) > 0.5 * _FEET:
        # Turning costs sideways speed, so it only turns if it faces well away.
        look = robot.facing if dot(robot.facing, line) < -0.8 else -line
        steer(order, robot, 1j * line * clip(3 * miss, -gait.MAX_FORWARD, gait.MAX_FORWARD), look)


@leaf
def save(order: Record, robot: Record, ball: Record, may_dive: bool) -> bool:
    """Stop the ball in the cheapest way that will do. Returns False, with no order, if it has gone by."""
    line, offset = direction(ball.velocity), robot.position - ball.position
    ahead, miss = dot(offset, line), cross(offset, line)  # the ball passes `miss` along 1j * line from the robot
    if ahead < 0:
        return False
    seconds, gap = time_to_roll(ball, ahead), abs(miss)
    in_time = gap < _FEET + gait.MAX_SIDEWAYS * max(seconds - _REACTION, 0.0)
    stand(order)
    if not in_time and gap < _BLOCK_REACH and seconds < _BLOCK_TIME:
        order.request = Request.BLOCK.value
    elif not in_time and may_dive and _BLOCK_REACH <= gap < _DIVE_REACH and seconds < _DIVE_TIME:
        left = cross(robot.facing, 1j * line * miss) > 0
        order.request = Request.DIVE_LEFT.value if left else Request.DIVE_RIGHT.value
    else:
        step_in(order, robot, ball)
    return True
