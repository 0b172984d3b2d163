"""A figure of episodes from above, with the robots' paths, the passes and the shots."""

import math
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from robosoccer.core import field
from robosoccer.core.files import replacing_own
from robosoccer.viewer.fonts import drawable, font_families
from robosoccer.viewer.lineup import AWAY, HOME, Lineup, summary
from robosoccer.viewer.plots import match
from robosoccer.viewer.plots.kicks import find_kicks
from robosoccer.viewer.plots.marks import INK, arrow, badge, rgb, unbroken
from robosoccer.viewer.recording.takes import Frames, Recording
from robosoccer.viewer.render import ground

# Pale grass, so that the paths stand out and the figure prints well.
_PALE = {ground.CARPET: "#d3e6d0", ground.STRIPES[0]: "#c2dfbe", ground.STRIPES[1]: "#bad9b6", ground.PAINT: "white"}
_PALE |= dict(zip(ground.GOAL_FLOORS, ("#f3c4c4", "#c0d4f8"), strict=True))
_KEYS: dict[str, dict[str, Any]] = {
    "pass": {"color": INK, "marker": ">"},
    "shot": {"color": "#a21caf", "marker": ">"},
    "ball": {"color": INK, "ls": ":", "lw": 1},
    "start": {"color": "grey", "ls": "", "marker": "o", "mfc": "white"},
}
_MOST_NUMBERED = 30  # kicks; more numbers would hide the arrows


def write_plot(recording: Recording, path: Path) -> None:
    # Names are text, never formulas.
    style: Any = {"font.family": font_families(), "font.size": 9, "text.parse_math": False, "text.usetex": False}
    with rc_context(style), replacing_own(path) as scratch:
        plot_episodes(recording).savefig(scratch, format=path.suffix[1:].lower(), dpi=150)


def plot_episodes(recording: Recording) -> Figure:
    """One panel for each episode."""
    count, lineup = len(recording.takes), recording.lineup
    columns, whole = math.ceil(math.sqrt(count)), lineup.arena.both_goals
    rows, side = math.ceil(count / columns), 6.5 if count == 1 else 5.5 if whole else 4.5
    heading = _wrapped(
        "\n".join([f"{recording.policy} on {recording.engine}", *recording.notes()]), 10 * side * columns
    )
    height = (side + 0.3) * rows + 0.5 + 0.2 * len(heading.splitlines())  # inches; too few make the labels overlap
    figure = Figure(figsize=(side * columns, height), layout="constrained")
    grid = figure.add_gridspec(rows * (1 + whole), columns, height_ratios=(5, 1)[: 1 + whole] * rows)
    for number, (episode, frames, _) in enumerate(recording.takes):
        row, column = divmod(number, columns)
        axes = figure.add_subplot(grid[row * (1 + whole), column])
        axes.set_title(_wrapped(summary(episode).replace("; ", "\n"), 12 * side))
        _draw_arena(axes, lineup, frames)
        if whole:
            match.draw_match(axes, figure.add_subplot(grid[2 * row + 1, column]), lineup, frames)
        else:
            _draw_play(axes, lineup, frames)
    figure.suptitle(heading, size=11)
    sides = {role.colour: role.name for role in lineup.roles()}
    if whole:
        sides = {
            colour: drawable(name[:24]) or sides[colour]
            for colour, name in zip((HOME, AWAY), recording.teams, strict=True)
        }
    styles: list[tuple[str, dict[str, Any]]] = [
        (name, {"color": rgb(colour), "lw": 3}) for colour, name in sides.items()
    ]
    styles += [key for key in (match.KEYS if whole else _KEYS).items() if lineup.arena.goal_lines or key[0] != "shot"]
    keys, names = [Line2D([], [], **style) for _, style in styles], [name for name, _ in styles]
    figure.legend(keys, names, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=8, columnspacing=1)
    return figure


def _wrapped(text: str, width: float) -> str:
    return "\n".join(textwrap.fill(drawable(line), int(width), max_lines=3) for line in text.splitlines())


def _draw_arena(axes: Axes, lineup: Lineup, frames: Frames) -> None:
    arena, markings = lineup.arena, ground.markings(lineup.arena)
    colours = [_PALE[marking.colour] for marking in markings]
    axes.add_collection(PolyCollection([mark.outline for mark in markings], color=colours, linewidths=0.2, zorder=0))
    x, y = arena.length / 2 + ground.border(arena), arena.width / 2 + ground.border(arena)
    left = -x
    for line in arena.goal_lines:
        size = (math.copysign(field.GOAL_DEPTH, line), 2 * field.POST_Y)
        axes.add_patch(Rectangle((line, -field.POST_Y), *size, fill=False, ec="grey", hatch="+++", lw=0.8))
    if len(arena.goal_lines) == 1:  # round the goal, and more only if play went there
        visited = np.vstack([frames.poses[..., :2].reshape(-1, 2), frames.ball[:, :2]])
        left = max(-x, min(visited[:, 0].min() - 0.6, x - 5.0))
        y = min(y, max(np.abs(visited[:, 1]).max() + 0.6, 2.5))
    axes.set(xlim=(left, x), ylim=(-y, y), xlabel="x (m)", ylabel="y (m)", aspect="equal")


def _draw_play(axes: Axes, lineup: Lineup, frames: Frames) -> None:
    kicks = find_kicks(lineup, frames)
    path_width, path_alpha = (1.8, 0.85) if len(kicks) <= 5 else (0.9, 0.5)  # a long episode's paths fill the arena
    for role, path in zip(lineup.roles(), frames.poses[..., :2].swapaxes(0, 1), strict=True):
        axes.plot(*unbroken(path, lineup.stride).T, color=rgb(role.colour), lw=path_width, alpha=path_alpha)
        axes.plot(*path[0], "o", mfc="white", mec=rgb(role.colour), mew=1.5, ms=6)
        badge(axes, role, path[-1])
    axes.plot(*unbroken(frames.ball[:, :2], lineup.stride).T, **_KEYS["ball"])
    axes.plot(*frames.ball[-1, :2], "o", mfc="white", mec=INK, mew=1.5, ms=6, zorder=8)
    few = len(kicks) <= _MOST_NUMBERED
    for number, kick in enumerate(kicks, 1):
        colour = _KEYS[kick.kind]["color"]
        arrow(axes, frames, kick, color=colour, lw=1.5 if few else 0.7)
        if few:
            disc = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour, "lw": 0.8}
            spot = tuple(0.6 * frames.ball[kick.start, :2] + 0.4 * frames.ball[kick.end, :2])
            axes.annotate(str(number), spot, size=6.5, ha="center", va="center", bbox=disc, zorder=7)
