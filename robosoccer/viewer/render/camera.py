"""Cameras: the broadcast camera that follows play, and the view from above."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from robosoccer.core import field
from robosoccer.core.arrays import Bools, Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.recording.takes import placed
from robosoccer.viewer.render import ground

CAMERAS = ("broadcast", "still", "top")
# m; what is further from the ball may leave the picture, so that the rest stays large. A match has play all round it.
REACH, MATCH_REACH = 3.2, 2.0
SMOOTHING = 0.7  # s
CUT = 1.0  # m; when the referee moves the ball further than this, the camera cuts to it
STRAIGHT_DOWN = np.pi / 2 - 1e-3  # as nearly as leaves the camera a heading
_FASTEST_BALL = 2.0  # m/s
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
        x, y, level, fall = np.cos(self.heading), np.sin(self.heading), np.cos(self.tilt), np.sin(self.tilt)
        return np.array([(y, -x, 0.0), (x * fall, y * fall, level), (x * level, y * level, -fall)])

    def eye(self) -> Floats:
        return self.target - self.distance * self.axes()[2]

    def projection(self, spread: float, width: float, height: float) -> Floats:
        """[3, 4] the affine map from the field to (column * depth, row * depth, depth) in a picture of this size."""
        focal, axes = height / 2 / spread, self.axes()
        to_pixels = np.array([(focal, 0, width / 2), (0, -focal, height / 2), (0, 0, 1)]) @ axes
        return np.column_stack([to_pixels, to_pixels @ (self.distance * axes[2] - self.target)])

    def project(self, points: Floats, spread: float, width: float, height: float) -> Floats:
        """[n, 3] `points` [n, 3] through the `projection`."""
        projection = self.projection(spread, width, height)
        return points @ projection[:, :3].T + projection[:, 3]


def overhead(lineup: Lineup, lens: Lens) -> Camera:
    """The whole arena from above, with +x to the right."""
    arena, edge = lineup.arena, ground.border(lineup.arena)
    half_height = max(arena.width / 2 + 1.15 * edge, (arena.length / 2 + edge) / lens.aspect)
    return Camera(np.zeros(3), half_height / lens.spread, np.pi / 2, STRAIGHT_DOWN)


class BroadcastCamera:
    """A camera that keeps its direction, and slides and dollies to hold the ball and the robots near it.

    A shot is four numbers, the target and the distance, so that shots can be averaged.
    """

    def __init__(self, lineup: Lineup, lens: Lens, articulated: bool = True) -> None:
        self._arena, self._lens = lineup.arena, lens
        self._reach = (MATCH_REACH if lineup.arena.both_goals else REACH) * ground.scale(lineup.arena)
        # One goal is seen from behind the attackers, where a pass crosses the picture. Other games are seen from the
        # touchline, and from higher up, since robots crowd the ball.
        from_behind = articulated and len(lineup.arena.goal_lines) == 1
        self._heading, self._tilt = (0.0, lens.tilt) if from_behind else (np.pi / 2, lens.tilt + 0.1)
        if not articulated:
            self._tilt = STRAIGHT_DOWN

    def shots(self, poses: Floats, balls: Floats) -> Floats:
        """[T, 4] the closest view of each moment, from poses [T, R, 3] and balls [T, 3]."""
        return self._fitted(self._subjects(poses, balls))

    def still(self, poses: Floats, balls: Floats) -> Floats:
        """[1, 4] one shot that holds every moment."""
        return self._fitted(self._subjects(poses, balls).reshape(1, -1, 3))

    def _subjects(self, poses: Floats, balls: Floats) -> Floats:
        """[T, n, 3] what should be in the picture: the ball, the robots from foot to head, and the goals."""
        points = [balls[:, None], *(np.insert(poses[..., :2], 2, z, axis=2) for z in (0.0, _ROBOT_HEIGHT))]
        posts = [(x, y, field.GOAL_HEIGHT) for x in self._arena.goal_lines for y in (-field.POST_Y, field.POST_Y)]
        points.append(np.tile(np.reshape(posts, (-1, 3)), (len(balls), 1, 1)))
        offsets = np.concatenate(points, axis=1) - balls[:, None]
        distances = np.linalg.norm(offsets[..., :2], axis=2, keepdims=True)
        offsets[..., :2] *= self._reach / np.maximum(distances, self._reach)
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
        stretches = np.split(self.shots(poses, balls), 1 + np.flatnonzero(self.cuts(balls)))
        return np.concatenate([gaussian_filter1d(shots, width, axis=0, mode="nearest") for shots in stretches])

    def cuts(self, balls: Floats) -> Bools:
        """[T - 1] whether the camera cuts after each frame, instead of swinging across the pitch to a restart."""
        return placed(balls, CUT * ground.scale(self._arena))

    def camera(self, shot: Floats) -> Camera:
        return Camera(shot[:3], float(shot[3]), self._heading, self._tilt)


class LiveCamera:
    """The camera for a game that is still being played, which can only trail what it has seen."""

    def __init__(self, lineup: Lineup) -> None:
        self._lineup = lineup
        self._ball: Floats = np.zeros(3)
        self._time, self._shot = np.inf, np.zeros(4)

    def follow(self, snapshot: Snapshot, lens: Lens) -> Camera:
        if snapshot.joints is None:
            return overhead(self._lineup, lens)
        broadcast = BroadcastCamera(self._lineup, lens)
        shot = broadcast.shots(snapshot.poses[None], snapshot.ball[None])[0]
        passed = snapshot.time - self._time
        restarted = np.linalg.norm(snapshot.ball - self._ball) > CUT + _FASTEST_BALL * passed
        if passed >= 0 and snapshot.time > 0 and not restarted:  # otherwise cut, to a new episode or a kick-off
            shot += (self._shot - shot) * np.exp(-2 * passed / SMOOTHING)
        self._time, self._ball, self._shot = snapshot.time, snapshot.ball.copy(), shot
        return broadcast.camera(shot)
