"""Turns footsteps into motor targets, and keeps the robot upright.

The body is planned as an inverted pendulum. Each step holds the centre of pressure at the one point that brings the
capture point to where the following steps need it. Gyro and tilt feedback at the ankles takes up the rest.
"""

import math

import numpy as np

from robosoccer.core.arrays import Floats, Record, Records
from robosoccer.core.field import BALL_RADIUS
from robosoccer.core.geometry import clip, ease, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import ANKLE_HEIGHT, HIP_Y, TOE
from robosoccer.core.state import Motion
from robosoccer.engines.bullet.legs import reach
from robosoccer.engines.footsteps import Step, footstep, motion, next_step, stance, stand, swing
from robosoccer.engines.gait import FRAME, KICK_TIME, STEP_TIME, STRIKE_FRAME

# These came from an evolution-strategy search, and hold for the physics settings in `world.py` only.
HIP_HEIGHT = 0.235  # m
TORSO_LEAD = 0.009  # m that the hips are ahead of the centre of mass
_FALL_RATE = math.sqrt(9.81 / 0.3)  # 1/s, of a pendulum 0.3 m tall
_LEG_SHARE = 0.051  # of the mass, taken to move with each foot
_PRESSURE_OUTSET = 0.01  # m outside the ankle
_STEP_LIFT = 0.014  # m
_GYRO_SMOOTHING = FRAME / (FRAME + 0.012)
_GYRO_PITCH, _GYRO_ROLL = 0.028, 0.039  # s
_TILT_PITCH, _TILT_ROLL = -0.125, 0.52
_KICK_LIFT = 0.028  # m
_KICK_PEAK = 0.2668  # s into the step at which the foot is fastest
_KICK_LEAD = 0.009  # m before the ball at which it is
_BACKSWING, _BACKSWING_PER_SPEED = 0.014, 0.02  # m, s

_CHEST_ABOVE_HIPS = 0.14  # m, to the upper body's centre of mass, which is what PyBullet reports
_FALLEN_HEIGHT = 0.25  # m, of the same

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
def stand_still(strides: Records, balances: Records, robot: int, angles: Floats) -> None:
    """Restart one robot's plan, and fill `angles` [12] with the standing posture."""
    stand(strides[robot])
    balance = balances[robot]
    balance.mass = balance.capture = balance.pressure = balance.gyro = 0j
    balance.torso, balance.yaw = complex(TORSO_LEAD, 0.0), 0.0
    reach(angles[:6], 1.0, -balance.torso, ANKLE_HEIGHT - HIP_HEIGHT, 0.0)
    reach(angles[6:], -1.0, -balance.torso, ANKLE_HEIGHT - HIP_HEIGHT, 0.0)


@kernel
def _plan_pressure(balance: Record, stride: Record, next_duration: float) -> None:
    if stride.step == Step.REST:
        target = (stride.support + stride.landing) / 2
    else:
        outset = 1j * stride.side * _PRESSURE_OUTSET
        second, turned = footstep(-stride.side, stride.forward, stride.left, stride.turn)
        third, _ = footstep(stride.side, stride.forward, stride.left, stride.turn)
        facing = unit(stride.landing_yaw)
        second, third = (second - 2 * outset) * facing, (third + 2 * outset) * facing * unit(turned)
        growth = math.exp(_FALL_RATE * STEP_TIME)
        ahead = second + (third * growth + second) / (growth * growth - 1)  # if those two steps repeat for ever
        target = stride.landing + outset * facing + ahead / math.exp(_FALL_RATE * next_duration)
    growth = math.exp(_FALL_RATE * stride.frames * FRAME)
    balance.pressure = (balance.capture * growth - target) / (growth - 1)


@kernel
def _moving_foot(stride: Record) -> tuple[complex, float, float]:
    """Its position, height and yaw."""
    position, yaw = swing(stride, stride.frame)
    done = stride.frame / stride.frames
    if stride.step != Step.KICK:
        return position, 0.0 if stride.step == Step.REST else _STEP_LIFT * math.sin(math.pi * done) ** 2, yaw
    # Draw back, swing through the ball on half a sine wave, and return.
    time, backswing = stride.frame * FRAME, _BACKSWING + _BACKSWING_PER_SPEED * stride.foot_speed
    half = math.pi / 2 * backswing / stride.foot_speed
    ahead = stride.strike.real - TOE - BALL_RADIUS - _KICK_LEAD
    ahead += backswing * math.sin(math.pi / 2 * clip((time - _KICK_PEAK) / half, -1.0, 1.0))
    position = stride.landing + unit(stride.landing_yaw) * complex(ahead, stride.strike.imag - stride.side * HIP_Y)
    position += (1 - ease(time / max(_KICK_PEAK - half, 0.1))) * (stride.lift_off - position)
    returned = ease((time - _KICK_PEAK - half) / max(0.95 * stride.frames * FRAME - _KICK_PEAK - half, 0.05))
    position += returned * (stride.landing - position)
    return position, _KICK_LIFT * min(ease(done / 0.3), ease((1 - done) / 0.3)), yaw


@kernel
def _attitude(sensed: Floats) -> tuple[float, float, float]:
    """Roll and pitch (as sines), and yaw."""
    x, y, z, w = sensed[3], sensed[4], sensed[5], sensed[6]
    return 2 * (w * x + y * z), 2 * (w * y - x * z), math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


@kernel
def locate(robots: Records, strides: Records, balances: Records, sensed: Floats) -> None:
    """Update each robot's pose and motion from `sensed` [R, 10]: chest position, quaternion and angular velocity."""
    for i in range(len(robots)):
        robot, stride, balance = robots[i], strides[i], balances[i]
        roll, pitch, yaw = _attitude(sensed[i])
        robot.position = complex(sensed[i, 0], sensed[i, 1])
        if robot.motion == Motion.FALLEN or sensed[i, 2] < _FALLEN_HEIGHT:
            robot.motion = Motion.FALLEN
            continue
        centre, centre_yaw = stance(stride)
        robot.position -= _CHEST_ABOVE_HIPS * complex(pitch, -roll) * unit(yaw)
        robot.position += (centre - balance.torso) * unit(yaw - balance.yaw)
        robot.heading = wrap(yaw + centre_yaw - balance.yaw)
        robot.facing = unit(robot.heading)
        robot.motion = motion(stride)


@kernel
def _drive(robot: Record, stride: Record, balance: Record, sensed: Floats, targets: Floats) -> None:
    roll, pitch, yaw = _attitude(sensed)
    balance.gyro += (complex(sensed[7], sensed[8]) * unit(-yaw) - balance.gyro) * _GYRO_SMOOTHING
    stride.frame += 1
    if stride.step == Step.KICK and stride.frame == STRIKE_FRAME:
        robot.kicks += 1

    growth, lead = math.exp(FRAME * _FALL_RATE), balance.capture - balance.pressure
    balance.mass = balance.pressure + (balance.mass - balance.pressure - lead / 2) / growth + lead * growth / 2
    balance.capture = balance.pressure + lead * growth

    foot, height, foot_yaw = _moving_foot(stride)
    balance.yaw = (foot_yaw + stride.support_yaw) / 2
    facing = unit(balance.yaw)
    balance.torso = (balance.mass - _LEG_SHARE * (foot + stride.support)) / (1 - 2 * _LEG_SHARE) + TORSO_LEAD * facing
    toe_out = stride.side * (foot_yaw - stride.support_yaw) / 2
    for leg in range(2):
        side, angles = 1.0 - 2 * leg, targets[6 * leg : 6 * leg + 6]
        moves = side == stride.side
        ankle = ((foot if moves else stride.support) - balance.torso) * facing.conjugate() - 1j * side * HIP_Y
        reach(angles, side, ankle, ANKLE_HEIGHT - HIP_HEIGHT + (height if moves else 0.0), toe_out)
        if not moves or stride.step == Step.REST:
            angles[4] += _GYRO_PITCH * balance.gyro.imag + _TILT_PITCH * pitch
            angles[5] += _GYRO_ROLL * balance.gyro.real + _TILT_ROLL * roll


@kernel
def drive(
    robots: Records,
    strides: Records,
    balances: Records,
    orders: Records,
    sensed: Floats,
    ball: complex,
    targets: Floats,
) -> None:
    """Fill `targets` [R, 12] for the next frame. A fallen robot keeps its last ones, and so lies still."""
    for i in range(len(robots)):
        robot, stride = robots[i], strides[i]
        if robot.motion == Motion.FALLEN:
            continue
        if stride.frame == stride.frames:
            next_step(stride, orders[i], robot.position, robot.heading, ball)
            _plan_pressure(balances[i], stride, KICK_TIME if stride.step == Step.PLANT else STEP_TIME)
        _drive(robot, stride, balances[i], sensed[i], targets[i])
