"""What the senses keep for each robot.

A robot remembers things relative to itself, as odometry lets a real one do. That is stored in the true field frame,
and its error in its own pose is applied only on the way out, to `Beliefs` and to the radio.
"""

import math

import numpy as np

from robosoccer.core.arrays import Records
from robosoccer.core.state import TICK
from robosoccer.senses.settings import SenseSettings

ROBOT_TICKS = 2  # between two looks for the other robots, which move slowly. The ball is looked for at every tick
UNKNOWN = 100.0  # m^2, the variance of a place that is only a guess

# What there is to see of a robot or the ball, at one tick.
SIGHT = np.dtype([("position", "c16"), ("facing", "c16"), ("heading", "f8"), ("motion", "i8")], align=True)
TRACK = np.dtype(
    [
        *SIGHT.descr,
        ("variance", "f8"),  # m^2, of the position
        ("age", "i4"),  # ticks since it was seen, by this robot or by the teammate that reported it
        ("missed", "i4"),  # ticks for which it should have been found where it is believed, and was not
    ],
    align=True,
)
MIND = np.dtype(
    [
        ("shift", "c16"),  # its error in its own position,
        ("twist", "c16"),  # and in its heading as a unit vector
        ("heading_error", "f8"),
        ("head", "f8"),  # rad from straight ahead
        ("sweep", "f8"),  # rad from the ball that the head is making for
        ("ball_velocity", "c16"),
        ("covariance", "f8"),  # of the ball's position with its velocity,
        ("speed_variance", "f8"),  # for a Kalman filter
        ("ball_unseen", "i8"),  # ticks, by its own eyes
    ],
    align=True,
)
_FIGURES = np.dtype(
    [
        ("half_view", "f8"),  # rad
        ("view_cosine", "f8"),
        ("head_step", "f8"),  # rad a tick
        ("occlusion", "?"),
        ("ball_range", "f8"),
        ("robot_range", "f8"),
        ("sight_error", "f8"),
        ("position_error", "f8"),
        ("heading_error", "f8"),
        ("delay", "i8"),  # ticks
        ("messages", "f8"),  # a tick
        ("home", "i8"),  # robots in the first team
    ],
    align=True,
)


def figures_of(settings: SenseSettings, home: int) -> Records:
    """[1] the settings as kernels take them."""
    half_view = math.radians(settings.field_of_view / 2)
    figures = np.zeros(1, _FIGURES)
    for name in ("occlusion", "ball_range", "robot_range", "sight_error", "position_error", "heading_error"):
        figures[name] = getattr(settings, name)
    figures["half_view"], figures["view_cosine"] = half_view, math.cos(half_view)
    figures["head_step"], figures["home"] = math.radians(settings.head_speed) * TICK, home
    figures["delay"], figures["messages"] = round(settings.latency / TICK), settings.radio_rate * TICK
    return figures
