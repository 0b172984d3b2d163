"""Inverse kinematics of one leg."""

import math

from robosoccer.core.arrays import Floats
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import THIGH, TIBIA

_DIAGONAL = math.sqrt(0.5)


@kernel
def reach(angles: Floats, side: float, ankle: complex, height: float, toe_out: float) -> None:
    """Fill `angles` [6] so that the ankle is at `ankle` and `height` from the hip, with a level sole.

    Position and tilt are exact; the foot's yaw is close to `toe_out`. The NAO's two HipYawPitch joints share one
    motor, so both legs must be given the same `toe_out`.
    """
    yaw_pitch = -2 * math.atan(math.tan(toe_out) * _DIAGONAL)
    # Undo that joint's turn about its slanted axis, for the ankle (mirrored to the left leg) and for the vertical.
    sine = _DIAGONAL * math.sin(yaw_pitch)
    along, across = (1 + math.cos(yaw_pitch)) / 2, (1 - math.cos(yaw_pitch)) / 2
    outward = side * ankle.imag
    x = (along - across) * ankle.real - sine * (outward + height)
    y = sine * ankle.real + along * outward - across * height
    z = sine * ankle.real - across * outward + along * height
    up_x, up_y, up_z = -sine, -across, along

    roll = math.atan2(y, -z)
    knee = math.acos(min((x * x + y * y + z * z - THIGH**2 - TIBIA**2) / (2 * THIGH * TIBIA), 1.0))
    pitch = -math.atan2(x, math.hypot(y, z)) - math.atan2(TIBIA * math.sin(knee), THIGH + TIBIA * math.cos(knee))
    up_y, up_z = math.cos(roll) * up_y + math.sin(roll) * up_z, math.cos(roll) * up_z - math.sin(roll) * up_y

    angles[0], angles[1], angles[2], angles[3] = yaw_pitch, side * roll, pitch, knee
    angles[4], angles[5] = math.atan2(up_x, up_z) - pitch - knee, -side * math.asin(up_y)
