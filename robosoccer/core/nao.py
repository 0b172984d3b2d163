"""Published figures of the NAO V5, in SI units.

Link frames, masses, inertias and joint limits are those of the ros-naoqi description (naoV50); the foot box is from
B-Human's simulator scene. Link frames are parallel to the torso's when every joint is at zero.
"""

import math
from typing import NamedTuple

Vector = tuple[float, float, float]

HIP_Y = 0.05  # each hip, to the side of the torso's origin
HIP_Z = 0.085  # and below it
THIGH = 0.1
TIBIA = 0.1029
ANKLE_HEIGHT = 0.04511
FOOT_LENGTH = 0.15
FOOT_WIDTH = 0.075
FOOT_HEIGHT = 0.03
TOE = 0.095  # the foot's front, ahead of the ankle
FOOT_OUTSET = 0.003  # the foot's middle, outside the ankle


class Link(NamedTuple):
    """A link of the left side, named after the joint that moves it."""

    name: str
    origin: Vector  # in the parent's frame
    mass: float
    centre: Vector  # of mass, in the link's frame
    inertia: Vector  # principal moments, kg mm^2


class Motor(NamedTuple):
    axis: Vector
    limits: tuple[float, float]  # rad
    torque: float  # N m
    speed: float  # rad/s


_DIAGONAL = math.sqrt(0.5)
LEG = (
    Link("HipYawPitch", (0, HIP_Y, -HIP_Z), 0.0698, (-0.0078, -0.0111, 0.0266), (23, 48, 50)),
    Link("HipRoll", (0, 0, 0), 0.1405, (-0.0155, 0.0003, -0.0052), (24, 61, 54)),
    Link("HipPitch", (0, 0, 0), 0.3897, (0.0014, 0.0022, -0.0537), (510, 465, 301)),
    Link("KneePitch", (0, 0, -THIGH), 0.3014, (0.0045, 0.0023, -0.0494), (446, 388, 186)),
    Link("AnklePitch", (0, 0, -TIBIA), 0.1342, (0.0005, 0.0003, 0.0069), (32, 68, 55)),
    Link("AnkleRoll", (0, 0, 0), 0.1718, (0.0254, 0.0033, -0.0324), (87, 353, 413)),
)
LEG_MOTORS = (
    Motor((0, _DIAGONAL, -_DIAGONAL), (-1.145, 0.741), 3.348, 4.162),
    Motor((1, 0, 0), (-0.379, 0.790), 3.348, 4.162),
    Motor((0, 1, 0), (-1.536, 0.484), 3.023, 6.402),
    Motor((0, 1, 0), (-0.092, 2.113), 3.023, 6.402),
    Motor((0, 1, 0), (-1.189, 0.923), 3.023, 6.402),
    Motor((1, 0, 0), (-0.398, 0.769), 3.348, 4.162),
)
JOINTS = tuple(side + link.name for side in "LR" for link in LEG)  # the order of every array of joint angles

TORSO = Link("Torso", (0, 0, 0), 1.0496, (-0.0041, 0, 0.0434), (3084, 2884, 1592))
HEAD = (
    Link("HeadYaw", (0, 0, 0.1265), 0.0784, (0, 0, -0.0274), (16, 17, 6)),
    Link("HeadPitch", (0, 0, 0), 0.6053, (-0.0011, 0, 0.0526), (958, 817, 985)),
)
ARM = (  # hanging by the side
    Link("ShoulderPitch", (0, 0.098, 0.1), 0.0930, (0, -0.0266, -0.0017), (20, 14, 18)),
    Link("ShoulderRoll", (0, 0, 0), 0.1578, (0.0033, 0.0056, -0.0246), (242, 275, 87)),
    Link("ElbowYaw", (0, 0.015, -0.105), 0.0648, (0, 0, 0.0274), (28, 27, 6)),
    Link("ElbowRoll", (0, 0, 0), 0.0776, (0.0008, 0.0028, -0.0256), (36, 38, 25)),
    Link("WristYaw", (0, 0, -0.056), 0.1853, (0.0031, -0.0009, -0.0343), (133, 136, 69)),
)
