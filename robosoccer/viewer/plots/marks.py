"""The marks that every kind of plot has: badges, arrows and paths."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from robosoccer.core.arrays import Floats
from robosoccer.viewer.lineup import GOALKEEPER, Role
from robosoccer.viewer.plots.kicks import Kick
from robosoccer.viewer.recording.takes import Frames, placed
from robosoccer.viewer.render.meshes import Colour

INK = "#1c222c"


def rgb(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def unbroken(path: Floats, stride: float) -> Floats:
    """`path` [T, 2] with a gap wherever the referee moved it."""
    return np.insert(path, 1 + np.flatnonzero(placed(path, stride)), np.nan, axis=0)


def badge(axes: Axes, role: Role, place: Floats) -> None:
    ink = INK if role.colour == GOALKEEPER else "white"
    axes.plot(*place, "o", mfc=rgb(role.colour), mec="white", ms=14, zorder=6)
    axes.text(
        place[0], place[1], role.badge, c=ink, size=6.5, weight="bold", ha="center", va="center_baseline", zorder=6
    )


def arrow(axes: Axes, frames: Frames, kick: Kick, **style: Any) -> None:
    start, end = tuple(frames.ball[kick.start, :2]), tuple(frames.ball[kick.end, :2])
    style |= {"arrowstyle": "-|>", "mutation_scale": 12, "shrinkA": 0, "zorder": 5, "gid": kick.kind}
    axes.add_patch(FancyArrowPatch(start, end, **style))
