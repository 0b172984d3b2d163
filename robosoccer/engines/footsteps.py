"""Chooses each robot's next footstep from its order. Both engines run this, so they share every lag and detour.

Steps are planned one at a time in the robot's private odometry frame. A `side` is +1 for left and -1 for right.
"""

import math
from enum import IntEnum

import numpy as np

from robosoccer.core.arrays import Record
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import clip, cross, ease, length, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import HIP_Y
from robosoccer.core.state import Motion, Request
from robosoccer.engines import gait
from robosoccer.engines.kicks import ANKLE_TO_BALL, backswing, line_up, quick_reach


class Step(IntEnum):
    REST = 0  # both feet stay down
    WALK = 1
    LINE_UP = 2
    PLANT = 3  # puts down the foot to stand on for a kick
    KICK = 4
    SHIFT = 5  # both feet stay down while the weight moves over to the next support
    QUICK_PLANT = 6  # a step after which the ball will be within reach of a quick kick
    QUICK_KICK = 7
    WHOLE_BODY = 8  # no step, but one of the clips in `motions`


STRIDE = np.dtype(
    [
        ("support", "c16"),  # the ankle that stays down
        ("lift_off", "c16"),  # where the other one starts
        ("landing", "c16"),  # and ends
        ("support_yaw", "f8"),
        ("lift_off_yaw", "f8"),
        ("landing_yaw", "f8"),
        ("side", "f8"),  # of the foot that moves
        ("step", "i4"),  # a Step
        ("clip", "i4"),  # a motions.Clip
        ("frame", "i8"),  # frames done
        ("frames", "i8"),  # out of
        ("forward", "f8"),  # the pace that the following steps are expected to keep: m, m and rad a step
        ("left", "f8"),
        ("turn", "f8"),
        ("strike", "c16"),  # where a kick expects the ball
        ("foot_speed", "f8"),  # of a kick, m/s
    ],
    align=True,
)

_QUICK_PEAK = 0.2068  # s into the step at which the foot is fastest
_KICK_PEAK = 0.2668
_CARRY = 0.7  # the share of a rolling ball's speed across the toe that survives a kick


@kernel
def stand(stride: Record) -> None:
    """Feet side by side at the odometry frame's origin, about to take a step."""
    stride.side = 1.0
    stride.support, stride.lift_off, stride.landing = -1j * HIP_Y, 1j * HIP_Y, 1j * HIP_Y
    stride.support_yaw = stride.lift_off_yaw = stride.landing_yaw = 0.0
    stride.forward = stride.left = stride.turn = 0.0
    stride.step, stride.frame, stride.frames = Step.REST, 0, 0


@kernel
def stance(stride: Record) -> tuple[complex, float]:
    """The point between the feet and their mean yaw, both moving evenly through the step."""
    done = stride.frame / max(stride.frames, 1)
    foot = stride.lift_off + done * (stride.landing - stride.lift_off)
    yaw = stride.lift_off_yaw + done * (stride.landing_yaw - stride.lift_off_yaw)
    return 0.5 * (foot + stride.support), 0.5 * (yaw + stride.support_yaw)


@kernel
def swing(stride: Record, frame: int) -> tuple[complex, float]:
    """Where a walking step has the moving foot at `frame`, and its yaw. It only travels while off the ground."""
    done = ease((frame / max(stride.frames, 1) - 0.1) / 0.8)
    yaw = stride.lift_off_yaw + done * (stride.landing_yaw - stride.lift_off_yaw)
    return stride.lift_off + done * (stride.landing - stride.lift_off), yaw


@kernel
def is_kick(stride: Record) -> bool:
    return bool(stride.step == Step.KICK or stride.step == Step.QUICK_KICK)


@kernel
def strike_frame(stride: Record) -> int:
    """The frame of a kick in which its foot meets the ball."""
    return gait.STRIKE_FRAME if stride.step == Step.KICK else gait.QUICK_STRIKE_FRAME


@kernel
def kick_swing(stride: Record, frame: int) -> tuple[complex, float]:
    """`swing` for a kick: the foot draws back, goes through the ball, and returns to where it lands."""
    time, peak = frame * gait.FRAME, _KICK_PEAK if stride.step == Step.KICK else _QUICK_PEAK
    amplitude, quarter = backswing(stride.foot_speed)
    ahead = amplitude * math.sin(math.pi / 2 * clip((time - peak) / quarter, -1.0, 1.0)) - ANKLE_TO_BALL
    position = stride.strike + ahead * unit(stride.landing_yaw)
    position += (1 - ease(time / max(peak - quarter, 0.1))) * (stride.lift_off - position)
    returned = ease((time - peak - quarter) / max(0.95 * stride.frames * gait.FRAME - peak - quarter, 0.05))
    if stride.step == Step.KICK:
        yaw = swing(stride, frame)[1]
    else:
        yaw = stride.lift_off_yaw + ease(time / (peak - 0.02)) * (stride.landing_yaw - stride.lift_off_yaw)
    return position + returned * (stride.landing - position), yaw


@kernel
def motion(stride: Record) -> int:
    if stride.step == Step.REST:
        return Motion.STANDING.value
    if stride.step == Step.WALK or stride.step == Step.SHIFT:
        return Motion.WALKING.value
    if stride.step == Step.LINE_UP or stride.step == Step.QUICK_PLANT:
        return Motion.LINING_UP.value
    return Motion.STRIKING.value


@kernel
def both_feet_down(stride: Record) -> bool:
    return bool(stride.step == Step.REST or stride.step == Step.SHIFT)


@kernel
def footstep(side: float, forward: float, left: float, turn: float) -> tuple[complex, float]:
    """From the support foot to the landing one, and the turn between them.

    The leg on the side of travel opens and the other closes up, since the legs cannot cross.
    """
    turn *= 1.6 if turn * side > 0 else 0.4
    left = 2 * left if left * side > 0 else 0.0
    half, hip = unit(turn / 2), 1j * side * HIP_Y
    return hip + half * (complex(forward, left) + half * hip), turn


@kernel
def _within_limits(stride: Record, forward: float, left: float, turn: float) -> tuple[float, float, float]:
    """The nearest pace to the one asked for that keeps the robot on its feet."""
    top_turn = gait.MAX_TURN * gait.STEP_TIME
    turn = clip(turn, max(-top_turn, stride.turn - gait.TURN_CHANGE), min(top_turn, stride.turn + gait.TURN_CHANGE))
    top_forward = gait.MAX_FORWARD if forward > 0 else gait.MAX_BACKWARD
    load = length(complex(forward / top_forward, left / gait.MAX_SIDEWAYS)) / gait.STEP_TIME
    room = 1 - 0.5 * abs(turn) / top_turn
    if load > room:
        forward, left = forward * room / load, left * room / load
    forward = clip(forward, stride.forward - gait.FORWARD_CHANGE, stride.forward + gait.FORWARD_CHANGE)
    left = clip(left, stride.left - gait.SIDEWAYS_CHANGE, stride.left + gait.SIDEWAYS_CHANGE)
    return forward, left, turn


@kernel
def _take(stride: Record, forward: float, left: float, turn: float) -> None:
    offset, turned = footstep(stride.side, forward, left, turn)
    stride.landing = stride.support + unit(stride.support_yaw) * offset
    stride.landing_yaw = stride.support_yaw + turned
    stride.forward, stride.left, stride.turn = forward, left, turn


@kernel
def _walk(stride: Record, step: int, forward: float, left: float, turn: float) -> None:
    forward, left, turn = _within_limits(stride, forward, left, turn)
    _take(stride, forward, left, turn)
    idle = forward == 0 and left == 0 and turn == 0 and length(stride.landing - stride.lift_off) < 1e-4
    stride.step = Step.REST.value if step == Step.WALK and idle else step


@kernel
def _local(point: complex, foot: complex, yaw: float, side: float) -> complex:
    """`point` from where the robot would stand if its foot on `side` closed up to the other, which is at `foot`."""
    return (point - foot) * unit(-yaw) - 1j * side * HIP_Y


@kernel
def _step_up(stride: Record, ball: complex, aim: float, quick: bool) -> None:
    ball_local = _local(ball, stride.support, stride.support_yaw, stride.side)
    move, turn, ready = line_up(ball_local, wrap(aim - stride.support_yaw), stride.side, quick)
    # Brake early, so as not to run into the ball.
    forward = math.copysign(min(abs(move.real), 0.03 + (0.5 if quick else 0.3) * (abs(move.real) - 0.03)), move.real)
    turn /= 1.6 if turn * stride.side > 0 else 1.0
    if ready and not quick:
        _take(stride, forward, move.imag / 2, turn)
        stride.step, stride.forward, stride.left, stride.turn = Step.PLANT, 0.0, 0.0, 0.0
    else:
        _walk(stride, Step.LINE_UP.value, forward, move.imag / 2, turn)


@kernel
def _kick(stride: Record, ball: complex) -> None:
    side = stride.side
    ball_local = _local(ball, stride.support, stride.support_yaw, side)
    spot = complex(clip(ball_local.real, 0.14, 0.22), side * (clip(side * ball_local.imag, 0.04, 0.09) - HIP_Y))
    _walk(stride, Step.KICK.value, 0.0, 0.0, 0.0)
    stride.frames, stride.strike = gait.KICK_FRAMES, stride.landing + spot * unit(stride.landing_yaw)


@kernel
def _quick_kick(stride: Record, roll: float, aim: float, ball: complex, velocity: complex) -> None:
    """Kick with this step if the last one was planted for it, and the ball is still within reach. Else step up."""
    side, roll = stride.side, clip(roll, gait.MIN_QUICK_KICK_RANGE, gait.MAX_QUICK_KICK_RANGE)
    aim -= _CARRY * cross(unit(aim), velocity) / math.sqrt(2 * BALL_SLOWING * roll)
    if stride.step == Step.QUICK_PLANT:
        ball_local = _local(ball + _QUICK_PEAK * velocity, stride.support, stride.support_yaw, side)
        aim_local, facing = wrap(aim - stride.support_yaw), unit(stride.support_yaw)
        foot, in_reach = quick_reach(ball_local, aim_local, side, True)
        if in_reach:
            power = (roll - gait.MIN_QUICK_KICK_RANGE) / (gait.MAX_QUICK_KICK_RANGE - gait.MIN_QUICK_KICK_RANGE)
            stride.foot_speed = (1 - power) * gait.QUICK_FOOT_SPEEDS[0] + power * gait.QUICK_FOOT_SPEEDS[1]
            stride.step, stride.frames = Step.QUICK_KICK, gait.QUICK_KICK_FRAMES
            _take(stride, clip(foot.real, 0.0, 0.04), 0.0, 0.0)
            stride.strike = stride.support + (foot + 2j * side * HIP_Y + ANKLE_TO_BALL * unit(aim_local)) * facing
            stride.landing_yaw += aim_local
            return
    ball += (gait.STEP_TIME + _QUICK_PEAK) * velocity
    _step_up(stride, ball, aim, True)
    ball_local = _local(ball, stride.landing, stride.landing_yaw, -side)
    if quick_reach(ball_local, wrap(aim - stride.landing_yaw), -side, False)[1]:
        stride.step, stride.left, stride.turn = Step.QUICK_PLANT, 0.0, 0.0


@kernel
def next_step(stride: Record, order: Record, robot: Record, ball: complex, ball_velocity: complex) -> None:
    """Swap the feet and plan a step. `robot` and the ball are as measured, in the field frame."""
    centre, yaw = stance(stride)
    stride.support, stride.lift_off = stride.landing, stride.support
    stride.support_yaw, stride.lift_off_yaw = stride.landing_yaw, stride.support_yaw
    stride.side, stride.frame, stride.frames = -stride.side, 0, gait.STEP_FRAMES
    wanted_still = order.kick == 0 and order.walk == 0 and order.turn == 0
    # A rest follows each kick. Stepping straight out of one, with the weight between the feet, can topple the robot.
    if stride.step == Step.KICK or (stride.step == Step.REST and wanted_still):
        _walk(stride, Step.REST.value, 0.0, 0.0, 0.0)
    elif stride.step == Step.REST:
        _walk(stride, Step.SHIFT.value, 0.0, 0.0, 0.0)
    elif stride.step == Step.PLANT or order.kick > 0:
        to_odometry, aim = unit(yaw - robot.heading), order.aim - robot.heading + yaw
        if order.believes:
            ball, ball_velocity, aim = complex(order.ball), complex(order.ball_velocity), aim - order.heading_error
        ball = centre + (ball - robot.position) * to_odometry
        if stride.step == Step.PLANT:
            _kick(stride, ball)
        elif order.request == Request.QUICK_KICK:
            _quick_kick(stride, order.kick, aim, ball, ball_velocity * to_odometry)
        else:
            roll = clip(order.kick, gait.MIN_KICK_RANGE, gait.MAX_KICK_RANGE)
            stride.foot_speed = gait.IDLE_FOOT_SPEED + roll / gait.RANGE_PER_FOOT_SPEED
            _step_up(stride, ball, aim, False)
    else:
        move = order.walk * gait.STEP_TIME
        _walk(stride, Step.WALK.value, move.real, move.imag, order.turn * gait.STEP_TIME)
