"""Where a rolling ball is going, and where a robot can meet it."""

import math

from robosoccer.core.arrays import Record
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import direction, length, stopping_place
from robosoccer.core.leaf import leaf

WALK_DELAY = 0.3  # s before a walk answers a command
_SEARCH_STEP = 0.15  # s


@leaf
def resting_place(ball: Record) -> complex:
    return complex(stopping_place(ball.position, ball.velocity))


@leaf
def time_to_roll(ball: Record, distance: float) -> float:
    """Seconds until the ball has gone `distance` metres, or until it stops if that is sooner."""
    speed = length(ball.velocity)
    return (speed - math.sqrt(max(speed * speed - 2 * BALL_SLOWING * distance, 0.0))) / BALL_SLOWING


@leaf
def meeting_place(robot: Record, ball: Record, speed: float, reach: float) -> complex:
    """The first place on the ball's way that the robot can get within `reach` of in time, or else where it stops."""
    ball_speed, line = length(ball.velocity), direction(ball.velocity)
    for step in range(int(ball_speed / BALL_SLOWING / _SEARCH_STEP)):
        time = step * _SEARCH_STEP
        place = ball.position + line * (time * (ball_speed - 0.5 * BALL_SLOWING * time))
        if length(place - robot.position) <= reach + speed * max(time - WALK_DELAY, 0.0):
            return place
    return resting_place(ball)
