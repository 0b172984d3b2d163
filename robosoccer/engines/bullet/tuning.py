"""The balance controller's free numbers, as found by scripts/search_gait.py.

They hold for one robot model and one set of physics settings: search again after changing either.
"""

from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Records


class Tuning(NamedTuple):
    hip_height: float = 0.2324  # m
    torso_lead: float = 0.0097  # m that the hips are ahead of the centre of mass
    pendulum: float = 0.2509  # m, the height of the inverted pendulum
    leg_share: float = 0.0356  # of the mass, taken to move with each foot
    pressure_outset: float = 0.0069  # m outside the ankle
    lift: float = 0.0125  # m, of the moving foot
    lift_shape: float = 3.119  # the power of the sine that it follows
    gyro_memory: float = 0.3397  # the share of the old rate that one frame keeps
    # Feedback at the supporting ankle, in rad per rad/s and per rad.
    gyro_pitch: float = 0.0274
    gyro_roll: float = 0.0371
    tilt_pitch: float = -0.163
    tilt_roll: float = 0.1506
    # Feedback at the moving foot, per rad of tilt: m up, m sideways, and rad at the ankle to keep the sole level.
    swing_lift: float = 0.0751
    swing_reach: float = 0.0355
    swing_pitch: float = 0.6133
    swing_roll: float = 1.1362

    def record(self) -> Records:
        """[1] the same, for kernels."""
        return np.array([tuple(self)], [(name, "f8") for name in self._fields])


TUNING = Tuning()
