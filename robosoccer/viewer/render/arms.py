"""Where the arms are drawn. In the physics they are welded to the torso, so they follow from the body's pose alone.

That gives every recording arms, and any frame can be drawn without the ones before it.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from robosoccer.core import nao
from robosoccer.core.arrays import Floats

ARM_PARTS = ("LUpperArm", "LForearm", "RUpperArm", "RForearm")
SHOULDER = (0.0, 0.108, 0.094)  # m, the left one in the torso's frame
UPPER_ARM, FOREARM = 0.096, 0.122  # m; the forearm ends at the fingertips

_SIDES = np.array([1.0, -1.0])  # left and right
_KNEES, _ANKLES = ([1 + nao.JOINTS.index(side + joint) for side in "LR"] for joint in ("KneePitch", "AnkleRoll"))
_THICKNESS = 0.025  # m from an arm's axis to the grass that it rests on
_SWING = 6.0  # rad at the shoulder for each m that the opposite foot is ahead of its own


def arm_frames(links: Floats) -> Floats:
    """[R, 4, 4, 4] the frames of ARM_PARTS, from those of the torso and the legs, [R, 13, 4, 4]."""
    turn, origin = links[:, 0, :3, :3], links[:, :1, :3, 3]
    local = (links[..., :3, 3] - origin) @ turn  # [R, 13, 3] in the torso's frame
    knees, ankles, up = local[:, _KNEES], local[:, _ANKLES], turn[:, 2, :, None]
    # Each of these is [R, 2] or [R, 1], and runs from 0 in a walk to 1.
    leaning = _ramp(up[:, 2], 0.95, 0.6)
    squatting = _ramp(ankles[..., 2].min(axis=1, keepdims=True), -0.245, -0.19)
    in_the_way = np.maximum(_ramp(_SIDES * knees[..., 1], 0.08, 0.11), _ramp(knees[..., 2], -0.15, -0.11))
    on_its_side = _ramp(np.abs(up[:, 1]), 0.35, 1.0)
    underneath = _ramp(-_SIDES * up[:, 1], 0.1, 0.7)
    aside = np.maximum(np.maximum(leaning, squatting), in_the_way)

    swing = np.clip(_SWING * (ankles[:, ::-1, 0] - ankles[..., 0]), -0.6, 0.6)
    # Aside, they reach towards the grass, as if to push on it. In a dive they stretch past the head.
    forward = (1 - aside) * (swing - 0.1) + aside * (0.25 - 0.5 * up[:, 0])
    forward += on_its_side * (2.3 - forward)
    outward = (0.14 + 0.85 * aside * (1 - on_its_side)) * (1 - underneath)
    elbow = 0.55 - 0.3 * aside

    frames = np.tile(np.eye(4), (len(links), 2, 2, 1, 1))
    joint = origin + (SHOULDER * np.array([(1, 1, 1), (1, -1, 1)])) @ turn.mT
    for segment, (length, pitch) in enumerate(((UPPER_ARM, forward), (FOREARM, forward + elbow))):
        angles = np.stack([_SIDES * outward, -pitch], axis=-1).reshape(-1, 2)
        wanted = turn[:, None] @ Rotation.from_euler("xy", angles).as_matrix().reshape(-1, 2, 3, 3)
        frames[:, :, segment, :3, :3] = held = _above_grass(wanted, joint[..., 2], length)
        frames[:, :, segment, :3, 3] = joint
        joint = joint - length * held[..., 2]
    return frames.reshape(-1, 4, 4, 4)


def _ramp(value: Floats, start: float, end: float) -> Floats:
    """0 up to `start` and 1 from `end`, with no jerk at either."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def _above_grass(turns: Floats, heights: Floats, length: float) -> Floats:
    """`turns` [R, 2, 3, 3] of limbs that hang along their -z from `heights` [R, 2], lifted to end above the grass."""
    x, y, z = np.moveaxis(turns[..., 2], -1, 0)
    lift = np.maximum(np.arcsin(np.clip(z, -1, 1)) - np.arcsin(np.clip((heights - _THICKNESS) / length, -1, 1)), 0)
    axes = np.stack([-y, x, 0 * z], axis=-1) * (lift / np.maximum(np.hypot(x, y), 1e-9))[..., None]
    return Rotation.from_rotvec(axes.reshape(-1, 3)).as_matrix().reshape(turns.shape) @ turns
