"""One moment of a recording, as a scene that play can begin from."""

from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_own
from robosoccer.core.records import VERSIONS
from robosoccer.games.game import Arena
from robosoccer.games.scenes import BALL_GAP, ROBOT_GAP
from robosoccer.games.staging import POST_GAP, ball_lines, posts
from robosoccer.viewer.recording.takes import Recording, placed

_SPARE = 0.005  # m, more than rounding to millimetres takes away


def save_scene(recording: Recording, time: float, path: Path) -> None:
    """Of the recording's first episode, `time` seconds in."""
    frames, lineup = recording.takes[0].frames, recording.lineup
    if not frames.time[0] <= time <= frames.time[-1] + 1e-6:
        raise RobosoccerError(f"there is no moment at {time:g} s; the episode lasts {frames.time[-1]:g} s")
    frame = frames.frame_at(time)
    # The velocity is that of the step into this frame, or out of the first one. A ball that was just placed is still.
    step, moved = max(frame - 1, 0), [*placed(frames.ball, lineup.stride), True]
    velocity = np.zeros(2)
    if not moved[step]:
        velocity = np.diff(frames.ball[step : step + 2, :2], axis=0)[0] / (frames.time[step + 1] - frames.time[step])
    poses = frames.poses[frame].astype(float)
    ball, places = _lawful(frames.ball[frame, :2], poses[:, :2] @ (1, 1j), lineup.arena)
    robots = [
        _rounded(x=place.real, y=place.imag, heading=np.degrees(heading))
        for place, heading in zip(places, poses[:, 2], strict=True)
    ]
    table = {
        "version": VERSIONS["scene"],
        "last_touch": int(frames.last_touch[frame]),
        "home": robots[: lineup.home_robots],
        "away": robots[lineup.home_robots :],
        "ball": _rounded(x=ball.real, y=ball.imag, vx=velocity[0], vy=velocity[1]),
        "game": {key: recording.game[key] for key in ("pitch_length", "pitch_width", "size") if key in recording.game},
    }
    write_own(path, tomli_w.dumps(table))


def _rounded(**numbers: Any) -> dict[str, float]:
    return {name: round(float(number), 3) for name, number in numbers.items()}


def _lawful(ball: Floats, places: Any, arena: Arena) -> tuple[complex, Any]:
    """The ball on the pitch, and the robots' `places` [R] pushed apart. Play brings them closer than a start may."""
    (near, far), side = ball_lines(arena), arena.width / 2 - _SPARE
    spot = complex(np.clip(ball[0], near + _SPARE, far - _SPARE), np.clip(ball[1], -side, side))
    fixed = [(spot, BALL_GAP), *((post, POST_GAP) for post in posts(arena.goal_lines))]
    for _ in range(50):
        for one, other in permutations(range(len(places)), 2):
            places[one] += _push(places[one] - places[other], ROBOT_GAP) / 2
        for robot in range(len(places)):
            places[robot] += sum(_push(places[robot] - thing, gap) for thing, gap in fixed)
    return spot, places


def _push(apart: complex, gap: float) -> complex:
    return complex(np.exp(1j * np.angle(apart)) * max(gap + _SPARE - abs(apart), 0.0))
