"""A robot's body as a few capsules. The twin's blocking, diving and lying robots are recordings of these points."""

import numpy as np

# The left side's points, each with its link and its place in that link's frame. The right side's follow, then the head.
SIDE_POINTS = (
    ("Torso", (0, 0.083, 0.07)),  # shoulder
    ("Torso", (0, 0.083, -0.07)),  # hand
    ("HipPitch", (0, 0, 0)),
    ("KneePitch", (0, 0, 0)),
    ("AnkleRoll", (-0.017, 0, -0.03)),  # heel
    ("AnkleRoll", (0.057, 0, -0.03)),  # toe
)
HEAD = (0, 0, 0.18)
POINTS = 2 * len(SIDE_POINTS) + 1
MIRRORED = np.array([6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 12])  # each point's opposite number

# Feet, shins, thighs, flanks with the arms, and the head: the points at their two ends, and their radii in m.
BONES = np.array([(4, 5), (10, 11), (3, 4), (9, 10), (2, 3), (8, 9), (0, 1), (6, 7), (12, 12)])
RADII = np.array([0.04, 0.04, 0.038, 0.038, 0.038, 0.038, 0.052, 0.052, 0.062])
FEET = 2  # the first so many bones
