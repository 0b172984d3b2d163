"""Redraw the pictures and tables of docs/results.md from the CSV files in docs/results/.

Name the folders of built-in experiments to replace their CSV files first. The page's verdicts are not rewritten.
"""

import argparse
import csv
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from robosoccer.evaluation.statistics import mean_interval, published_p
from robosoccer.experiments import summary
from robosoccer.experiments.results import read_experiment
from robosoccer.jobs.folders import Row, write_table
from robosoccer.reports import plots
from robosoccer.reports.tables import MEASURES, Columns, p_text, score_label, text_table

DOCS = Path(__file__).resolve().parents[1] / "docs"
# What stands between "<!-- GAME/EXPERIMENT -->" and "<!-- end -->" on the page is drawn here.
DRAWN = re.compile(r"(<!-- ([\w-]+/[\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
TABLES = {
    "results": summary.run_rows,
    "summary": summary.summary_rows,
    "comparisons": summary.comparison_rows,
    "curves": summary.curve_rows,
    "cpu": summary.cpu_rows,
}


class Tables(NamedTuple):
    results: list[Row]
    summary: list[Row]
    comparisons: list[Row]
    curves: list[Row]
    cpu: list[Row]

    @property
    def goals(self) -> bool:
        return "successes" in self.summary[0]

    def values(self, row: Row, measure: str = "score") -> list[float]:
        """Of the runs behind a row of the summary."""
        return [run[measure] for run in matching(self.results, row) if run.get(measure) is not None]


def matching(rows: list[Row], row: Row) -> list[Row]:
    return [other for other in rows if (other["variant"], other["scoring"]) == (row["variant"], row["scoring"])]


def collect(folder: Path, docs: Path) -> None:
    experiment = read_experiment(folder)
    command = experiment.record.command
    place = docs / "results" / shlex.split(command)[2]
    place.mkdir(parents=True, exist_ok=True)
    for name, rows in TABLES.items():
        write_table(place / f"{name}.csv", [row | {"command": command} for row in rows(experiment)])


def read_rows(path: Path) -> list[Row]:
    def value(text: str) -> float | str | None:
        with suppress(ValueError):
            return float(text)
        return text or None

    with path.open(encoding="utf-8", newline="") as file:
        return [{name: value(text) for name, text in row.items()} for row in csv.DictReader(file)]


def estimate(values: list[float], bounds: tuple[float, float] = (-np.inf, np.inf)) -> str:
    """With Student's interval, as a bootstrap of three runs never reaches beyond their range."""
    if len(values) < 2:
        return "".join(f"{value:.2f}" for value in values)
    return "{:.2f} ({:.2f} to {:.2f})".format(np.mean(values), *np.clip(mean_interval(values), *bounds))


def markdown(rows: list[Row], columns: Columns) -> str:
    table = text_table("", rows, columns)
    header, *lines = (f"| {' | '.join(cells)} |" for cells in (table.header, *table.rows))
    return "\n".join([header, "|---" * len(table.header) + "|", *lines])


def score_table(tables: Tables) -> str:
    several = len({row["scoring"] for row in tables.summary}) > 1

    def runs(row: Row) -> str:
        return f"{row['runs']:.0f}" + (f" ({row['diverged']:.0f} diverged)" if row["diverged"] else "")

    def successes(row: Row) -> str:
        return "{successes:.0f} ({success_low:.0%} to {success_high:.0%})".format(**row) if tables.goals else ""

    def p(row: Row, measure: str = "score") -> str:
        return "".join(p_text(test["p"]) for test in matching(tables.comparisons, row) if test["measure"] == measure)

    def pace(row: Row, measure: str) -> str:
        if row.get(measure) is None or not any(test["measure"] == measure for test in tables.comparisons):
            return ""  # against a scripted policy there is no learning to compare
        return f"{row[measure]:.1f} ({p(row, measure)})".removesuffix(" ()")

    def against_paper(row: Row) -> str:
        published, ours = [row.get(f"paper_{name}") for name in ("score", "sd", "runs")], tables.values(row)
        return "" if None in published or len(ours) < 2 else p_text(published_p(ours, *published))

    def paper(row: Row) -> str:
        if row.get("paper_successes") is not None:
            return "{paper_successes:.0f} of {paper_runs:.0f} successful".format(**row)
        return "" if row.get("paper_score") is None else "{paper_score:g} ± {paper_sd:g}".format(**row)

    columns: Columns = {
        "Variant": lambda row: row["variant"],
        "Scored on": lambda row: row["scoring"] if several else "",
        "Runs": runs,
        score_label(tables.goals): lambda row: estimate(tables.values(row), (0, 1 if tables.goals else np.inf)),
        "SD": lambda row: "" if row["sd"] is None else f"{row['sd']:.2f}",
        "p": p,
        "Successful runs": successes,
        "Early (p)": lambda row: pace(row, "early_score"),
        "Late (p)": lambda row: pace(row, "late_score"),
        "Paper": paper,
        "p against it": against_paper,
    }
    return markdown(tables.summary, columns)


def coordination_table(tables: Tables) -> str:
    columns: Columns = {"Variant": lambda row: row["variant"]}
    for measure in summary.COORDINATION:
        columns[MEASURES[measure]] = lambda row, measure=measure: estimate(tables.values(row, measure))
    rows = [row for row in tables.summary if row.get("receiver_gap_m") is not None]
    return markdown(rows, columns) if rows else ""


@plots.png
def picture(tables: Tables) -> Figure:
    figure = Figure(figsize=(11, max(3.6, 1.3 + 0.36 * len(tables.summary))))
    left, right = figure.subfigures(1, 2)
    colours = plots.colours_of(row["variant"] for row in tables.summary)
    unit, curves = "episodes" if "episodes" in tables.curves[0] else "steps", []
    for variant in colours:
        if points := [row for row in tables.curves if row["variant"] == variant]:
            columns = (np.array([point[name] for point in points]) for name in (unit, "mean", "low", "high"))
            curves.append(summary.Curve(variant, round(points[0]["runs"]), *columns))
    keys = plots.draw_curves(left.subplots(), curves, colours, tables.goals, unit)
    narrow = {"handlelength": 1.2, "columnspacing": 1.0}  # so that three long names fit
    left.legend(*zip(*keys, strict=True), loc="outside upper center", ncols=min(len(keys), 3), fontsize=9, **narrow)
    rows = [row | {"values": tables.values(row)} for row in tables.summary]
    for row in rows:
        if row["low"] is not None:
            row["low"], row["high"] = mean_interval(row["values"])
    keys = plots.draw_scores(right.subplots(), rows, colours, tables.goals)
    right.legend(*zip(*keys, strict=True), loc="outside upper center", ncols=3, fontsize=9)
    return figure


def redraw(docs: Path) -> None:
    def drawn(block: re.Match[str]) -> str:
        place = docs / "results" / block[2]
        tables = Tables(**{name: read_rows(place / f"{name}.csv") for name in TABLES})
        (place / "figure.png").write_bytes(picture(tables))
        minutes = sum(row["cpu_seconds"] for row in tables.cpu) / 60 / len(tables.cpu)
        parts = [
            score_table(tables),
            coordination_table(tables),
            f"![Learning curves and final scores](results/{block[2]}/figure.png)",
            f"`{tables.summary[0]['command']}` made [these tables](results/{block[2]}), "
            f"with {minutes:.1f} CPU minutes of training in the mean run.",
        ]
        return block[1] + "\n" + "".join(f"{part}\n\n" for part in parts if part) + block[3]

    page = docs / "results.md"
    page.write_text(DRAWN.sub(drawn, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", type=Path, metavar="FOLDER")
    for folder in parser.parse_args().experiments:
        collect(folder, DOCS)
    redraw(DOCS)
