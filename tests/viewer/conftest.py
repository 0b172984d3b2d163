import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

from robosoccer.games.game import Arena, Snapshot, Spec
from robosoccer.games.metrics import GOAL_SHARE
from robosoccer.games.play import Episode
from robosoccer.viewer.lineup import Lineup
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
    return with_bodies(snapshot) if articulated else snapshot


def with_bodies(snapshot):
    torsos = np.array([(x, y, 0.32, 0, 0, np.sin(turn / 2), np.cos(turn / 2)) for x, y, turn in snapshot.poses])
    joints = np.tile(STANDING, (len(torsos), 1))
    return snapshot._replace(torsos=torsos, joints=joints, ball_orientation=np.array([0, 0, 0, 1.0]))


def match_snapshot(time, players):
    """Home 1 passes at 1 s, and home 2 shoots at 2 s and scores at 3 s. After the kick-off away 1 dribbles at 4 s,
    shoots at 6 s and scores at 7 s."""
    path = {1: (0, 0), 2: (1.5, 0.8), 3: (3.1, 0.2), 3.1: (0, 0), 4: (0, 0), 6: (-1.2, 0), 7: (-3.1, -0.3), 7.1: (0, 0)}
    ball = [np.interp(time, list(path), column) for column in zip(*path.values(), strict=True)]
    home = np.array([(-0.3, 0, 0), (1.3, 0.9, 0), (-2.6, 0, 0), (-1.5, -1.2, 0), (-1.2, 1.4, 0)][:players])
    poses, kicks = np.vstack([home, (0, 0, np.pi) - home]), np.zeros(2 * players, int)
    kicks[[0, 1, players]] = time > 1, time > 2, (time > 4) + (time > 6)
    touch = 0 if 1 < time < 2 else 1 if 2 <= time <= 3 else players if 4 < time <= 7 else -1
    counts = np.array([time >= 3, time >= 7, time > 2, min(time, 3)], float)
    return Snapshot(time, poses, np.array([*ball, 0.05]), touch, kicks, ("go for it",) * len(poses), counts=counts)


@pytest.fixture
def match():
    """Makes a recording of a staged match, which ends 1-1."""

    def make(articulated=True, players=2):
        snapshots = [match_snapshot(frame / 10, players) for frame in range(81)]
        frames = Frames.of([with_bodies(snapshot) if articulated else snapshot for snapshot in snapshots])
        names = ("goals_for", "goals_against", "shots", "possession_s")
        lineup = Lineup(Arena("pitch", 6.0, 4.0, both_goals=True), players, 2 * players, GOAL_SHARE, names)
        episode = Episode(3, "timeout", 8.0, 1, 0, dict(zip(names, frames.counts[-1].tolist(), strict=True)))
        return Recording({}, "bullet", "runs/blues/policy.safetensors", lineup, [Take(episode, frames)], "soccer/reds")

    return make


@pytest.fixture
def spec():
    return Spec(2, 4, 18, 5, False, False, False, "goal rate", (), Arena("pitch", 9.0, 6.0))


@pytest.fixture
def staged(spec):
    """Makes a recording of a staged free kick, played once for each outcome, from seed 7."""

    def make(articulated=True, outcomes=("goal",)):
        frames = Frames.of([staged_snapshot(frame / 10, articulated) for frame in range(41)])
        takes = [Take(Episode(seed, outcome, 4.0, 1, 0), frames) for seed, outcome in enumerate(outcomes, 7)]
        return Recording({"name": "free-kick"}, "bullet" if articulated else "planar", "staged", Lineup.of(spec), takes)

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
