"""The PyBullet window, and a live one for games that are still being played."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import Snapshot, Spec
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.picture import check_size
from robosoccer.viewer.render import ground, overlay
from robosoccer.viewer.render.camera import STRAIGHT_DOWN, Camera, Lens
from robosoccer.viewer.render.overlay import Caption
from robosoccer.viewer.render.parts import SUN, Parts
from robosoccer.viewer.render.timeline import LiveTimeline
from robosoccer.viewer.window_process import CARD_DEPTH, Frame, Input, Setup

SIZE = (1280, 720)
OPENING_TIME = 30.0  # s that a display gets to answer


class NoDisplayError(RobosoccerError):
    def __init__(self, instead: str) -> None:
        display = os.environ.get("DISPLAY")
        cause = f"display {display!r} does not answer or has no OpenGL 3" if display else "there is no display"
        super().__init__(f"cannot open a window: {cause}; {instead}")


class Window:
    """Shows a game's parts through the cameras it is given, and reports keys and mouse moves."""

    def __init__(self, size: tuple[int, int] = SIZE, instead: str = "write a file with --video FILE.mp4") -> None:
        """Open an empty window, or raise NoDisplayError, which ends with the advice `instead`."""
        check_size(*size)
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise NoDisplayError(instead)
        # PyBullet's lens is fixed at 90 degrees. Robots would seem to lean near the sides of so wide a view.
        self.lens = Lens(size[0] / size[1], spread=1.0, tilt=np.radians(27), fill=0.72)
        self.is_open, self._rows = True, size[1]
        self._parts: Parts | None = None
        folder = tempfile.TemporaryDirectory(prefix="robosoccer-")
        command = [
            sys.executable,
            "-P",
            "-c",
            "from robosoccer.viewer.window_process import serve; serve()",
            folder.name,
        ]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )
        self._end = weakref.finalize(self, _end, self._process, folder)
        patience = threading.Timer(OPENING_TIME, self._process.kill)
        patience.start()
        try:
            self._ask((size, ground.SURROUND))
        except KeyboardInterrupt:
            self.close()
            raise
        finally:
            patience.cancel()
        if not self.is_open:
            raise NoDisplayError(instead)

    def load(self, parts: Parts) -> None:
        """Put the parts in the window. Call this once, before `show`."""
        self._parts, arena = parts, parts.lineup.arena
        reach = np.hypot(arena.length, arena.width) if parts.articulated else 0.0
        self._ask(Setup([parts.ground, *parts.meshes], SUN, reach))

    def show(self, snapshot: Snapshot, camera: Camera, caption: Caption) -> Input | None:
        """Draw one frame. None once the window has been closed."""
        assert self._parts
        frames = np.concatenate([np.eye(4)[None], self._parts.place(snapshot)])
        poses = np.hstack([frames[:, :3, 3], Rotation.from_matrix(frames[:, :3, :3]).as_quat()])
        # The overlay is a set of small textured cards just in front of the eye, later ones a little nearer.
        axes, rows, columns = camera.axes(), self._rows, round(self._rows * self.lens.aspect)
        cards = []
        for order, card in enumerate(overlay.cards(self._parts, snapshot, caption, camera, 1.0, columns, rows)):
            x, y = 2 * card.left + card.image.width - columns, rows - 2 * card.top - card.image.height
            centre = camera.eye() + CARD_DEPTH * (1 - 1e-4 * order) * np.array([x / rows, y / rows, 1]) @ axes
            cards.append((centre, card.image.size, card.image.tobytes()))
        view = (camera.distance, np.degrees(camera.heading) - 90, -np.degrees(camera.tilt), tuple(camera.target))
        done = self._ask(Frame(poses, view, Rotation.from_matrix(axes.T * (1, 1, -1)).as_quat(), cards))
        if done and done.aspect:
            self.lens = self.lens._replace(aspect=done.aspect)
        return done

    def close(self) -> None:
        self.is_open = False
        self._end()

    def _ask(self, message: object) -> Any:
        if not self.is_open:
            return None
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)  # from our own child, never from a file
        except (BrokenPipeError, EOFError):
            self.close()
            return None
        if isinstance(answer, str):
            self.close()
            raise RuntimeError(f"the window failed:\n{answer}")
        return answer


def _end(process: "subprocess.Popen[bytes]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    with contextlib.suppress(BrokenPipeError), process:
        process.kill()
    folder.cleanup()


def steered(camera: Camera, done: Input) -> Camera | None:
    """Where the mouse has taken `camera`, or None if it was not used."""
    if not any(done.drag) and abs(done.zoom - 1) < 1e-3:
        return None
    turn, lift, across, along = np.array(done.drag) / 300
    right = camera.axes()[0]
    target = camera.target + 0.8 * camera.distance * (along * np.array([-right[1], right[0], 0]) - across * right)
    tilt = np.clip(camera.tilt + lift, 0.05, STRAIGHT_DOWN)
    return Camera(target, float(np.clip(camera.distance * done.zoom, 0.3, 100)), camera.heading - turn, tilt)


class LiveWindow:
    """Shows snapshots as they come, at real time: `game.on_frame = lambda: window.show(game.snapshot(0))`.

    The mouse frees the camera and C gives it back. Once the user closes the window, `show` does nothing.
    """

    def __init__(self, spec: Spec, size: tuple[int, int] = SIZE) -> None:
        self._lineup, self._window = Lineup.of(spec), Window(size, instead="render to an RGB array instead")
        self._timeline, self._loaded = LiveTimeline(self._lineup), False
        self._free: Camera | None = None
        self._game_time, self._due, self._drawn = np.inf, 0.0, 0.0

    @property
    def is_open(self) -> bool:
        return self._window.is_open

    def show(self, snapshot: Snapshot, outcome: str = "") -> None:
        """Wait until the snapshot is due, and draw it. A slow screen skips frames rather than slowing the game."""
        if not self.is_open:
            return
        if not self._loaded:
            self._window.load(Parts(self._lineup, snapshot.joints is not None))
            self._loaded = True
        now, passed = time.monotonic(), snapshot.time - self._game_time
        self._due = max(self._due + passed, now - 0.5) if passed >= 0 else now
        snapshot, camera, caption = self._timeline.moment(snapshot, outcome, self._window.lens)
        self._game_time = snapshot.time
        if now > self._due + 0.05 and now < self._drawn + 0.1 and not outcome:
            return
        time.sleep(max(self._due - now, 0))
        if done := self._window.show(snapshot, self._free or camera, caption):
            self._free = None if "c" in done.keys else steered(self._free or camera, done) or self._free
            if "q" in done.keys:
                self.close()
        self._drawn = time.monotonic()

    def close(self) -> None:
        self._window.close()
