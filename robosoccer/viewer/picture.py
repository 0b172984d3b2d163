"""A picture of one moment of a game, without a display."""

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import Snapshot, Spec
from robosoccer.viewer.lineup import Stage
from robosoccer.viewer.render import ground, overlay, raster
from robosoccer.viewer.render.camera import Camera, Follower, Lens
from robosoccer.viewer.render.meshes import merged
from robosoccer.viewer.render.overlay import Caption
from robosoccer.viewer.render.parts import SUN, Scene

MIN_SIDE, MAX_SIDE = 64, 4096  # pixels


def check_size(width: int, height: int) -> None:
    if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
        raise RobosoccerError(f"width and height must be from {MIN_SIDE} to {MAX_SIDE} pixels, got {width}x{height}")


class Painter:
    """Draws a scene through a given camera."""

    def __init__(self, scene: Scene, width: int, height: int) -> None:
        self.scene, self.width, self.height = scene, width, height
        self.lens = Lens(width / height, spread=0.27, tilt=np.radians(27))
        self._solids = solids = merged(scene.parts)
        shadows = [solids] if scene.articulated else []
        self._faces = merged([scene.ground, *shadows, solids]).faces
        counts = [len(scene.ground.faces), len(solids.faces) * len(shadows), len(solids.faces)]
        self._kinds = np.repeat([raster.GROUND, raster.SHADOW, raster.SOLID], counts)

    def paint(self, snapshot: Snapshot, camera: Camera, caption: Caption) -> NDArray[np.uint8]:
        """[height, width, 3] red, green and blue."""
        scene, placed = self.scene, list(zip(self.scene.parts, self.scene.place(snapshot), strict=True))
        vertices = np.concatenate([part.vertices @ frame[:3, :3].T + frame[:3, 3] for part, frame in placed])
        if scene.articulated:
            normals = np.concatenate([part.normals @ frame[:3, :3].T for part, frame in placed])
            lit = self._lit(normals, camera)
            points = [scene.ground.vertices, vertices - vertices[:, 2:] * (SUN / SUN[2]), vertices]
            colours = [scene.ground.colours, lit, lit]
        else:
            points, colours = [scene.ground.vertices, vertices], [scene.ground.colours, self._solids.colours]
        corners = camera.project(np.concatenate(points), self.lens.spread, self.width, self.height)
        corners[:, :2] *= raster.SAMPLES
        picture = np.empty((self.height, self.width, 3), np.uint8)
        tints = np.concatenate(colours, dtype=float)
        raster.paint(corners, tints, self._faces, self._kinds, np.array(ground.SURROUND), picture)
        for card in overlay.cards(scene, snapshot, caption, camera, self.lens.spread, self.width, self.height):
            shown = np.asarray(card.image)[max(-card.top, 0) :, max(-card.left, 0) :]
            under = picture[max(card.top, 0) :, max(card.left, 0) :][: shown.shape[0], : shown.shape[1]]
            under[:] = shown[: under.shape[0], : under.shape[1]]
        return picture

    def _lit(self, normals: Floats, camera: Camera) -> Floats:
        """[V, 3] the solids' colours under the sky, the sun and a lamp on the camera, with a plastic gleam."""
        back = -camera.axes()[2]
        sun, lamp, gleam = np.maximum(np.array([SUN, back, (SUN + back) / np.linalg.norm(SUN + back)]) @ normals.T, 0)
        light = 0.46 + 0.10 * normals[:, 2] + 0.34 * sun + 0.24 * lamp
        return np.minimum(self._solids.colours * light[:, None] + 45 * gleam[:, None] ** 16, 255)


class Renderer:
    """Pictures of a game as it is played: `Renderer(game.spec).render(game.snapshot(0))`."""

    def __init__(self, spec: Spec, width: int = 640, height: int = 360) -> None:
        check_size(width, height)
        self._stage, self._size = Stage.of(spec), (width, height)
        self._painter: Painter | None = None

    def render(self, snapshot: Snapshot, outcome: str = "") -> NDArray[np.uint8]:
        """[height, width, 3] red, green and blue. `outcome` is an Episode's, to show once it is over."""
        if self._painter is None:
            self._painter = Painter(Scene(self._stage, snapshot.joints is not None), *self._size)
            self._follower = Follower(self._stage)
        camera = self._follower.follow(snapshot, self._painter.lens)
        return self._painter.paint(snapshot, camera, Caption(outcome=outcome))
