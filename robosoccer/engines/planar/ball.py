"""The planar ball: it rolls, is kicked, and bounces off robots and posts.

It is always taken to be rolling. The real one skids for about 0.1 s after a touch, and the fitted speeds are those
after the skid.
"""

import math

from robosoccer.core.arrays import Floats, Ints, Record
from robosoccer.core.field import BALL_RADIUS, GOAL_DEPTH, POST_RADIUS, POST_SETBACK, POST_Y
from robosoccer.core.geometry import clip, direction, dot, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.core.nao import FOOT_HEIGHT, FOOT_LENGTH, FOOT_OUTSET, FOOT_WIDTH, TOE
from robosoccer.core.streams import bell
from robosoccer.engines.footsteps import Step, is_kick, kick_swing, stance, swing
from robosoccer.engines.gait import (
    FRAME,
    IDLE_FOOT_SPEED,
    MAX_KICK_RANGE,
    MIN_KICK_RANGE,
    QUICK_FOOT_SPEEDS,
    RANGE_PER_FOOT_SPEED,
)
from robosoccer.engines.planar.clips import bone_move, nearest_on_bone
from robosoccer.engines.skeleton import FEET, RADII

Surface = tuple[float, float, float]  # its rebound, push and drag, as in the calibration

_FOOT_GAP = (BALL_RADIUS**2 - (BALL_RADIUS - FOOT_HEIGHT) ** 2) ** 0.5  # the ball meets a foot's upper edge
_SHIN_HALF_DEPTH = 0.04  # m; from the side, the ball meets the shin before the foot
_KICKABLE = 0.35  # m/s
_KICK_OVERREACH = 0.03  # m past the expected spot at which the foot still meets the ball
_FOOT_SPEEDS = tuple(IDLE_FOOT_SPEED + roll / RANGE_PER_FOOT_SPEED for roll in (MIN_KICK_RANGE, MAX_KICK_RANGE))


@leaf
def roll(ball: Record, seconds: float, fit: Record) -> None:
    speed = length(ball.velocity)
    if speed > 0:
        seconds = min(seconds, speed / fit.ball_slowing)
        slower = ball.velocity * max(1 - fit.ball_slowing * seconds / speed, 0.0)
        ball.position += 0.5 * seconds * (ball.velocity + slower)
        ball.velocity = slower if length(slower) > 1e-9 else 0j


@leaf
def _leaving_speed(table: Floats, power: float, streams: Ints, world: int) -> float:
    """A draw from the means and spreads in `table` [2, n], which run from `power` 0 to 1."""
    place = power * (table.shape[1] - 1)
    below, luck = min(int(place), table.shape[1] - 2), bell(streams, world)
    low, high = table[0, below] + luck * table[1, below], table[0, below + 1] + luck * table[1, below + 1]
    return float(low + (place - below) * (high - low))


@leaf
def strike(ball: Record, robot: Record, stride: Record, fit: Record, streams: Ints, world: int) -> bool:
    """The moment of a kick. Returns whether the foot met the ball."""
    centre, yaw = stance(stride)
    to_field = robot.facing * unit(-yaw)
    line = to_field * unit(stride.landing_yaw)
    error = (ball.position - robot.position - (stride.strike - centre) * to_field) * line.conjugate()
    if not (-BALL_RADIUS < error.real < _KICK_OVERREACH and abs(error.imag) < FOOT_WIDTH / 2 + _FOOT_GAP / 2):
        return False
    quick = stride.step == Step.QUICK_KICK
    slowest, fastest = QUICK_FOOT_SPEEDS if quick else _FOOT_SPEEDS
    power = (stride.foot_speed - slowest) / (fastest - slowest)
    if quick:
        speed, aim = _leaving_speed(fit.quick_kick, power, streams, world), fit.quick_kick_aim
    else:
        speed, aim = _leaving_speed(fit.kick, power, streams, world), fit.kick_aim
    before = ball.velocity * line.conjugate()
    carried = complex(fit.kick_carry[0] * before.real, fit.kick_carry[1] * before.imag)
    ball.velocity = line * (speed * unit(stride.side * aim[0] + aim[1] * bell(streams, world)) + carried)
    return True


@leaf
def _rebound(
    ball: Record, normal: complex, push: complex, surface: Surface, fit: Record, streams: Ints, world: int
) -> None:
    """Bounce off a `surface` with this outward `normal`, which moves at `push`."""
    if dot(ball.velocity - push, normal) >= 0:
        return
    rebound, gain, drag = surface
    normal *= unit(fit.rebound_spread * bell(streams, world))
    local, pushed = ball.velocity * normal.conjugate(), dot(push, normal)
    outward = max(-rebound * local.real + gain * pushed, pushed, local.real)
    ball.velocity = complex(outward, (1 - drag) * local.imag) * normal


@leaf
def _foot(fit: Record) -> Surface:
    return fit.foot_rebound, fit.foot_push, fit.foot_drag


@leaf
def _body(fit: Record) -> Surface:
    return fit.body_rebound, fit.body_push, fit.body_drag


@leaf
def meet_body(ball: Record, robot: Record, stride: Record, fit: Record, streams: Ints, world: int) -> bool:
    """Bounce off a robot that is in a whole-body motion. Returns whether it touched the ball."""
    touched = False
    for bone in range(len(RADII)):
        local = (ball.position - robot.position) * robot.facing.conjugate()
        nearest, height, share = nearest_on_bone(stride, bone, local, BALL_RADIUS, fit)
        gap = math.sqrt(max((RADII[bone] + BALL_RADIUS) ** 2 - (height - BALL_RADIUS) ** 2, 0.0))
        if length(local - nearest) < gap:
            normal = direction(local - nearest) * robot.facing
            ball.position += normal * (gap - length(local - nearest))
            push = bone_move(stride, bone, share, fit) * robot.facing * (1 / FRAME)
            _rebound(ball, normal, push, _foot(fit) if bone < FEET else _body(fit), fit, streams, world)
            touched = True
    return touched


@leaf
def meet_feet(ball: Record, robot: Record, stride: Record, fit: Record, streams: Ints, world: int) -> bool:
    """Bounce off the robot's feet and shins. Returns whether either touched the ball."""
    centre, yaw = stance(stride)
    to_field = robot.facing * unit(-yaw)
    touched = False
    for moves in (False, True):
        kicks = moves and is_kick(stride)
        if kicks and (length(ball.velocity) < _KICKABLE or dot(direction(ball.velocity), robot.facing) > 0.5):
            continue  # that foot is `strike`'s, unless somebody else's kick comes at it
        ankle, foot_yaw = stride.support, stride.support_yaw
        if moves:
            ankle, foot_yaw = kick_swing(stride, stride.frame) if kicks else swing(stride, stride.frame)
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
            push = (ankle - swing(stride, stride.frame - 1)[0]) * to_field * (1 / FRAME) if moves and not kicks else 0j
            ball.position += normal * (_FOOT_GAP - gap)
            at_shin = abs(local.real + TOE - FOOT_LENGTH / 2) < _SHIN_HALF_DEPTH
            _rebound(ball, normal, push, _body(fit) if at_shin else _foot(fit), fit, streams, world)
            touched = True
    return touched


@leaf
def meet_goal(ball: Record, goal_line: float, fit: Record, streams: Ints, world: int) -> None:
    """Bounce off the nearer post, or stop in the back of the net."""
    outward = math.copysign(1.0, goal_line)
    from_post = ball.position - complex(goal_line + outward * POST_SETBACK, math.copysign(POST_Y, ball.position.imag))
    overlap = BALL_RADIUS + POST_RADIUS - length(from_post)
    if overlap > 0:
        ball.position += direction(from_post) * overlap
        _rebound(ball, direction(from_post), 0j, (fit.post_rebound, 0.0, fit.foot_drag), fit, streams, world)
    elif abs(ball.position.imag) < POST_Y and GOAL_DEPTH - BALL_RADIUS < outward * from_post.real < GOAL_DEPTH:
        ball.velocity = 0j
