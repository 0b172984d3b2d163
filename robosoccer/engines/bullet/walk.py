"""Turns footsteps into motor targets, and keeps the robot upright.

The body is planned as an inverted pendulum. Each step holds the centre of pressure at the one point that brings the
capture point to where the following steps need it. Gyro and tilt feedback at the ankles takes up the rest.
"""

import math

import numpy as np

from robosoccer.core.arrays import Floats, Record, Records
from robosoccer.core.geometry import ease, unit
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import ANKLE_HEIGHT, HIP_Y
from robosoccer.engines.bullet.legs import reach
from robosoccer.engines.bullet.torso import attitude
from robosoccer.engines.footsteps import (
    Step,
    both_feet_down,
    footstep,
    is_kick,
    kick_swing,
    stand,
    strike_frame,
    swing,
)
from robosoccer.engines.gait import FRAME, KICK_TIME, QUICK_KICK_TIME, STEP_TIME

_KICK_LIFT = 0.028  # m

BALANCE = np.dtype(
    [
        ("mass", "c16"),  # the planned centre of mass, in the odometry frame
        ("capture", "c16"),  # where a foot would have to be to stop it
        ("pressure", "c16"),
        ("torso", "c16"),
        ("yaw", "f8"),
        ("gyro", "c16"),  # roll and pitch rates, smoothed
    ],
    align=True,
)


@kernel
def stand_still(strides: Records, balances: Records, robot: int, tunings: Records, angles: Floats) -> None:
    """Restart one robot's plan, and fill `angles` [12] with the standing posture."""
    stand(strides[robot])
    balance, tuning = balances[robot], tunings[0]
    balance.mass = balance.capture = balance.pressure = balance.gyro = 0j
    balance.torso, balance.yaw = complex(tuning.torso_lead, 0.0), 0.0
    reach(angles[:6], 1.0, -balance.torso, ANKLE_HEIGHT - tuning.hip_height, 0.0)
    reach(angles[6:], -1.0, -balance.torso, ANKLE_HEIGHT - tuning.hip_height, 0.0)


@kernel
def plan_pressure(balance: Record, stride: Record, tuning: Record) -> None:
    rate = math.sqrt(9.81 / tuning.pendulum)
    next_duration = KICK_TIME if stride.step == Step.PLANT else STEP_TIME
    if stride.step == Step.QUICK_PLANT:
        next_duration = QUICK_KICK_TIME
    if stride.step == Step.REST:
        target = (stride.support + stride.landing) / 2
    else:
        outset = 1j * stride.side * tuning.pressure_outset
        second, turned = footstep(-stride.side, stride.forward, stride.left, stride.turn)
        third, _ = footstep(stride.side, stride.forward, stride.left, stride.turn)
        facing = unit(stride.landing_yaw)
        second, third = (second - 2 * outset) * facing, (third + 2 * outset) * facing * unit(turned)
        growth = math.exp(rate * STEP_TIME)
        ahead = second + (third * growth + second) / (growth * growth - 1)  # if those two steps repeat for ever
        target = stride.landing + outset * facing + ahead / math.exp(rate * next_duration)
    growth = math.exp(rate * stride.frames * FRAME)
    balance.pressure = (balance.capture * growth - target) / (growth - 1)


@kernel
def _moving_foot(stride: Record, tuning: Record) -> tuple[complex, float, float]:
    """Its position, height and yaw."""
    done = stride.frame / stride.frames
    if is_kick(stride):
        position, yaw = kick_swing(stride, stride.frame)
        return position, _KICK_LIFT * min(ease(done / 0.3), ease((1 - done) / 0.3)), yaw
    position, yaw = swing(stride, stride.frame)
    lift = 0.0 if both_feet_down(stride) else tuning.lift
    return position, lift * abs(math.sin(math.pi * done)) ** tuning.lift_shape, yaw


@kernel
def walk(robot: Record, stride: Record, balance: Record, tuning: Record, sensed: Floats, targets: Floats) -> None:
    """Fill `targets` [12] for the next frame of the step."""
    roll, pitch, yaw = attitude(sensed)
    balance.gyro += (complex(sensed[7], sensed[8]) * unit(-yaw) - balance.gyro) * (1 - tuning.gyro_memory)
    stride.frame += 1
    if is_kick(stride) and stride.frame == strike_frame(stride):
        robot.kicks += 1

    growth, lead = math.exp(FRAME * math.sqrt(9.81 / tuning.pendulum)), balance.capture - balance.pressure
    balance.mass = balance.pressure + (balance.mass - balance.pressure - lead / 2) / growth + lead * growth / 2
    balance.capture = balance.pressure + lead * growth

    foot, height, foot_yaw = _moving_foot(stride, tuning)
    balance.yaw = (foot_yaw + stride.support_yaw) / 2
    facing = unit(balance.yaw)
    balance.torso = (balance.mass - tuning.leg_share * (foot + stride.support)) / (
        1 - 2 * tuning.leg_share
    ) + tuning.torso_lead * facing
    toe_out = stride.side * (foot_yaw - stride.support_yaw) / 2
    for leg in range(2):
        side, angles = 1.0 - 2 * leg, targets[6 * leg : 6 * leg + 6]
        moves = side == stride.side
        ankle = ((foot if moves else stride.support) - balance.torso) * facing.conjugate() - 1j * side * HIP_Y
        if not moves or both_feet_down(stride):
            reach(angles, side, ankle, ANKLE_HEIGHT - tuning.hip_height, toe_out)
            angles[4] += tuning.gyro_pitch * balance.gyro.imag + tuning.tilt_pitch * pitch
            angles[5] += tuning.gyro_roll * balance.gyro.real + tuning.tilt_roll * roll
        else:
            # A body that leans towards the moving foot would scuff it, and spin on the other.
            aloft = 0.0 if stride.step == Step.KICK else math.sin(math.pi * stride.frame / stride.frames)
            height -= aloft * tuning.swing_lift * side * roll
            ankle -= 1j * aloft * tuning.swing_reach * roll
            reach(angles, side, ankle, ANKLE_HEIGHT - tuning.hip_height + height, toe_out)
            angles[4] -= tuning.swing_pitch * pitch
            angles[5] -= tuning.swing_roll * roll
