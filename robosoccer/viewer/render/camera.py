"""Cameras: the broadcast camera that follows play, and the view from above."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from robosoccer.core import field
from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer.lineup import Stage
from robosoccer.viewer.render import ground

CAMERAS = ("broadcast", "still", "top")
REACH = 3.2  # m; robots further from the ball may leave the picture, so that the others stay large
SMOOTHING = 0.7  # s
_ROBOT_HEIGHT = 0.75  # m, with its label


class Lens(NamedTuple):
    aspect: float  # the picture's width over its height
    spread: float  # the tangent of half the vertical field of view
    tilt: float  # rad; how far the broadcast camera looks down through this lens
    fill: float = 0.9  # the share of the picture's width that it fills with play


class Camera(NamedTuple):
    target: Floats  # [3] m
    distance: float  # m, from the target
    heading: float  # rad, of the line of sight
    tilt: float  # rad below the horizon

    def axes(self) -> Floats:
        """[3, 3] rows: the picture's right, its up, and the line of sight."""
        right = np.array([np.sin(self.heading), -np.cos(self.heading), 0.0])
        level = np.cos(self.tilt)
        ahead = np.array([np.cos(self.heading) * level, np.sin(self.heading) * level, -np.sin(self.tilt)])
        return np.array([right, np.cross(right, ahead), ahead])

    def eye(self) -> Floats:
        return self.target - self.distance * self.axes()[2]

    def project(self, points: Floats, spread: float, width: float, height: float) -> Floats:
        """[n, 3] (column * depth, row * depth, depth) of `points` [n, 3] in a picture of this size."""
        focal = height / 2 / spread
        to_pixels = np.array([(focal, 0, width / 2), (0, -focal, height / 2), (0, 0, 1)]) @ self.axes()
        return (points - self.eye()) @ to_pixels.T


def overhead(stage: Stage, lens: Lens) -> Camera:
    """The whole arena from above, with +x to the right."""
    arena, edge = stage.arena, ground.border(stage.arena)
    half_height = max(arena.width / 2 + 1.15 * edge, (arena.length / 2 + edge) / lens.aspect)
    return Camera(np.zeros(3), half_height / lens.spread, np.pi / 2, np.pi / 2 - 1e-3)


class Broadcast:
    """A camera that keeps its direction, and slides and dollies to hold the ball and the robots near it.

    A shot is four numbers, the target and the distance, so that shots can be averaged.
    """

    def __init__(self, stage: Stage, lens: Lens) -> None:
        self._stage, self._lens = stage, lens
        # From behind the attackers a pass crosses the picture. Keepaway crowds the ball, so it is seen from higher up.
        self._heading, self._tilt = (0.0, lens.tilt) if stage.arena.kind == "pitch" else (np.pi / 2, lens.tilt + 0.1)

    def shots(self, poses: Floats, balls: Floats) -> Floats:
        """[T, 4] the closest view of each moment, from poses [T, R, 3] and balls [T, 3]."""
        return self._fitted(self._subjects(poses, balls))

    def still(self, poses: Floats, balls: Floats) -> Floats:
        """[1, 4] one shot that holds every moment."""
        return self._fitted(self._subjects(poses, balls).reshape(1, -1, 3))

    def _subjects(self, poses: Floats, balls: Floats) -> Floats:
        """[T, n, 3] what should be in the picture: the ball, the robots from foot to head, and the attacked goal."""
        points = [balls[:, None], *(np.insert(poses[..., :2], 2, z, axis=2) for z in (0.0, _ROBOT_HEIGHT))]
        if self._stage.arena.kind == "pitch":
            posts = [(self._stage.arena.length / 2, side * field.POST_Y, field.GOAL_HEIGHT) for side in (-1, 1)]
            points.append(np.tile(posts, (len(balls), 1, 1)))
        offsets = np.concatenate(points, axis=1) - balls[:, None]
        offsets[..., :2] *= REACH / np.maximum(np.linalg.norm(offsets[..., :2], axis=2, keepdims=True), REACH)
        return balls[:, None] + offsets

    def _fitted(self, points: Floats) -> Floats:
        axes = self.camera(np.zeros(4)).axes()
        right, up, depth = np.moveaxis(points @ axes.T, 2, 0)

        def fit(across: Floats, spread: float, margin: float) -> tuple[Floats, Floats]:
            """The eye's place across the view and along it, from which the outermost points just show."""
            high, low = (across - spread * depth).max(axis=1), (-across - spread * depth).max(axis=1)
            return (high - low) / 2, -(high + low + 2 * margin) / (2 * spread)

        # The rest of the picture is for the overlay, and for the lag that smoothing adds.
        x, back_x = fit(right, self._lens.fill * self._lens.spread * self._lens.aspect, 0.25)
        y, back_y = fit(up, 0.82 * self._lens.spread, 0.05)
        eyes = np.column_stack([x, y, np.minimum(back_x, back_y)]) @ axes
        distances = eyes[:, 2] / -axes[2, 2]
        return np.column_stack([eyes + distances[:, None] * axes[2], distances])

    def track(self, times: Floats, poses: Floats, balls: Floats) -> Floats:
        """[T, 4] smooth shots for a whole episode. Knowing what comes, the camera starts to move before the ball."""
        interval = (times[-1] - times[0]) / (len(times) - 1) if len(times) > 1 else 1.0
        width = min(SMOOTHING / interval, len(times))
        return gaussian_filter1d(self.shots(poses, balls), width, axis=0, mode="nearest")

    def camera(self, shot: Floats) -> Camera:
        return Camera(shot[:3], float(shot[3]), self._heading, self._tilt)


class Follower:
    """The camera for a game that is still being played, which can only trail what it has seen."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._time, self._shot = np.inf, np.zeros(4)

    def follow(self, snapshot: Snapshot, lens: Lens) -> Camera:
        if snapshot.joints is None:
            return overhead(self._stage, lens)
        broadcast = Broadcast(self._stage, lens)
        shot = broadcast.shots(snapshot.poses[None], snapshot.ball[None])[0]
        if snapshot.time >= self._time and snapshot.time > 0:  # otherwise a new episode has begun: cut to it
            shot += (self._shot - shot) * np.exp(2 * (self._time - snapshot.time) / SMOOTHING)
        self._time, self._shot = snapshot.time, shot
        return broadcast.camera(shot)
