"""A whole match in one panel. Its paths would cover the pitch, so it shows where play was, and what came of it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from robosoccer.viewer.lineup import AWAY, HOME, Lineup
from robosoccer.viewer.plots.kicks import find_kicks
from robosoccer.viewer.plots.marks import INK, arrow, badge, rgb, unbroken
from robosoccer.viewer.recording.takes import Frames

_SIDES = (rgb(HOME), rgb(AWAY))
_STAR: dict[str, Any] = {"marker": "*", "ms": 13, "mec": "white", "mew": 0.7, "ls": "", "zorder": 9, "gid": "goal"}
KEYS: dict[str, dict[str, Any]] = {
    "pass": {"color": INK, "lw": 0.9, "ls": (0, (3, 1.5))},
    "shot": {"color": INK, "lw": 1.8},
    "goal": _STAR | {"color": INK},
    "ball": {"color": "grey", "lw": 0.6},
    "median place": {"color": INK, "marker": "o", "ls": ""},
}


def draw_match(pitch: Axes, strip: Axes, lineup: Lineup, frames: Frames) -> None:
    """On `pitch` the passes, shots, goals and each robot's median place; on `strip` the ball's x against time."""
    ball, half = unbroken(frames.ball[:, :2], lineup.stride), lineup.arena.length / 2
    pitch.plot(*ball.T, color=INK, lw=0.5, alpha=0.3)
    for role, path in zip(lineup.roles(), frames.poses.swapaxes(0, 1), strict=True):
        badge(pitch, role, np.median(path[:, :2], axis=0))
    for kick in find_kicks(lineup, frames):
        arrow(pitch, frames, kick, **KEYS[kick.kind] | {"color": _SIDES[lineup.side_of(kick.robot)]})
    for side, colour in enumerate(_SIDES):
        theirs = (frames.last_touch >= 0) & ((frames.last_touch >= lineup.home_robots) == side)
        strip.fill_between(frames.time, frames.ball[:, 0], where=theirs.tolist(), color=colour, alpha=0.55, lw=0)
    strip.plot(frames.time, frames.ball[:, 0], color=INK, lw=0.6)
    for frame, side in frames.goals(lineup).items():
        pitch.plot(*frames.ball[frame, :2], color=_SIDES[side], **_STAR)
        strip.plot(frames.time[frame], frames.ball[frame, 0], color=_SIDES[side], clip_on=False, **_STAR)
    strip.set(ylim=(-1.15 * half, 1.15 * half), yticks=(-half, 0, half), ylabel="ball x (m)", xmargin=0)
    strip.set_xlabel("time (s), coloured by the side that touched the ball last")
    strip.spines[["top", "right"]].set_visible(False)
