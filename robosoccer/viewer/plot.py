"""Episodes from above, with the robots' paths, the passes and the shots."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle

from robosoccer.core import field
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import replacing
from robosoccer.viewer.lineup import GOALKEEPER, Stage
from robosoccer.viewer.outputs import check_plot_path
from robosoccer.viewer.recording.kicks import find_kicks
from robosoccer.viewer.recording.takes import Recording, Take
from robosoccer.viewer.render import ground

MAX_EPISODES = 16

# Pale grass, so that the paths stand out and the figure prints well.
_GRASS = {ground.CARPET: "#d3e6d0", ground.STRIPES[0]: "#c2dfbe", ground.STRIPES[1]: "#bad9b6", ground.PAINT: "white"}
_INK = "#1c222c"
_KICKS = {"pass": _INK, "shot": "#a21caf"}
_MOST_NUMBERED = 30  # kicks; more numbers would hide the arrows


def check_plot(path: Path, episodes: int) -> None:
    check_plot_path(path)
    if episodes > MAX_EPISODES:
        raise RobosoccerError(
            f"a plot holds at most {MAX_EPISODES} episodes, not {episodes}; choose some with --episodes"
        )


def write_plot(recording: Recording, path: Path) -> None:
    check_plot(path, len(recording.takes))
    with replacing(path) as scratch:
        plot_episodes(recording).savefig(scratch, format=path.suffix[1:].lower(), dpi=150)


def plot_episodes(recording: Recording) -> Figure:
    """One panel for each episode."""
    count, stage = len(recording.takes), recording.stage
    columns = math.ceil(math.sqrt(count))
    rows, side = math.ceil(count / columns), 6.5 if count == 1 else 4.5
    figure = Figure(figsize=(side * columns, side * rows + 0.9), layout="constrained")
    for number, take in enumerate(recording.takes):
        axes = figure.add_subplot(rows, columns, number + 1)
        _draw_arena(axes, stage, take)
        _draw_play(axes, stage, take)
    figure.suptitle(f"{recording.policy} on {recording.engine}", parse_math=False, weight="bold")
    sides = {role.colour: role.name.rstrip(" 0123456789") for role in stage.roles()}
    keys = [Line2D([], [], color=tuple(np.divide(colour, 255)), lw=2, label=name) for colour, name in sides.items()]
    kinds = ("pass", "shot") if stage.arena.kind == "pitch" else ("pass",)
    keys += [Line2D([], [], color=_KICKS[kind], marker=">", label=kind) for kind in kinds]
    keys.append(Line2D([], [], color=_INK, ls=":", lw=1, label="ball"))
    keys.append(Line2D([], [], color="grey", ls="", marker="o", mfc="white", label="start"))
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=8, columnspacing=1)
    return figure


def _draw_arena(axes: Axes, stage: Stage, take: Take) -> None:
    arena, markings = stage.arena, ground.markings(stage.arena)
    colours = [_GRASS[marking.colour] for marking in markings]
    axes.add_collection(PolyCollection([mark.outline for mark in markings], color=colours, linewidths=0.2, zorder=0))
    x, y = arena.length / 2 + ground.border(arena), arena.width / 2 + ground.border(arena)
    left = -x
    if arena.kind == "pitch":
        for end in (-1, 1):
            line = end * (arena.length / 2 + field.POST_SETBACK)
            size = (end * (field.GOAL_DEPTH - field.POST_SETBACK), 2 * field.POST_Y)
            axes.add_patch(Rectangle((line, -field.POST_Y), *size, fc="white", ec="grey", hatch="+++", lw=0.8))
        visited = np.vstack([take.frames.poses[..., :2].reshape(-1, 2), take.frames.ball[:, :2]])
        left = max(-x, min(visited[:, 0].min() - 0.6, x - 5.0))  # round the goal, and more only if play went there
        y = min(y, max(np.abs(visited[:, 1]).max() + 0.6, 2.5))
    episode = take.episode
    passes = f"{episode.passes} pass{'' if episode.passes == 1 else 'es'}"
    axes.set_title(
        f"seed {episode.seed}: {episode.outcome} after {episode.duration_s:.1f} s, {passes} completed", fontsize=10
    )
    axes.set(xlim=(left, x), ylim=(-y, y), xlabel="x (m)", ylabel="y (m)", aspect="equal")


def _draw_play(axes: Axes, stage: Stage, take: Take) -> None:
    frames, kicks = take.frames, find_kicks(stage, take.frames)
    path_width, path_alpha = (1.8, 0.85) if len(kicks) <= 5 else (0.9, 0.5)  # a long episode's paths fill the arena
    for role, path in zip(stage.roles(), frames.poses.swapaxes(0, 1), strict=True):
        colour, ink = np.divide(role.colour, 255), _INK if role.colour == GOALKEEPER else "white"
        axes.plot(path[:, 0], path[:, 1], color=colour, lw=path_width, alpha=path_alpha)
        axes.plot(*path[0, :2], "o", mfc="white", mec=colour, mew=1.5, ms=6)
        axes.plot(*path[-1, :2], "o", mfc=colour, mec="white", ms=14, zorder=6)
        axes.annotate(
            role.badge, path[-1, :2], color=ink, size=6.5, weight="bold", ha="center", va="center_baseline", zorder=6
        )
    axes.plot(frames.ball[:, 0], frames.ball[:, 1], ":", color=_INK, lw=1)
    axes.plot(*frames.ball[-1, :2], "o", mfc="white", mec=_INK, mew=1.5, ms=6, zorder=8)
    few = len(kicks) <= _MOST_NUMBERED
    for number, kick in enumerate(kicks, 1):
        start, end, colour = frames.ball[kick.start, :2], frames.ball[kick.end, :2], _KICKS[kick.kind]
        style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 13, "shrinkA": 0, "lw": 1.5 if few else 0.7}
        axes.add_patch(FancyArrowPatch(tuple(start), tuple(end), color=colour, zorder=5, gid=kick.kind, **style))
        if few:
            disc = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour, "lw": 0.8}
            spot = tuple(0.6 * start + 0.4 * end)
            axes.annotate(str(number), spot, size=6.5, ha="center", va="center", bbox=disc, zorder=7)
