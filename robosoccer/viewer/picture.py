"""A picture of one moment of a game, without a display."""

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import Snapshot, Spec
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.render import ground, overlay, raster
from robosoccer.viewer.render.camera import Camera, Lens
from robosoccer.viewer.render.meshes import merged
from robosoccer.viewer.render.overlay import Caption
from robosoccer.viewer.render.parts import SUN, Parts
from robosoccer.viewer.render.timeline import LiveTimeline

MIN_SIDE, MAX_SIDE = 64, 4096  # pixels
_ONTO_GRASS = np.eye(4) - np.outer([*SUN / SUN[2], 0], (0, 0, 1, 0))  # along the sunlight, which makes a shadow


def check_size(width: int, height: int) -> None:
    if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
        raise RobosoccerError(f"width and height must be from {MIN_SIDE} to {MAX_SIDE} pixels, got {width}x{height}")


class Painter:
    """Draws a game's parts through a given camera."""

    def __init__(self, parts: Parts, width: int, height: int) -> None:
        self.parts, self.width, self.height = parts, width, height
        self.lens = Lens(width / height, spread=0.27, tilt=np.radians(27))
        shadows = parts.meshes if parts.articulated else []
        layers = ([parts.ground], shadows, parts.meshes)  # in the order of the raster's kinds
        meshes = [mesh for layer in layers for mesh in layer]
        self._mesh = merged(meshes)
        self._owners = np.repeat(range(len(meshes)), [len(mesh.vertices) for mesh in meshes])
        self._kinds = np.repeat(range(3), [sum(len(mesh.faces) for mesh in layer) for layer in layers])
        self._solid = slice(-sum(len(mesh.vertices) for mesh in parts.meshes), None)
        self._corners, self._colours = np.empty_like(self._mesh.vertices), self._mesh.colours.astype(float)

    def paint(self, snapshot: Snapshot, camera: Camera, caption: Caption) -> NDArray[np.uint8]:
        """[height, width, 3] red, green and blue."""
        parts, mesh, solid, corners = self.parts, self._mesh, self._solid, self._corners
        placed = parts.place(snapshot)
        frames = np.concatenate([np.eye(4)[None], *[_ONTO_GRASS @ placed] * parts.articulated, placed])
        if parts.articulated:
            back = -camera.axes()[2]
            lights = np.array([SUN, back, (SUN + back) / np.linalg.norm(SUN + back)])
            facing = corners[solid]  # free until the corners are projected
            raster.transform(mesh.normals[solid], self._owners[solid], lights @ frames[:, :3] * (1, 1, 1, 0), facing)
            raster.light(mesh.colours[solid], facing, self._colours[solid])
        projection = camera.projection(self.lens.spread, raster.SAMPLES * self.width, raster.SAMPLES * self.height)
        raster.transform(mesh.vertices, self._owners, projection @ frames, corners)
        picture = np.empty((self.height, self.width, 3), np.uint8)
        raster.paint(corners, self._colours, mesh.faces, self._kinds, np.array(ground.SURROUND), picture)
        for card in overlay.cards(parts, snapshot, caption, camera, self.lens.spread, self.width, self.height):
            shown = np.asarray(card.image)[max(-card.top, 0) :, max(-card.left, 0) :]
            under = picture[max(card.top, 0) :, max(card.left, 0) :][: shown.shape[0], : shown.shape[1]]
            under[:] = shown[: under.shape[0], : under.shape[1]]
        return picture


class Renderer:
    """Pictures of a game as it is played: `Renderer(game.spec).render(game.snapshot(0))`."""

    def __init__(self, spec: Spec, width: int = 640, height: int = 360) -> None:
        check_size(width, height)
        self._lineup, self._size = Lineup.of(spec), (width, height)
        self._timeline = LiveTimeline(self._lineup)
        self._painter: Painter | None = None

    def render(self, snapshot: Snapshot, outcome: str = "") -> NDArray[np.uint8]:
        """[height, width, 3] red, green and blue. `outcome` is an Episode's, to show once it is over."""
        if self._painter is None:
            self._painter = Painter(Parts(self._lineup, snapshot.joints is not None), *self._size)
        return self._painter.paint(*self._timeline.moment(snapshot, outcome, self._painter.lens))
