"""The pictures of studies and experiments, as PNG bytes. They use no window and leave pyplot's state alone."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from robosoccer.experiments.pace import SUCCESS
from robosoccer.experiments.results import Experiment
from robosoccer.experiments.summary import Curve, curve_unit, curves, summary_rows
from robosoccer.jobs.folders import Row
from robosoccer.reports.tables import score_label
from robosoccer.tuning.study import Study

# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#6B4C9A", "#8C6D31", "#333333")
_GREY = "#8A94A0"
_STYLE = {
    "text.parse_math": False,  # names are text, dollar signs included
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8EBEF",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}

Subject = TypeVar("Subject")
Keys = list[tuple[Line2D, str]]  # a legend's entries


def png(draw: Callable[[Subject], Figure]) -> Callable[[Subject], bytes]:
    """Draw in the reports' style, and return the file's bytes."""

    @wraps(draw)
    def drawn(subject: Subject) -> bytes:
        image = io.BytesIO()
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the page and the tables still have the name
            draw(subject).savefig(image, format="png", dpi=150)
        return image.getvalue()

    return drawn


def _axes(height: float = 3.8) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(9, height))
    return figure, figure.subplots()


def _label(name: str) -> str:
    return textwrap.fill(name, 30, max_lines=2, placeholder="…")


def colours_of(variants: Iterable[str]) -> dict[str, str]:
    return {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(dict.fromkeys(variants))}


def _score_range(goals: bool) -> tuple[float, float | None]:
    return (-0.02, 1.02) if goals else (0, None)


def _study_label(study: Study) -> str:
    return score_label(study.record.config.get("game", {}).get("name") == "free-kick")


def draw_curves(axes: Axes, found: Sequence[Curve], colours: Mapping[str, str], goals: bool, unit: str) -> Keys:
    keys: Keys = []
    for curve in found:
        colour = colours[curve.variant]
        axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.16, linewidth=0)
        [line] = axes.plot(curve.x, curve.mean, color=colour, linewidth=1.8, marker="o" if len(curve.x) < 3 else "")
        keys.append((line, f"{_label(curve.variant)} ({curve.runs})"))
    if goals:
        axes.axhline(SUCCESS, color=_GREY, linestyle=":", linewidth=1)
    axes.set_ylim(*_score_range(goals))
    axes.set(xlabel=f"Training {unit}", ylabel=f"{score_label(goals)}, validation")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return keys


def draw_scores(axes: Axes, rows: Sequence[Row], colours: Mapping[str, str], goals: bool) -> Keys:
    """`rows` are those of a summary, each with its runs' scores under `values`."""
    rows = sorted(rows, key=lambda row: list(colours).index(row["variant"]))
    for y, row in enumerate(rows):
        colour, values = colours[row["variant"]], row["values"]
        spread = np.linspace(-0.22, 0.22, len(values) + 2)[1:-1]  # so that equal scores do not hide each other
        axes.plot(values, y + spread, "o", color=colour, alpha=0.4, markersize=4.5, markeredgewidth=0)
        if row["low"] is not None:
            axes.plot([row["low"], row["high"]], [y, y], color=colour, linewidth=2.5)
        if values:
            axes.plot(row["mean"], y, "o", color=colour, markersize=8, markeredgecolor="white")
        if row.get("paper_score") is not None:
            paper: dict[str, Any] = {"fmt": "D", "color": "#333333", "markerfacecolor": "white", "markersize": 5}
            axes.errorbar(row["paper_score"], y + 0.3, xerr=row["paper_sd"], linewidth=0.8, **paper)
    several = len({row["scoring"] for row in rows}) > 1
    names = [_label(row["variant"]) + (f", {_label(row['scoring'])}" if several else "") for row in rows]
    axes.set_yticks(range(len(rows)), names)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=score_label(goals))
    axes.set_xlim(*_score_range(goals))
    axes.grid(False, axis="y")
    if goals:
        axes.axvline(SUCCESS, color=_GREY, linestyle=":", linewidth=1)
    keys = [
        (Line2D([], [], color=_GREY, marker="o", markersize=4.5, alpha=0.6, linestyle=""), "one run"),
        (Line2D([], [], color=_GREY, marker="o", linewidth=2.5), "mean and 95% interval"),
    ]
    if any(row.get("paper_score") is not None for row in rows):
        keys.append((Line2D([], [], color="#333333", marker="D", markersize=5, mfc="white", lw=0.8), "paper, ± SD"))
    return keys


@png
def learning_curves(experiment: Experiment) -> Figure:
    figure, axes = _axes()
    colours = colours_of(variant.name for variant in experiment.record.variants)
    keys = draw_curves(axes, curves(experiment), colours, experiment.scores_goals, curve_unit(experiment))
    figure.legend(*zip(*keys, strict=True), loc="outside right upper", title="Variant (runs)", alignment="left")
    return figure


@png
def final_scores(experiment: Experiment) -> Figure:
    rows = [row | {"values": experiment.values(row["variant"], row["scoring"])} for row in summary_rows(experiment)]
    figure, axes = _axes(min(1.3 + 0.42 * len(rows), 60))
    colours = colours_of(variant.name for variant in experiment.record.variants)
    keys = draw_scores(axes, rows, colours, experiment.scores_goals)
    figure.legend(*zip(*keys, strict=True), loc="outside upper right", ncols=3)
    return figure


@png
def history(study: Study) -> Figure:
    figure, axes = _axes()
    points = {
        state: [(trial.number, trial.value) for trial in study.finished if trial.state == state]
        for state in ("complete", "pruned")
    }
    points["on fresh seeds"] = [(finalist.number, finalist.score) for finalist in study.record.finalists]
    for (label, found), marker, colour in zip(points.items(), "ox*", (COLOURS[0], _GREY, COLOURS[1]), strict=True):
        if found:
            size = 11 if marker == "*" else 6
            axes.plot(*np.array(found, float).T, marker, color=colour, markersize=size, label=label)
    if points["complete"]:
        numbers, values = np.array(points["complete"], float).T
        axes.step(
            numbers, np.maximum.accumulate(values), where="post", color=COLOURS[0], alpha=0.4, label="best so far"
        )
    axes.set(xlabel="Trial", ylabel=_study_label(study))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if study.finished:
        figure.legend(loc="outside right upper")
    return figure


@png
def importance(study: Study) -> Figure:
    shares = sorted(study.record.importances.items(), key=lambda item: item[1])
    figure, axes = _axes(1.0 + 0.32 * len(shares))
    if not shares:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "Importances need complete trials with different scores.", ha="center", color=_GREY)
        return figure
    bars = axes.barh([_label(key) for key, _ in shares], [share for _, share in shares], 0.65, color=COLOURS[0])
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.grid(False, axis="y")
    axes.set_xlabel("Importance (PED-ANOVA)")
    return figure


@png
def trial_curves(study: Study) -> Figure:
    figure, axes = _axes()
    best, keys = study.best, {}
    for trial in study.finished:
        label = "best" if best and trial.number == best.number else trial.state
        colour, width, layer = {"best": (COLOURS[1], 2.2, 4), "complete": (COLOURS[0], 0.9, 3)}.get(
            label, (_GREY, 0.9, 2)
        )
        if trial.curve:
            x, y = np.array(sorted(trial.curve.items())).T
            (keys[label],) = axes.plot(x, y, color=colour, linewidth=width, zorder=layer, alpha=0.8)
    axes.set(xlabel="Share of the trial's budget (%)", ylabel=f"{_study_label(study)}, best validation so far")
    figure.legend(keys.values(), keys, loc="outside right upper")
    return figure
