"""Cameras: the broadcast camera that follows play, and the view from above."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from robosoccer.core import field
from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer import ground
from robosoccer.viewer.stage import Stage

CAMERAS = ("broadcast", "top")
REACH = 2.6  # m; robots further from the ball may leave the picture, so that the others stay large
SMOOTHING = 0.7  # s
_ROBOT_HEIGHT = 0.6


class Lens(NamedTuple):
    aspect: float  # the picture's width over its height
    spread: float  # the tangent of half the vertical field of view
    tilt: float  # rad; how far the broadcast camera looks down through this lens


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
        self._heading = np.radians(32 if stage.arena.kind == "pitch" else 78)

    def shots(self, poses: Floats, balls: Floats) -> Floats:
        """[T, 4] the closest view of each moment, from poses [T, R, 3] and balls [T, 3]."""
        ball, others = balls[:, None, :2], poses[..., :2]
        if self._stage.arena.kind == "pitch":
            posts = [(self._stage.arena.length / 2, side * field.POST_Y) for side in (-1, 1)]
            others = np.concatenate([others, np.tile(posts, (len(balls), 1, 1))], axis=1)
        offsets = others - ball
        offsets = offsets * REACH / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), REACH)
        spots = np.concatenate([ball, ball + offsets], axis=1)
        points = [np.insert(spots, 2, height, axis=2) for height in (0.0, _ROBOT_HEIGHT)]
        axes = self.camera(np.zeros(4)).axes()
        right, up, depth = np.moveaxis(np.concatenate(points, axis=1) @ axes.T, 2, 0)

        def fit(across: Floats, spread: float, margin: float) -> tuple[Floats, Floats]:
            """The eye's place across the view and along it, from which the outermost points just show."""
            high, low = (across - spread * depth).max(axis=1), (-across - spread * depth).max(axis=1)
            return (high - low) / 2, -(high + low + 2 * margin) / (2 * spread)

        # The rest of the picture is for the overlay, and for the lag that smoothing adds.
        x, back_x = fit(right, 0.9 * self._lens.spread * self._lens.aspect, 0.25)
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
        return Camera(shot[:3], float(shot[3]), self._heading, self._lens.tilt)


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
