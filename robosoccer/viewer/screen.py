"""The process that owns the PyBullet window. `window.Window` starts it, and the two talk over its standard streams.

It is a process of its own because PyBullet ends the one it runs in when there is no display and when its window is
closed, prints from its own threads, and opens only one window in each.
"""

import os
import pickle
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from robosoccer.core.arrays import Floats
from robosoccer.viewer.meshes import Colour, Mesh

CARD_DEPTH = 0.02  # m from the eye; the near plane is at 0.01
_PARKED = (0.0, 0.0, -1000.0)


class Setup(NamedTuple):
    meshes: list[Mesh]
    sun: Floats  # [3] towards the light
    shadow_reach: float  # m; 0 for no shadows


class Frame(NamedTuple):
    poses: Floats  # [meshes, 7] position and xyzw quaternion
    camera: tuple[float, float, float, tuple[float, ...]]  # PyBullet's distance, yaw, pitch (degrees) and target
    facing: Floats  # [4] the rotation from a card's frame (x right, y up) to the field's
    cards: list[tuple[Floats, tuple[int, int], bytes]]  # each card's centre, size in pixels and RGB bytes


class Input(NamedTuple):
    """What the user did since the last frame."""

    keys: list[str]  # those that went down: a character, or left, right, up, down, home, end
    drag: tuple[float, float, float, float]  # pixels moved with the left button down, then with the right
    zoom: float  # the camera's distance as the wheel left it, over the distance that was asked for
    aspect: float


class _Screen:
    def __init__(self, size: tuple[int, int], background: Colour, folder: Path) -> None:
        from robosoccer.engines.bullet.client import pybullet

        self._bullet, self._rows, self._folder = pybullet, size[1], folder
        shares = zip(("red", "green", "blue"), background, strict=True)
        options = " ".join(f"--background_color_{name}={value / 255}" for name, value in shares)
        pybullet.connect(pybullet.GUI, options=f"--width={size[0]} --height={size[1]} {options}")
        for feature in ("GUI", "KEYBOARD_SHORTCUTS", "MOUSE_PICKING", "TINY_RENDERER", "RENDERING"):
            pybullet.configureDebugVisualizer(getattr(pybullet, f"COV_ENABLE_{feature}"), 0)
        self._cards: dict[tuple[tuple[int, int], int], list[Any]] = {}  # body, texture and content of each
        names = {"left": "LEFT_ARROW", "right": "RIGHT_ARROW", "up": "UP_ARROW", "down": "DOWN_ARROW"}
        names |= {"home": "HOME", "end": "END"}
        self._key_names = {getattr(pybullet, f"B3G_{code}"): name for name, code in names.items()}
        self._distance, self._pointer, self._button = 0.0, np.zeros(2), None

    def load(self, setup: Setup) -> None:
        self._bullet.configureDebugVisualizer(self._bullet.COV_ENABLE_SHADOWS, int(setup.shadow_reach > 0))
        self._bullet.configureDebugVisualizer(
            lightPosition=(30 * setup.sun).tolist(),
            shadowMapWorldSize=int(setup.shadow_reach) + 1,
            shadowMapResolution=4096,
            shadowMapIntensity=0.6,
        )
        # A body has one colour or one texture, so each vertex points at its colour in a strip.
        colours, indices = np.unique(
            np.concatenate([mesh.colours for mesh in setup.meshes]), axis=0, return_inverse=True
        )
        strip = self._texture(Image.fromarray(np.repeat(colours, 8, axis=0).astype(np.uint8)[None]))
        spots = np.column_stack([(indices.ravel() + 0.5) / len(colours), np.full(indices.size, 0.5)])
        own_spots = np.split(spots, np.cumsum([len(mesh.vertices) for mesh in setup.meshes[:-1]]))
        self._bodies = [self._body(mesh, own, strip) for mesh, own in zip(setup.meshes, own_spots, strict=True)]

    def _texture(self, image: Image.Image) -> int:
        with tempfile.NamedTemporaryFile(suffix=".png", dir=self._folder, delete=False) as file:
            image.save(file, "png")  # PyBullet loads textures only from files, and caches them by name
        return self._bullet.loadTexture(file.name)

    def _body(self, mesh: Mesh, spots: Floats, texture: int) -> int:
        shape = self._bullet.createVisualShape(
            self._bullet.GEOM_MESH,
            vertices=mesh.vertices.tolist(),
            indices=mesh.faces.ravel().tolist(),
            normals=mesh.normals.tolist(),
            uvs=spots.tolist(),
            rgbaColor=(1, 1, 1, 1),
            specularColor=(0, 0, 0),
        )
        body = self._bullet.createMultiBody(baseVisualShapeIndex=shape, basePosition=_PARKED)
        self._bullet.changeVisualShape(body, -1, textureUniqueId=texture, specularColor=(0, 0, 0))
        return body

    def _new_card(self, size: tuple[int, int]) -> list[Any]:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
        vertices = np.insert((corners - 0.5) * size * 2 * CARD_DEPTH / self._rows, 2, 0, axis=1)
        normals = np.tile([0.0, 0.7, 0.7], (4, 1))
        quad = Mesh(vertices, normals, np.zeros((4, 3), int), np.array([(0, 1, 2), (0, 2, 3)]))
        texture = self._texture(Image.new("RGB", size))
        return [self._body(quad, corners, texture), texture, b""]

    def show(self, frame: Frame) -> Input:
        bullet = self._bullet
        # This call waits for the last frame to be drawn, so what follows never shows half done.
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_GUI, 0)
        width, height, *_, distance, _ = bullet.getDebugVisualizerCamera()
        zoom, self._distance = distance / self._distance if self._distance else 1.0, frame.camera[0]
        bullet.resetDebugVisualizerCamera(*frame.camera)
        for body, pose in zip(self._bodies, frame.poses.tolist(), strict=True):
            bullet.resetBasePositionAndOrientation(body, pose[:3], pose[3:])
        used = set()
        for centre, size, pixels in frame.cards:
            key = (size, sum(other == size for other, _ in used))
            used.add(key)
            if key not in self._cards:
                self._cards[key] = self._new_card(size)
            body, texture, content = self._cards[key]
            if pixels != content:
                bullet.changeTexture(texture, pixels, *size)
                self._cards[key][2] = pixels
            bullet.resetBasePositionAndOrientation(body, centre.tolist(), frame.facing.tolist())
        for key in self._cards.keys() - used:
            bullet.resetBasePositionAndOrientation(self._cards[key][0], _PARKED, (0, 0, 0, 1))
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_SINGLE_STEP_RENDERING, 1)
        return Input(self._keys(), self._drag(), zoom, width / max(height, 1))

    def _keys(self) -> list[str]:
        events = self._bullet.getKeyboardEvents().items()
        pressed = [code for code, state in events if state & self._bullet.KEY_WAS_TRIGGERED and code > 0]
        return [self._key_names.get(code, chr(code)) for code in pressed]

    def _drag(self) -> tuple[float, float, float, float]:
        moved = {0: np.zeros(2), 2: np.zeros(2)}  # the left and right buttons
        for kind, x, y, button, state in self._bullet.getMouseEvents():
            if kind == 2:  # a button, rather than a move
                self._button = button if state & self._bullet.KEY_IS_DOWN else None
            elif self._button in moved:
                moved[self._button] += (x, y) - self._pointer
            self._pointer = np.array([x, y])
        return moved[0][0], moved[0][1], moved[2][0], moved[2][1]


def serve() -> None:
    """Take a size and a background, a Setup, and then Frames, until the window or standard input is closed."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def reply(message: Input | str | None) -> None:
        pickle.dump(message, replies)
        replies.flush()

    try:
        size, background = pickle.load(sys.stdin.buffer)
        screen = _Screen(size, background, Path(sys.argv[1]))
        reply(None)
        screen.load(pickle.load(sys.stdin.buffer))
        reply(None)
        while True:
            reply(screen.show(pickle.load(sys.stdin.buffer)))
    except EOFError:
        pass
    except Exception as error:
        if "Not connected" not in str(error):
            reply(traceback.format_exc())
    finally:
        os._exit(0)  # PyBullet's own clean-up can wait for ever on a window that is not being drawn
