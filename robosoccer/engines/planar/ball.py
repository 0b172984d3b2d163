"""The planar ball: it rolls, is kicked, and bounces off feet and posts.

It is always taken to be rolling. The real one skids for about 0.1 s after a touch, and the fitted speeds are those
after the skid.
"""

import math

from robosoccer.core.arrays import Floats, Ints, Record
from robosoccer.core.field import BALL_RADIUS, GOAL_DEPTH, POST_RADIUS, POST_SETBACK, POST_Y
from robosoccer.core.geometry import clip, direction, dot, length, unit
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import FOOT_HEIGHT, FOOT_LENGTH, FOOT_OUTSET, FOOT_WIDTH, TOE
from robosoccer.core.streams import bell
from robosoccer.engines.footsteps import Step, stance, swing
from robosoccer.engines.gait import FRAME, IDLE_FOOT_SPEED, RANGE_PER_FOOT_SPEED
from robosoccer.engines.planar.calibration import KICK_RANGES

_FOOT_GAP = (BALL_RADIUS**2 - (BALL_RADIUS - FOOT_HEIGHT) ** 2) ** 0.5  # the ball meets a foot's upper edge
_KICK_OVERREACH = 0.03  # m past the expected spot at which the foot still meets the ball


@kernel
def roll(ball: Record, seconds: float, fit: Record) -> None:
    speed = length(ball.velocity)
    if speed > 0:
        seconds = min(seconds, speed / fit.ball_slowing)
        slower = ball.velocity * max(1 - fit.ball_slowing * seconds / speed, 0.0)
        ball.position += 0.5 * seconds * (ball.velocity + slower)
        ball.velocity = slower if length(slower) > 1e-9 else 0j


@kernel
def _look_up(table: Floats, asked: float) -> float:
    """np.interp over KICK_RANGES, which takes seconds to compile."""
    place = (asked - KICK_RANGES[0]) / (KICK_RANGES[1] - KICK_RANGES[0])
    below = min(int(place), len(KICK_RANGES) - 2)
    return float(table[below] + (place - below) * (table[below + 1] - table[below]))


@kernel
def strike(ball: Record, robot: Record, stride: Record, fit: Record, streams: Ints, world: int) -> bool:
    """The moment of a kick. Returns whether the foot met the ball."""
    error = (ball.position - robot.position) * robot.facing.conjugate() - stride.strike
    if not (-BALL_RADIUS < error.real < _KICK_OVERREACH and abs(error.imag) < FOOT_WIDTH / 2 + _FOOT_GAP / 2):
        return False
    asked = (stride.foot_speed - IDLE_FOOT_SPEED) * RANGE_PER_FOOT_SPEED
    speed = _look_up(fit.kick_speeds, asked) + _look_up(fit.kick_speed_spreads, asked) * bell(streams, world)
    ball.velocity = (
        speed * robot.facing * unit(stride.side * fit.kick_bias + fit.kick_aim_spread * bell(streams, world))
    )
    return True


@kernel
def _rebound(
    ball: Record, normal: complex, push: complex, rebound: float, fit: Record, streams: Ints, world: int
) -> None:
    """Bounce off a surface with this outward `normal`, which moves at `push`."""
    if dot(ball.velocity - push, normal) >= 0:
        return
    normal *= unit(fit.rebound_spread * bell(streams, world))
    local, pushed = ball.velocity * normal.conjugate(), dot(push, normal)
    outward = max(-rebound * local.real + fit.foot_push * pushed, pushed, local.real)
    ball.velocity = complex(outward, (1 - fit.foot_drag) * local.imag) * normal


@kernel
def meet_feet(ball: Record, robot: Record, stride: Record, fit: Record, streams: Ints, world: int) -> bool:
    """Bounce off the robot's two soles. Returns whether either touched the ball."""
    centre, yaw = stance(stride)
    to_field = robot.facing * unit(-yaw)
    touched = False
    for moves in (False, True):
        if moves and stride.step == Step.KICK:
            continue  # that foot is `strike`'s
        ankle, foot_yaw = swing(stride, stride.frame) if moves else (stride.support, stride.support_yaw)
        side = stride.side if moves else -stride.side
        facing = to_field * unit(foot_yaw)
        local = (ball.position - robot.position - (ankle - centre) * to_field) * facing.conjugate()
        local -= complex(TOE - FOOT_LENGTH / 2, side * FOOT_OUTSET)
        edge = complex(
            clip(local.real, -FOOT_LENGTH / 2, FOOT_LENGTH / 2), clip(local.imag, -FOOT_WIDTH / 2, FOOT_WIDTH / 2)
        )
        gap = length(local - edge)
        if gap < _FOOT_GAP:
            normal = direction(local - edge if gap > 0 else local) * facing
            push = (ankle - swing(stride, stride.frame - 1)[0]) * to_field * (1 / FRAME) if moves else 0j
            ball.position += normal * (_FOOT_GAP - gap)
            _rebound(ball, normal, push, fit.foot_rebound, fit, streams, world)
            touched = True
    return touched


@kernel
def meet_goal(ball: Record, goal_line: float, fit: Record, streams: Ints, world: int) -> None:
    """Bounce off the nearer post, or stop in the back of the net."""
    outward = math.copysign(1.0, goal_line)
    from_post = ball.position - complex(goal_line + outward * POST_SETBACK, math.copysign(POST_Y, ball.position.imag))
    overlap = BALL_RADIUS + POST_RADIUS - length(from_post)
    if overlap > 0:
        ball.position += direction(from_post) * overlap
        _rebound(ball, direction(from_post), 0j, fit.post_rebound, fit, streams, world)
    elif abs(ball.position.imag) < POST_Y and GOAL_DEPTH - BALL_RADIUS < outward * from_post.real < GOAL_DEPTH:
        ball.velocity = 0j
