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
from robosoccer.viewer.render.meshes import Colour, Mesh

CARD_DEPTH = 0.02  # m from the eye; the near plane is at 0.01
_PARKED = (0.0, 0.0, -1000.0)
_MOVE, _LEFT, _RIGHT = 1, 0, 2  # PyBullet's numbers for a kind of mouse event, and for two buttons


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

    keys: list[str]  # those that went down: a character, or left, right, up or down
    drag: tuple[float, float, float, float]  # pixels moved with the left button down, then with the right
    zoom: float  # the camera's distance as the wheel left it, over the distance that was asked for
    aspect: float


class _BulletWindow:
    def __init__(self, size: tuple[int, int], background: Colour, folder: Path) -> None:
        from robosoccer.engines.bullet.client import pybullet

        self._bullet, self._rows, self._folder = pybullet, size[1], folder
        shares = zip(("red", "green", "blue"), background, strict=True)
        options = " ".join(f"--background_color_{name}={value / 255}" for name, value in shares)
        pybullet.connect(pybullet.GUI, options=f"--width={size[0]} --height={size[1]} {options}")
        for feature in ("GUI", "KEYBOARD_SHORTCUTS", "MOUSE_PICKING", "TINY_RENDERER"):
            pybullet.configureDebugVisualizer(getattr(pybullet, f"COV_ENABLE_{feature}"), 0)
        # From now on a frame is drawn only when asked for, so that camera, robots and overlay move as one.
        pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_SINGLE_STEP_RENDERING, 1)
        self._cards: dict[tuple[tuple[int, int], int], list[Any]] = {}  # body, texture and content of each
        self._poses: dict[int, list[float]] = {}
        arrows = ("left", "right", "up", "down")
        self._key_names = {getattr(pybullet, f"B3G_{name.upper()}_ARROW"): name for name in arrows}
        self._held: set[int] = set()
        self._pointer: tuple[float, float] | None = None
        self._button: int | None = None

    def load(self, setup: Setup) -> None:
        self._bullet.configureDebugVisualizer(self._bullet.COV_ENABLE_SHADOWS, int(setup.shadow_reach > 0))
        self._bullet.configureDebugVisualizer(
            lightPosition=(30 * setup.sun).tolist(),
            shadowMapWorldSize=int(setup.shadow_reach) + 1,
            shadowMapResolution=2048,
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
        self._bullet.changeVisualShape(body, -1, textureUniqueId=texture)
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
        bullet.resetDebugVisualizerCamera(*frame.camera)
        for body, pose in zip(self._bodies, frame.poses.tolist(), strict=True):
            self._move(body, pose)
        used: set[tuple[tuple[int, int], int]] = set()
        for centre, size, pixels in frame.cards:
            key = (size, sum(other == size for other, _ in used))
            used.add(key)
            if key not in self._cards:
                self._cards[key] = self._new_card(size)
            body, texture, content = self._cards[key]
            if pixels != content:
                bullet.changeTexture(texture, pixels, *size)
                self._cards[key][2] = pixels
            self._move(body, [*centre, *frame.facing])
        for key in self._cards.keys() - used:
            self._move(self._cards[key][0], [*_PARKED, 0, 0, 0, 1])
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_SINGLE_STEP_RENDERING, 1)
        width, height, *_, distance, _ = bullet.getDebugVisualizerCamera()
        return Input(self._keys(), self._drag(), distance / frame.camera[0], width / max(height, 1))

    def _move(self, body: int, pose: list[float]) -> None:
        if self._poses.get(body) != pose:  # each call is a round trip to another thread
            self._bullet.resetBasePositionAndOrientation(body, pose[:3], pose[3:])
            self._poses[body] = pose

    def _keys(self) -> list[str]:
        # A tap that falls within one frame is reported only as a release, so any key not held before counts.
        events = self._bullet.getKeyboardEvents()
        pressed = [code for code in events if code > 0 and code not in self._held]
        self._held = {code for code, state in events.items() if state & self._bullet.KEY_IS_DOWN}
        return [self._key_names.get(code, chr(code).lower()) for code in pressed]

    def _drag(self) -> tuple[float, float, float, float]:
        # PyBullet merges a frame's moves into one event, and a button's press and release into another.
        start, dragging = self._pointer, self._button
        for kind, x, y, button, state in self._bullet.getMouseEvents():
            if kind == _MOVE:
                self._pointer = (x, y)
                continue
            if state & self._bullet.KEY_WAS_TRIGGERED:
                start, dragging = (x, y), button
            self._button = button if state & self._bullet.KEY_IS_DOWN else None
        x, y = np.subtract(self._pointer, start) if self._pointer and start else (0, 0)
        return (x, y, 0, 0) if dragging == _LEFT else (0, 0, x, y) if dragging == _RIGHT else (0, 0, 0, 0)


def serve() -> None:
    """Take a size and a background, a Setup, and then Frames, until the window or standard input is closed."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def reply(message: Input | str | None) -> None:
        pickle.dump(message, replies)
        replies.flush()

    try:
        size, background = pickle.load(sys.stdin.buffer)
        window = _BulletWindow(size, background, Path(sys.argv[1]))
        reply(None)
        window.load(pickle.load(sys.stdin.buffer))
        reply(None)
        while True:
            reply(window.show(pickle.load(sys.stdin.buffer)))
    except EOFError:
        pass
    except Exception as error:
        if "Not connected" not in str(error):
            reply(traceback.format_exc())
    finally:
        os._exit(0)  # PyBullet's own clean-up can wait for ever on a window that is not being drawn
