"""The figures of reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from robosoccer.evaluation.statistics import is_share
from robosoccer.evaluation.text import capped, heading
from robosoccer.experiments.record import UNNAMED
from robosoccer.experiments.summary import runs_of, values
from robosoccer.games.metrics import Metric
from robosoccer.jobs.folders import Row
from robosoccer.reports.style import COLOURS, GREY, Keys, label, legend, new_axes, png, scale
from robosoccer.tuning.study import Study


def _labels(rows: Sequence[Row]) -> list[str]:
    """Each row's variant, with whatever sets it apart from the others."""
    varied = [key for key in ("scoring", "game") if len({row.get(key) for row in rows}) > 1]
    if len({(row.get("scoring"), row.get("game")) for row in rows}) == len({row.get("scoring") for row in rows}):
        varied = [key for key in varied if key != "game"]  # the scoring's name says it
    return [
        label(row["variant"], *(row[key] for key in varied), "unlike (see its note)" * bool(row.get("note")))
        for row in rows
    ]


def _metric_label(metric: Metric | None) -> str:
    return label(heading((metric or UNNAMED).label))


def _score_range(metric: Metric, drawn: Sequence[float]) -> tuple[float, float]:
    """From zero, with room beyond the highest score."""
    low, high = (0.0, 1.0) if is_share(metric) else (min([0.0, *drawn]), max([0.0, *drawn]))
    margin = (high - low or 1.0) * 0.04
    return low - margin, high + margin


def draw_curves(axes: Axes, rows: Sequence[Row], colours: Mapping[str, str], metric: Metric) -> Keys:
    keys: Keys = []
    unit = "episodes" if "episodes" in rows[0] else "steps"
    ends = list({row["variant"]: row for row in rows}.values())
    for end, name in zip(ends, _labels(ends), strict=True):
        points, colour = [row for row in rows if row["variant"] == end["variant"]], colours[end["variant"]]
        x, mean, low, high = (
            np.array([row.get(key) for row in points], float) for key in (unit, "mean", "low", "high")
        )
        axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
        [line] = axes.plot(x, mean, color=colour, linewidth=1.8 * scale(), marker="o" if len(x) < 3 else "")
        cut = capped()({"capped": max(values(points, "capped"), default=0)})
        keys.append((line, f"{name} ({end['runs']:.0f}{cut and f'; up to {cut}'})"))
    if metric.success is not None:
        axes.axhline(metric.success, color=GREY, linestyle=":", linewidth=1)
    means = values(rows, "mean")  # the band of two or three runs can be many times as wide as they are high
    axes.set_ylim(*_score_range(metric, [*means, *(min(high, 1.5 * max(means)) for high in values(rows, "high"))]))
    axes.set(xlabel=f"Training {unit}", ylabel=f"{_metric_label(metric)}, validation")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return keys


def draw_scores(
    axes: Axes, summary: Sequence[Row], results: Sequence[Row], colours: Mapping[str, str], metric: Metric
) -> Keys:
    rows = sorted(summary, key=lambda row: list(colours).index(row["variant"]))
    for y, row in enumerate(rows):
        colour, scores = colours[row["variant"]], values(runs_of(results, row["variant"], row["scoring"]))
        spread = np.linspace(-0.22, 0.22, len(scores) + 2)[1:-1]  # so that equal scores do not hide each other
        axes.plot(scores, y + spread, "o", color=colour, alpha=0.4, markersize=4.5 * scale(), markeredgewidth=0)
        if row["low"] is not None:
            axes.plot([row["low"], row["high"]], [y, y], color=colour, linewidth=2.5 * scale())
        if scores:
            axes.plot(row["mean"], y, "o", color=colour, markersize=8 * scale(), markeredgecolor="white")
        if row.get("paper_score") is not None:
            paper: dict[str, Any] = {"fmt": "D", "color": "#333333", "markerfacecolor": "white", "markersize": 5}
            axes.errorbar(row["paper_score"], y + 0.3, xerr=row["paper_sd"], linewidth=0.8, **paper)
    cuts = (cut and f"\n({cut})" for cut in map(capped(), rows))
    axes.set_yticks(range(len(rows)), [name + cut for name, cut in zip(_labels(rows), cuts, strict=True)])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=_metric_label(metric))
    axes.set_xlim(*_score_range(metric, [end for end in axes.dataLim.intervalx if np.isfinite(end)]))
    axes.grid(False, axis="y")
    if metric.success is not None:
        axes.axvline(metric.success, color=GREY, linestyle=":", linewidth=1)
    keys = [
        (Line2D([], [], color=GREY, marker="o", markersize=4.5, alpha=0.6, linestyle=""), "one run"),
        (Line2D([], [], color=GREY, marker="o", linewidth=2.5), "mean and 95% interval"),
    ]
    if any(row.get("paper_score") is not None for row in rows):
        keys.append((Line2D([], [], color="#333333", marker="D", markersize=5, mfc="white", lw=0.8), "paper, ± SD"))
    return keys


@png
def learning_curves(rows: Sequence[Row], colours: Mapping[str, str], metric: Metric) -> Figure:
    figure, axes = new_axes()
    legend(figure, draw_curves(axes, rows, colours, metric), "Variant (runs)")
    return figure


@png
def final_scores(summary: Sequence[Row], results: Sequence[Row], colours: Mapping[str, str], metric: Metric) -> Figure:
    figure, axes = new_axes(1.3 + len(summary) * (0.4 + 0.15 * max(name.count("\n") for name in _labels(summary))))
    legend(figure, draw_scores(axes, summary, results, colours, metric), above=True)
    return figure


@png
def ratings(standings: Sequence[Row]) -> Figure:
    names = [label(row["entrant"]) for row in standings]
    figure, axes = new_axes(1.0 + len(names) * (0.35 + 0.15 * max(name.count("\n") for name in names)))
    bars = axes.barh(range(len(names)), values(standings, "rating"), 0.65, color=COLOURS[0], tick_label=names)
    axes.bar_label(bars, fmt="%+.0f", padding=3)
    axes.set(xlabel="Rating (Elo points from the mean)", ylim=(len(names) - 0.4, -0.6), xmargin=0.12 / scale() ** 2)
    axes.use_sticky_edges = False
    axes.grid(False, axis="y")
    return figure


@png
def history(study: Study) -> Figure:
    figure, axes = new_axes()
    points = {
        state: [(trial.number, trial.value) for trial in study.finished if trial.state == state]
        for state in ("complete", "pruned")
    }
    points["on fresh seeds"] = [(finalist.number, finalist.score) for finalist in study.record.finalists]
    for (name, found), marker, colour in zip(points.items(), "ox*", (COLOURS[0], GREY, COLOURS[1]), strict=True):
        if found:
            size = (11 if marker == "*" else 6) * scale()
            axes.plot(*np.array(found, float).T, marker, color=colour, markersize=size, label=name)
    if points["complete"]:
        numbers, scores = np.array(points["complete"], float).T
        best = np.maximum.accumulate(scores)
        axes.step(numbers, best, where="post", color=COLOURS[0], alpha=0.4, label="best so far")
    axes.set(xlabel="Trial", ylabel=_metric_label(study.metric))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if axes.lines:
        legend(figure, zip(*axes.get_legend_handles_labels(), strict=True))
    return figure


@png
def importance(study: Study) -> Figure:
    shares = sorted(study.record.importances.items(), key=lambda item: item[1])
    figure, axes = new_axes(1.0 + 0.32 * len(shares))
    if not shares:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "Importances need complete trials\nwith different scores.", ha="center", color=GREY)
        return figure
    bars = axes.barh([label(key) for key, _ in shares], [share for _, share in shares], 0.65, color=COLOURS[0])
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.grid(False, axis="y")
    axes.set_xlabel("Importance (PED-ANOVA)")
    return figure


@png
def trial_curves(study: Study) -> Figure:
    figure, axes = new_axes()
    best, keys = study.best, {}
    looks = {"best": (COLOURS[1], 2.2, 4), "complete": (COLOURS[0], 0.9, 3), "pruned": (GREY, 0.9, 2)}
    for trial in study.finished:
        kind = "best" if best and trial.number == best.number else trial.state
        colour, width, layer = looks[kind]
        if trial.curve:
            x, y = np.array(sorted(trial.curve.items())).T
            (keys[kind],) = axes.plot(x, y, color=colour, linewidth=width, zorder=layer, alpha=0.8)
    axes.set(xlabel="Share of the trial's budget (%)", ylabel=f"{_metric_label(study.metric)},\nbest validation so far")
    if keys:
        legend(figure, zip(keys.values(), keys, strict=True))
    return figure
