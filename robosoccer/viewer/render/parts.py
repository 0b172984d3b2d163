"""A game as rigid parts, and where a snapshot puts each of them."""

import numpy as np
from scipy.spatial.transform import Rotation

from robosoccer.core import nao
from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.render import ground
from robosoccer.viewer.render.arms import ARM_PARTS, arm_frames
from robosoccer.viewer.render.beliefs import belief_meshes, belief_poses
from robosoccer.viewer.render.markers import POSTURES, RADIUS, ball_marker, marker
from robosoccer.viewer.render.meshes import Mesh, merged, patch, read_looks

SUN = np.array([-0.62, 0.08, 0.78]) / np.linalg.norm([-0.62, 0.08, 0.78])  # towards the light
HEAD_TOP = 0.25  # m above the torso's origin

_OUT_OF_SIGHT = (0.0, -1e5, 0.0)  # where the markers of the postures that a robot is not in wait
_ORIGINS = np.array([[link.origin for link in nao.LEG]] * 2) * [[(1, 1, 1)], [(1, -1, 1)]]  # [side, joint, 3]
_AXES = np.array([[motor.axis for motor in nao.LEG_MOTORS]] * 2)
_AXES[1, 0, 2] *= -1  # of the right leg's axes, only HipYawPitch differs from the left's


class Parts:
    """Walking robots if `articulated`; otherwise flat markers, to be seen from above.

    `believer` is the robot whose beliefs are drawn too.
    """

    def __init__(self, lineup: Lineup, articulated: bool, believer: int | None = None) -> None:
        self.lineup, self.articulated, self.believer = lineup, articulated, believer
        size = ground.scale(lineup.arena)
        # Layers lie a little apart, or the window's depth buffer could not tell which is on top.
        gap = 0.001 if articulated else 0.004 * size
        markings = ground.markings(lineup.arena)
        self.ground = merged(patch(outline, colour, (layer - 2) * gap) for outline, colour, layer in markings)
        self.radius = RADIUS * size
        colours = [role.colour for role in lineup.roles()]
        if articulated:
            kits = {colour: read_looks("nao", colour) for colour in set(colours)}
            self._links = [("Torso", *nao.JOINTS, *ARM_PARTS).index(name) for name in kits[colours[0]]]
            robots = [mesh for colour in colours for mesh in kits[colour].values()]
            ball = read_looks("ball")["Ball"]
        else:
            robots = [marker(posture, colour, size, gap) for colour in colours for posture in POSTURES]
            ball = ball_marker(size, gap)
        ends = np.array([0.0, np.pi] if lineup.arena.goal_lines else [])
        self._goals = _level(np.column_stack([np.cos(ends) * lineup.arena.length / 2, 0 * ends, ends]))
        self.meshes: list[Mesh] = [*robots, ball, *[read_looks("goal")["Goal"]] * len(ends)]
        if believer is not None:
            self.meshes += belief_meshes(colours, 7 * gap)

    def place(self, snapshot: Snapshot) -> Floats:
        """[meshes, 4, 4] from each part's frame to the field's."""
        if snapshot.torsos is None or snapshot.joints is None:
            poses = np.tile(_OUT_OF_SIGHT, (len(snapshot.poses), len(POSTURES), 1))
            postures = [POSTURES.index(word) if word in POSTURES else 0 for word in snapshot.activities]
            poses[range(len(poses)), postures] = snapshot.poses
            robots, ball = _level(poses.reshape(-1, 3)), _level(np.array([[*snapshot.ball[:2], 0.0]]))
        else:
            links = link_frames(snapshot.torsos, snapshot.joints)
            robots = np.concatenate([links, arm_frames(links)], axis=1)[:, self._links].reshape(-1, 4, 4)
            spin = (0, 0, 0, 1) if snapshot.ball_orientation is None else snapshot.ball_orientation
            ball = _frames(np.array([snapshot.ball]), Rotation.from_quat([spin]))
        believed = [] if self.believer is None else [_level(belief_poses(snapshot, self.believer, _OUT_OF_SIGHT))]
        return np.concatenate([robots, ball, self._goals, *believed])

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
