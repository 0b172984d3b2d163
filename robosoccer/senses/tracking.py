"""How a robot's memory of the ball and of the others takes in a sighting, and carries on without one."""

import math

from robosoccer.core.arrays import Record
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import cross, direction, length
from robosoccer.core.state import TICK
from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.senses.camera import Sighting
from robosoccer.senses.inlined import inlined
from robosoccer.senses.records import ROBOT_TICKS, UNKNOWN

_NUDGE, _PUSH = 0.003, 0.01  # m and m/s by which a ball strays from its course in a tick
_UNSEEN_STRAY = 0.03  # m a tick, since anybody may kick a ball that is not watched
_SURPRISE = 16.0  # squared standard deviations beyond which the ball must have been kicked
_KICK_TIME = 0.2  # s ago that such a kick is taken to have been
_ELSEWHERE = 1.0  # m from the robot to where it puts a thing that is not where it was believed


@inlined
def roll_on(ball: Record, mind: Record) -> None:
    ball.position += mind.ball_velocity * TICK
    if mind.ball_velocity != 0:
        mind.ball_velocity *= max(1 - BALL_SLOWING * TICK / length(mind.ball_velocity), 0.0)
    stray = _UNSEEN_STRAY if mind.ball_unseen else _NUDGE
    ball.variance += TICK * (2 * mind.covariance + TICK * mind.speed_variance) + stray**2
    mind.covariance += TICK * mind.speed_variance
    mind.speed_variance += _PUSH**2


@inlined
def see_ball(ball: Record, mind: Record, sighting: Sighting) -> None:
    """A Kalman filter's update."""
    seen, line, along, across = sighting
    news = (seen - ball.position) * line.conjugate()
    deep, wide = ball.variance + along**2, ball.variance + across**2
    if news.real**2 * wide + news.imag**2 * deep > _SURPRISE * deep * wide:
        jump = news.real**2 + news.imag**2
        ball.variance += jump
        mind.covariance += 0.0 if mind.ball_unseen else min(jump / _KICK_TIME, math.sqrt(jump))
        mind.speed_variance += 1.0
    deep, wide = 1 / (ball.variance + along**2), 1 / (ball.variance + across**2)
    weighed = complex(news.real * deep, news.imag * wide) * line
    ball.position += ball.variance * weighed
    mind.ball_velocity += mind.covariance * weighed
    mind.speed_variance = max(mind.speed_variance - mind.covariance**2 * deep, 0.0)
    mind.covariance *= along**2 * deep
    ball.variance *= along**2 * deep
    ball.age = ball.missed = mind.ball_unseen = 0


@inlined
def know_ball(ball: Record, mind: Record, position: complex, variance: float) -> None:
    """Start afresh from a still ball."""
    ball.position, ball.variance, ball.age, ball.missed = position, variance, 0, 0
    mind.ball_velocity, mind.covariance, mind.speed_variance, mind.ball_unseen = 0j, 0.0, 0.0, 0


@inlined
def stand_on(track: Record) -> None:
    """Another robot is believed to stay where it was, ever less surely."""
    track.variance += (MAX_FORWARD * TICK) ** 2 * ROBOT_TICKS * (ROBOT_TICKS + 2 * track.age)
    track.age += ROBOT_TICKS


@inlined
def see_robot(track: Record, sighting: Sighting) -> None:
    gain = track.variance / (track.variance + sighting.along**2)
    track.position += gain * (sighting.position - track.position)
    track.variance *= 1 - gain
    track.age = track.missed = 0


@inlined
def put_aside(track: Record, eye: complex, facing: complex) -> None:
    """A robot that is not where it was believed has gone out of sight. Left there, it would be walked round."""
    track.position = eye + 1j * facing * math.copysign(_ELSEWHERE, cross(facing, direction(track.position - eye)))
    track.variance, track.missed = UNKNOWN, 0


@inlined
def put_behind(ball: Record, mind: Record, eye: complex, facing: complex) -> None:
    """A near ball that a whole sweep of the head has not found is where the head cannot look. Skills turn to it."""
    ball.position, ball.variance, ball.missed = eye - _ELSEWHERE * facing, UNKNOWN, 0
    mind.ball_velocity = 0j
