"""Reads a robot's place and attitude from `sensed` [10]: its chest's position, xyzw quaternion and spin."""

import math

from robosoccer.core.arrays import Floats, Record
from robosoccer.core.geometry import bearing
from robosoccer.core.kernel import kernel
from robosoccer.engines.footsteps import Step
from robosoccer.engines.motions import Clip, Lie

CHEST_ABOVE_HIPS = 0.14  # m, to the upper body's centre of mass, which is what PyBullet reports
FALLEN_HEIGHT = 0.25  # m, of the same
_STANDING_HEIGHT = 0.34
_UPRIGHT, _SQUATTING = 0.97, 0.6  # cosines of the most that a robot on its feet leans


@kernel
def attitude(sensed: Floats) -> tuple[float, float, float]:
    """Roll and pitch (as sines), and yaw."""
    x, y, z, w = sensed[3], sensed[4], sensed[5], sensed[6]
    return 2 * (w * x + y * z), 2 * (w * y - x * z), math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


@kernel
def lie(sensed: Floats, stride: Record) -> int:
    """The Lie that it is in, or falling towards."""
    roll, pitch, _ = attitude(sensed)
    upright = 1 - 2 * (sensed[3] ** 2 + sensed[4] ** 2)
    squatting = stride.step == Step.WHOLE_BODY and stride.clip <= Clip.HOLD
    if upright > _SQUATTING if squatting else upright > _UPRIGHT and sensed[2] > _STANDING_HEIGHT:
        return Lie.FEET.value
    if abs(pitch) > abs(roll):
        return Lie.FRONT.value if pitch > 0 else Lie.BACK.value
    return Lie.RIGHT.value if roll > 0 else Lie.LEFT.value


@kernel
def pose_of_hips(sensed: Floats) -> tuple[complex, float]:
    """Where the hips are, and the heading that the robot would have if it were tipped back onto its feet."""
    x, y, z, w = sensed[3], sensed[4], sensed[5], sensed[6]
    forward = complex(1 - 2 * (y * y + z * z), 2 * (x * y + w * z))
    left = complex(2 * (x * y - w * z), 1 - 2 * (x * x + z * z))
    up = complex(2 * (x * z + w * y), 2 * (y * z - w * x))
    # The shoulders' line tells the heading however far it pitches, but not when it lies on its side.
    heading = bearing(-1j * left + (2 * (w * x + y * z)) ** 2 * forward)
    return complex(sensed[0], sensed[1]) - CHEST_ABOVE_HIPS * up, heading
