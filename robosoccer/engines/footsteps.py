"""Chooses each robot's next footstep from its order. Both engines run this, so they share every lag and detour.

Steps are planned one at a time in the robot's private odometry frame. A `side` is +1 for left and -1 for right.
"""

import math
from enum import IntEnum

import numpy as np

from robosoccer.core.arrays import Record
from robosoccer.core.geometry import bearing, clip, ease, length, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import HIP_Y
from robosoccer.core.state import Motion
from robosoccer.engines import gait


class Step(IntEnum):
    REST = 0  # both feet stay down
    WALK = 1
    LINE_UP = 2
    PLANT = 3  # puts down the foot to stand on for a kick
    KICK = 4
    SHIFT = 5  # both feet stay down while the weight moves over to the next support


STRIDE = np.dtype(
    [
        ("support", "c16"),  # the ankle that stays down
        ("lift_off", "c16"),  # where the other one starts
        ("landing", "c16"),  # and ends
        ("support_yaw", "f8"),
        ("lift_off_yaw", "f8"),
        ("landing_yaw", "f8"),
        ("side", "f8"),  # of the foot that moves
        ("step", "i8"),  # a Step
        ("frame", "i8"),  # frames done
        ("frames", "i8"),  # out of
        ("forward", "f8"),  # the pace that the following steps are expected to keep: m, m and rad a step
        ("left", "f8"),
        ("turn", "f8"),
        ("strike", "c16"),  # where a kick expects the ball, from the stance's centre along the support foot
        ("foot_speed", "f8"),  # of a kick, m/s
    ],
    align=True,
)

_CIRCLE = 0.27  # m from the ball while walking round it
_BEHIND = 0.75  # rad off the line of the kick within which the robot walks straight in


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
def motion(stride: Record) -> int:
    if stride.step == Step.REST:
        return Motion.STANDING.value
    if stride.step == Step.WALK or stride.step == Step.SHIFT:
        return Motion.WALKING.value
    return Motion.LINING_UP.value if stride.step == Step.LINE_UP else Motion.STRIKING.value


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
def _line_up(ball_local: complex, aim_local: float, side: float) -> tuple[complex, float, bool]:
    """The move and turn that bring the robot behind the ball, and whether this step can plant the foot."""
    line = unit(aim_local)
    me = -ball_local * line.conjugate()  # from the ball, with the kick along +x
    kicking_side = -1.0 if me.imag > 0 else 1.0  # stay on the nearer side of the line; the inner foot kicks
    spot, heading = complex(-gait.KICK_DISTANCE, -kicking_side * HIP_Y), aim_local
    around = bearing(-me)
    if abs(around) > _BEHIND:
        arc = max(math.acos(min(_CIRCLE / max(length(me), 1e-6), 1.0)), 0.6)
        spot = -_CIRCLE * unit(around - math.copysign(min(arc, abs(around) - 0.4), around))
        heading = bearing(ball_local)
    move = (spot - me) * line
    far = clip((length(move) - 0.2) / 0.2, 0.0, 1.0)  # from afar, face the way of travel: that is the fast way
    turn = (1 - far) * heading + far * bearing(move)
    close = abs(move.real) < 0.03 and -0.015 < move.imag * side < 0.04 and -0.04 < turn * side < 0.15
    return move, turn, close and abs(around) <= _BEHIND and side == -kicking_side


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
def next_step(stride: Record, order: Record, position: complex, heading: float, ball: complex) -> None:
    """Swap the feet and plan a step. `position`, `heading` and `ball` are as measured, in the field frame."""
    centre, yaw = stance(stride)
    stride.support, stride.lift_off = stride.landing, stride.support
    stride.support_yaw, stride.lift_off_yaw = stride.landing_yaw, stride.support_yaw
    stride.side = side = -stride.side
    stride.frame, stride.frames = 0, gait.STEP_FRAMES
    facing = unit(stride.support_yaw)
    forward = left = turn = 0.0
    wanted_still = order.kick == 0 and order.walk == 0 and order.turn == 0
    # A rest follows each kick. Stepping straight out of one, with the weight between the feet, can topple the robot.
    if stride.step == Step.KICK or (stride.step == Step.REST and wanted_still):
        stride.step = Step.REST
    elif stride.step == Step.REST:
        stride.step = Step.SHIFT
    elif stride.step == Step.PLANT or order.kick > 0:
        seen = centre + (ball - position) * unit(yaw - heading)
        ball_local = (seen - stride.support) * facing.conjugate() - 1j * side * HIP_Y
        if stride.step == Step.PLANT:
            stride.step, stride.frames = Step.KICK, gait.KICK_FRAMES
            stride.strike = complex(clip(ball_local.real, 0.14, 0.22), side * clip(side * ball_local.imag, 0.04, 0.09))
        else:
            move, wanted, ready = _line_up(ball_local, wrap(order.aim - heading + yaw - stride.support_yaw), side)
            stride.step = Step.PLANT if ready else Step.LINE_UP
            roll = clip(order.kick, gait.MIN_KICK_RANGE, gait.MAX_KICK_RANGE)
            stride.foot_speed = gait.IDLE_FOOT_SPEED + roll / gait.RANGE_PER_FOOT_SPEED
            # Brake early, so as not to run into the ball.
            forward = math.copysign(min(abs(move.real), 0.03 + 0.3 * (abs(move.real) - 0.03)), move.real)
            left, turn = move.imag / 2, wanted / (1.6 if wanted * side > 0 else 1.0)
    else:
        stride.step = Step.WALK
        forward, left = order.walk.real * gait.STEP_TIME, order.walk.imag * gait.STEP_TIME
        turn = order.turn * gait.STEP_TIME
    if stride.step != Step.PLANT:
        forward, left, turn = _within_limits(stride, forward, left, turn)
    offset, turned = footstep(side, forward, left, turn)
    stride.landing, stride.landing_yaw = stride.support + facing * offset, stride.support_yaw + turned
    idle = forward == 0 and left == 0 and turn == 0
    if stride.step == Step.WALK and idle and length(stride.landing - stride.lift_off) < 1e-4:
        stride.step = Step.REST
    if stride.step == Step.PLANT:
        forward = left = turn = 0.0
    stride.forward, stride.left, stride.turn = forward, left, turn
