"""A game as rigid parts, and where a snapshot puts each of them."""

import numpy as np
from scipy.spatial.transform import Rotation

from robosoccer.core import field, nao
from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer.lineup import Stage
from robosoccer.viewer.render import ground
from robosoccer.viewer.render.meshes import Colour, Mesh, circle, merged, patch, read_looks

SUN = np.array([-0.62, 0.08, 0.78]) / np.linalg.norm([-0.62, 0.08, 0.78])  # towards the light
HEAD_TOP = 0.25  # m above the torso's origin
MARKER_RADIUS = 0.15  # m, of a robot seen from above on an arena of the SPL's size or less

_INK: Colour = (20, 24, 30)
_ORIGINS = np.array([[link.origin for link in nao.LEG]] * 2) * [[(1, 1, 1)], [(1, -1, 1)]]  # [side, joint, 3]
_AXES = np.array([[motor.axis for motor in nao.LEG_MOTORS]] * 2)
_AXES[1, 0, 2] *= -1  # of the right leg's axes, only HipYawPitch differs from the left's


class Scene:
    """Walking robots if `articulated`; otherwise flat markers, to be seen from above."""

    def __init__(self, stage: Stage, articulated: bool) -> None:
        self.stage, self.articulated = stage, articulated
        size = ground.scale(stage.arena)
        # Layers lie a little apart, or the window's depth buffer could not tell which is on top.
        gap = 0.001 if articulated else 0.004 * size
        markings = ground.markings(stage.arena)
        self.ground = merged(patch(outline, colour, (layer - 2) * gap) for outline, colour, layer in markings)
        self.radius = MARKER_RADIUS * size
        colours = [role.colour for role in stage.roles()]
        if articulated:
            kits = {colour: read_looks("nao", colour) for colour in set(colours)}
            self._links = [("Torso", *nao.JOINTS).index(name) for name in kits[colours[0]]]
            robots = [mesh for colour in colours for mesh in kits[colour].values()]
            ball = read_looks("ball")["Ball"]
        else:
            robots = [_marker(self.radius, colour, gap) for colour in colours]
            radius = 1.6 * field.BALL_RADIUS * size
            ball = merged([patch(circle(radius), _INK, 4 * gap), patch(circle(0.78 * radius), (255,) * 3, 5 * gap)])
        ends = np.array([0.0, np.pi] if stage.arena.kind == "pitch" else [])
        self._goals = _level(np.column_stack([np.cos(ends) * stage.arena.length / 2, 0 * ends, ends]))
        self.parts: list[Mesh] = [*robots, ball, *[read_looks("goal")["Goal"]] * len(ends)]

    def place(self, snapshot: Snapshot) -> Floats:
        """[parts, 4, 4] from each part's frame to the field's."""
        if snapshot.torsos is None or snapshot.joints is None:
            robots, ball = _level(snapshot.poses), _level(np.array([[*snapshot.ball[:2], 0.0]]))
        else:
            robots = link_frames(snapshot.torsos, snapshot.joints)[:, self._links].reshape(-1, 4, 4)
            spin = (0, 0, 0, 1) if snapshot.ball_orientation is None else snapshot.ball_orientation
            ball = _frames(np.array([snapshot.ball]), Rotation.from_quat([spin]))
        return np.concatenate([robots, ball, self._goals])

    def label_spots(self, snapshot: Snapshot, tilt: float, up: Floats) -> Floats:
        """[R, 3] the point that each robot's label stands on, for a camera with this tilt and upward direction."""
        if snapshot.torsos is None:
            return snapshot.poses * (1, 1, 0) + 1.15 * self.radius * up
        return snapshot.torsos[:, :3] + np.array([0, 0, HEAD_TOP]) + (0.03 + 0.15 * np.sin(tilt) ** 4) * up


def link_frames(torsos: Floats, joints: Floats) -> Floats:
    """[R, 13, 4, 4] the frames of the torso and of the links in nao.JOINTS, from torsos [R, 7] and joints [R, 12]."""
    count = len(torsos)
    turns = Rotation.from_rotvec((joints.reshape(count, 2, 6, 1) * _AXES).reshape(-1, 3))
    legs = _frames(np.tile(_ORIGINS.reshape(-1, 3), (count, 1)), turns).reshape(count, 2, 6, 4, 4)
    torso = parent = _frames(torsos[:, :3], Rotation.from_quat(torsos[:, 3:]))[:, None]
    for joint in range(6):
        parent = legs[:, :, joint] = parent @ legs[:, :, joint]
    return np.concatenate([torso, legs.reshape(count, 12, 4, 4)], axis=1)


def _frames(positions: Floats, rotations: Rotation) -> Floats:
    frames = np.tile(np.eye(4), (len(positions), 1, 1))
    frames[:, :3, :3], frames[:, :3, 3] = rotations.as_matrix(), positions
    return frames


def _level(poses: Floats) -> Floats:
    """Frames on the ground from [n, 3] x, y and heading."""
    return _frames(poses * (1, 1, 0), Rotation.from_rotvec(poses * (0, 0, 1)))


def _marker(radius: float, colour: Colour, gap: float) -> Mesh:
    arrow = radius * np.array([(0.8, 0), (0.05, 0.45), (0.05, -0.45)])
    rim, disc = patch(circle(radius), _INK, gap), patch(circle(0.87 * radius), colour, 2 * gap)
    return merged([rim, disc, patch(arrow, (255, 255, 255), 3 * gap)])
