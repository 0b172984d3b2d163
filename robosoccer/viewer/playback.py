"""Playing a recording in the window, under the user's keys."""

import time
from collections.abc import Iterator

from robosoccer.viewer.outputs import MAX_SPEED, MIN_SPEED
from robosoccer.viewer.recording.takes import Frames, Recording, Take
from robosoccer.viewer.render.camera import CAMERAS, Camera
from robosoccer.viewer.render.parts import Parts
from robosoccer.viewer.render.timeline import BANNER_TIME, Timeline, holds
from robosoccer.viewer.window import Window, steered

SEEK = 2.0  # s
VIEWS = (*CAMERAS, "free")
HELP = "Space pause   , . step   \u2190 \u2192 0-9 seek   \u2191 \u2193 speed   N P episode   C camera   Q quit"

_FRAME_TIME = {False: 1 / 60, True: 1 / 20}  # s, playing and paused


class Playback:
    """Where we are in a recording, and what the keys do to that. `more` yields further episodes when they are due."""

    def __init__(self, recording: Recording, more: Iterator[Take], speed: float = 1.0, view: str = "broadcast") -> None:
        self.recording, self._more = recording, more
        self.speed, self.view = speed, view
        self.take, self.time = 0, float(recording.takes[0].frames.time[0])
        self.paused = self.quit = False
        self.finished = False  # the last episode's outcome has had its time
        self._lingered = 0.0

    @property
    def frames(self) -> Frames:
        return self.recording.takes[self.take].frames

    def advance(self, seconds: float) -> None:
        """Let this much wall time pass."""
        if self.paused:
            return
        hold = next(time for time in holds(self.recording, self.take) if time >= self.time)
        if self.time < hold:
            self._seek(min(self.time + seconds * self.speed, hold))
            return
        self._lingered += seconds * max(self.speed, 1.0)
        if self._lingered < BANNER_TIME:
            return
        if hold < self.frames.time[-1]:
            self._seek(hold + 1e-3)
        else:
            self.finished = not self._go_to(self.take + 1)

    def press(self, key: str) -> None:
        times = self.frames.time
        match key:
            case " ":
                self.paused = not self.paused
            case ".":
                self.paused = True
                self._seek(times[min(self.frames.frame_at(self.time) + 1, len(times) - 1)])
            case ",":
                self.paused = True
                self._seek(times[self.frames.frame_at(self.time - 1e-4)])
            case "left" | "right":
                self._seek(self.time + (SEEK if key == "right" else -SEEK) * max(self.speed, 1.0))
            case "e":
                self._seek(times[-1])
            case "up" | "down":
                speed = self.speed * (2 if key == "up" else 0.5)
                self.speed = speed if MIN_SPEED <= speed <= MAX_SPEED else self.speed
            case "n" | "p":
                self._go_to(self.take + 1 if key == "n" else max(self.take - 1, 0))
            case "c":
                self.view = VIEWS[(VIEWS.index(self.view) + 1) % len(VIEWS)]
            case "q":
                self.quit = True
            case _ if key.isascii() and key.isdigit():
                self._seek(times[0] + int(key) / 10 * (times[-1] - times[0]))

    def status(self) -> str:
        pace = "paused" if self.paused else f"{self.speed:g}\N{MULTIPLICATION SIGN}"
        return f"episode {self.take + 1}   {pace}   {self.view} camera"

    def _seek(self, time: float) -> None:
        self.time = float(min(max(time, self.frames.time[0]), self.frames.time[-1]))
        self._lingered, self.finished = 0.0, False

    def _go_to(self, take: int) -> bool:
        if take == len(self.recording.takes):
            if (fresh := next(self._more, None)) is None:
                return False
            self.recording.takes.append(fresh)
        self.take = take
        self._seek(0.0)
        return True


def play_in_window(window: Window, playback: Playback, close_at_end: bool, beliefs: int | None = None) -> None:
    """Pace `playback` by the wall clock until the user quits or closes the window."""
    timeline = Timeline(playback.recording)
    window.load(Parts(playback.recording.lineup, playback.recording.articulated, beliefs))
    camera: Camera | None = None
    while not (playback.quit or (close_at_end and playback.finished)):
        began, first = time.monotonic(), camera is None
        snapshot, directed, caption = timeline.moment(playback.take, playback.time, playback.view, window.lens)
        camera = camera if camera and playback.view == "free" else directed
        done = window.show(snapshot, camera, caption._replace(footer=(playback.status(), HELP)))
        if done is None:
            return
        time.sleep(max(began + _FRAME_TIME[playback.paused] - time.monotonic(), 0))
        playback.advance(0.0 if first else time.monotonic() - began)  # the first frame takes long to set up
        if moved := steered(camera, done):
            camera, playback.view = moved, "free"
        for key in done.keys:
            playback.press(key)
