import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

from robosoccer.games.game import Arena, Snapshot, Spec
from robosoccer.games.play import Episode
from robosoccer.viewer.lineup import Stage
from robosoccer.viewer.recording.takes import Frames, Recording, Take

STANDING = np.tile([0, 0, -0.35, 0.72, -0.37, 0], 2)
POSES = np.array([(1.9, 1.3, -1.3), (2.3, -1.2, 0.5), (3.0, 0.7, 3.0), (4.3, 0.5, np.pi)])


def staged_snapshot(time, articulated):
    """Attacker 1 passes at 1 s, attacker 2 stops the ball at 2 s and shoots at 3 s, and it is in the goal at 4 s."""
    ball = [np.interp(time, (1, 2, 3, 4), path) for path in ((2.0, 2.4, 2.4, 4.6), (1.1, -1.0, -1.0, -0.4))]
    poses = POSES + time * np.array([(0, 0, 0), (0, 0, 0), (-0.1, -0.1, 0), (0, -0.1, 0)])
    kicks = np.array([time > 1, time > 3, 0, 0], int)
    last_touch = 1 if time >= 2 else 0 if time > 1 else -1
    snapshot = Snapshot(time, poses, np.array([*ball, 0.05]), last_touch, kicks, ("kick", "walk", "chase", "keep goal"))
    if not articulated:
        return snapshot
    torsos = np.array([(x, y, 0.32, 0, 0, np.sin(turn / 2), np.cos(turn / 2)) for x, y, turn in poses])
    return snapshot._replace(torsos=torsos, joints=np.tile(STANDING, (4, 1)), ball_orientation=np.array([0, 0, 0, 1.0]))


@pytest.fixture
def spec():
    return Spec(2, 4, 18, 5, False, False, False, "goal rate", (), Arena("pitch", 9.0, 6.0))


@pytest.fixture
def staged(spec):
    """Makes a recording of a staged free kick, played once for each outcome, from seed 7."""

    def make(articulated=True, outcomes=("goal",)):
        frames = Frames.of([staged_snapshot(frame / 10, articulated) for frame in range(41)])
        takes = [Take(Episode(seed, outcome, 4.0, 1, 0), frames) for seed, outcome in enumerate(outcomes, 7)]
        return Recording({"name": "free-kick"}, "bullet" if articulated else "planar", "staged", Stage.of(spec), takes)

    return make


@pytest.fixture
def coloured():
    """Finds the pixels of a picture that have a colour's hue, however they are lit."""

    def find(picture, colour):
        pixels = np.asarray(picture, float)
        brightness = np.linalg.norm(pixels, axis=-1)
        return (brightness > 90) & (pixels @ colour > 0.995 * brightness * np.linalg.norm(colour))

    return find


@pytest.fixture
def start_display(monkeypatch):
    """Starts Xvfb on a free display and points DISPLAY at it."""
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    servers = []

    def start(*options):
        reader, writer = os.pipe()
        command = ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset", "-screen", "0", "480x270x24"]
        servers.append(subprocess.Popen([*command, *options], pass_fds=[writer], stderr=subprocess.DEVNULL))
        os.close(writer)
        with os.fdopen(reader) as number:
            monkeypatch.setenv("DISPLAY", f":{int(number.readline())}")
        return servers[-1]

    yield start
    for server in servers:
        server.send_signal(signal.SIGCONT)
        server.terminate()
        server.wait()
