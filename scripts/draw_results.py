"""Work out every table and picture of docs/results.md from the runs in docs/results/.

Name the folders of built-in experiments to replace their runs first. The page's verdicts are not rewritten.
"""

import argparse
import csv
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from scipy import stats

from robosoccer.evaluation.statistics import fisher_p, welch
from robosoccer.evaluation.text import Cell, Columns, beside, capped, field, span, text_table
from robosoccer.experiments.design import read_design
from robosoccer.experiments.record import ExperimentRecord
from robosoccer.experiments.results import read_experiment
from robosoccer.experiments.summary import (
    CAPPED,
    COORDINATION,
    comparison_rows,
    cpu_rows,
    curve_rows,
    run_rows,
    runs_of,
    summary_rows,
    values,
)
from robosoccer.jobs.folders import Row, table_text
from robosoccer.reports import plots, style
from robosoccer.reports.tables import measure_names, p_text, runs_text, varying

DOCS = Path(__file__).resolve().parents[1] / "docs"
# What stands between "<!-- GAME/EXPERIMENT -->" and "<!-- end -->" on the page is drawn here.
DRAWN = re.compile(r"(<!-- ([\w-]+/[\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

# The papers' claims that are not about a variant against the first: a measure, and the variants pooled on each side.
_DEEP = ["13-30-100-50-3", "13-100-200-50-3", "13-200-100-50-3", "13-400-200-100-50-25-3"]
_SHALLOW = ["13-200-50-3", "13-200-30-3"]
CONTRASTS = {
    "free-kick/strong-defence": {"MAPPO against joint": ("score", ["MAPPO"], ["joint"])},
    "classic-keepaway/minibatch": {
        **{f"batch {2 * n} against {n}": ("early_score", [f"batch {2 * n}"], [f"batch {n}"]) for n in (4, 8, 16)},
        "batch 128 against 64": ("score", ["batch 128"], ["batch 64"]),
    },
    "classic-keepaway/architecture": {
        "three or five hidden layers against two": ("score", _DEEP, _SHALLOW),
        "the same": ("early_score", _DEEP, _SHALLOW),
    },
}
SPREADS = {"classic-keepaway/minibatch": ("equal SDs from batch 4 up", [f"batch {2**n}" for n in range(2, 8)])}


def write_rows(path: Path, rows: Sequence[Row], command: str) -> None:
    path.write_bytes(table_text([row | {"command": command} for row in rows]).encode())


def read_rows(path: Path) -> list[Row]:
    def value(text: str) -> float | str | None:
        with suppress(ValueError):
            return float(text)
        return text or None

    with path.open(encoding="utf-8", newline="") as file:
        return [{name: value(text) for name, text in row.items()} for row in csv.DictReader(file)]


def collect(folder: Path, docs: Path) -> None:
    experiment = read_experiment(folder)
    if notes := [f"{name}: {note}" for name, note in experiment.notes.items() if note]:
        raise SystemExit(f"{folder} holds unlike results. {notes[0]}")
    if any(row.get("score") is None and row["status"] != "diverged" for row in run_rows(experiment)):
        raise SystemExit(f"{folder} has runs that are not yet scored")
    command = experiment.record.command
    place = docs / "results" / shlex.split(command)[2]
    place.mkdir(parents=True, exist_ok=True)
    for name, rows in {"results": run_rows, "curves": curve_rows, "cpu": cpu_rows}.items():
        write_rows(place / f"{name}.csv", rows(experiment), command)


def claim_rows(name: str, results: list[Row], summary: list[Row]) -> list[Row]:
    """Each variant against the paper's runs, and the further tests that the paper's claims call for."""

    def pooled(variants: Sequence[str], measure: str = "score") -> list[float]:
        return [value for one in variants for value in values(runs_of(results, one, summary[0]["scoring"]), measure)]

    rows = []
    for label, (measure, *sides) in CONTRASTS.get(name, {}).items():
        if test := welch(*(pooled(side, measure) for side in sides)):
            rows.append({"claim": label, "measure": measure, "test": "Welch", **test._asdict()})
    if name in SPREADS:
        label, variants = SPREADS[name]
        for method, function in {"Levene": stats.levene, "Bartlett": stats.bartlett}.items():
            p = float(function(*(pooled([one]) for one in variants)).pvalue)
            rows.append({"claim": label, "measure": "score", "test": method, "p": p})
    counts = [(row["paper_successes"], row["paper_runs"]) for row in summary if row.get("paper_successes") is not None]
    if len(set(counts)) == 2:
        rows.append(
            {"claim": "the paper's own counts", "measure": "successes", "test": "Fisher", "p": fisher_p(*counts)}
        )
    for row in summary:
        published = [row.get(f"paper_{key}") for key in ("score", "sd", "runs")]
        if None not in published and row["sd"] is not None:
            ours = row["mean"], row["sd"], len(pooled([row["variant"]]))
            p = float(stats.ttest_ind_from_stats(*ours, *published, equal_var=False).pvalue)
            found = {"measure": "score", "test": "Welch", "difference": row["mean"] - published[0], "p": p}
            rows.append({"claim": f"{row['variant']} against the paper", **found})
    return rows


def markdown(rows: list[Row], columns: Columns) -> str:
    table = text_table("", rows, columns)
    header, *lines = (f"| {' | '.join(cells)} |" for cells in (table.header, *table.rows))
    return "\n".join([header, "|---" * len(table.header) + "|", *lines]) if lines else ""


def tables(record: ExperimentRecord, summary: list[Row], comparisons: list[Row], claims: list[Row]) -> list[str]:
    names = measure_names(record.metric)

    def tested(measure: str, cell: Cell) -> Cell:
        found = {(test["variant"], test["scoring"]): test for test in comparisons if test["measure"] == measure}
        return lambda row: cell(test) if (test := found.get((row["variant"], row["scoring"]))) else ""

    def p(test: Row) -> str:
        return f"p {'=' if test['p'] >= 0.001 else ''} {p_text(test['p'])}".replace("  ", " ")

    def with_p(measure: str, cell: Cell) -> Cell:
        return lambda row: "; ".join(filter(None, [cell(row), tested(measure, p)(row)]))

    def pace(measure: str) -> Cell:
        if not any(test["measure"] == measure for test in comparisons):
            return field("")  # against a scripted policy there is no learning to compare
        mean = beside(field(measure, ".1f"), capped(CAPPED[measure]))
        return beside(mean, tested(measure, lambda test: f"{test['difference']:+.1f}; {p(test)}"))

    def paper(row: Row) -> str:
        if row.get("paper_successes") is not None:
            return "{paper_successes} of {paper_runs} successful".format(**row)
        tests = (test for test in claims if test["claim"] == f"{row['variant']} against the paper")
        against = "".join(f" (ours {test['difference']:+.1f}; {p(test)})" for test in tests)
        return "" if row.get("paper_score") is None else "{paper_score:g} ± {paper_sd:g}".format(**row) + against

    difference = beside(field("difference", "+.2f"), span("", "+.2f"))
    scores: Columns = {
        "Variant": field("variant"),
        "Scored on": varying(summary, "scoring"),
        "Runs": runs_text,
        names["score"]: beside(beside(field("mean", ".2f"), span()), capped()),
        "SD": field("sd", ".2f"),
        "Against the first": with_p("score", tested("score", difference)),
        "Successful runs": with_p("successes", beside(field("successes"), span("success_", ".0%"))),
        "Steps to success": with_p(
            "steps_to_success",
            beside(field("median_steps_to_success", ",.0f"), lambda row: f"{row['reached_success']} runs"),
        ),
        "Early": pace("early_score"),
        "Late": pace("late_score"),
        "Simulated hours": field("training_hours" if record.references else "", ".0f"),
        "Paper": paper,
    }
    coordination = {names[name]: with_p(name, beside(field(name, ".2f"), span(f"{name}_"))) for name in COORDINATION}
    passing = [row for row in summary if "passes_per_goal" in row and row["scoring"] == summary[0]["scoring"]]
    further: Columns = {"Further test": field("claim"), "Measure": lambda row: names[row["measure"]]}
    further |= {"Difference": difference, "Test": field("test"), "p": lambda row: p_text(row["p"])}
    return [
        markdown(summary, scores),
        markdown(passing, {"Variant": field("variant")} | coordination),
        markdown([row for row in claims if not row["claim"].endswith("against the paper")], further),
    ]


@style.png
def picture(record: ExperimentRecord, summary: list[Row], results: list[Row], curves: list[Row]) -> Figure:
    figure = Figure(figsize=(11, max(3.6, 1.3 + 0.36 * len(summary))))
    left, right = figure.subfigures(1, 2)
    colours = style.colours_of(row["variant"] for row in summary)
    keys = plots.draw_curves(left.subplots(), curves, colours, record.metric)
    narrow = {"handlelength": 1.2, "columnspacing": 1.0}  # so that three long names fit
    left.legend(*zip(*keys, strict=True), loc="outside upper center", ncols=min(len(keys), 3), fontsize=9, **narrow)
    keys = plots.draw_scores(right.subplots(), summary, results, colours, record.metric)
    right.legend(*zip(*keys, strict=True), loc="outside upper center", ncols=3, fontsize=9)
    return figure


def redraw(docs: Path, pictures: bool = True) -> None:
    def drawn(block: re.Match[str]) -> str:
        name, place = block[2], docs / "results" / block[2]
        results, curves, cpu = (read_rows(place / f"{table}.csv") for table in ("results", "curves", "cpu"))
        record, command = read_design(name, None, None, {}).record, results[0]["command"]
        summary, comparisons = summary_rows(record, results), comparison_rows(record, results)
        claims = claim_rows(name, results, summary)
        for table, rows in {"summary": summary, "comparisons": comparisons, "claims": claims}.items():
            if rows:
                write_rows(place / f"{table}.csv", rows, command)
        if pictures:
            (place / "figure.png").write_bytes(picture(record, summary, results, curves))
        made_by = " or ".join(dict.fromkeys(row["made_by"] for row in results))
        parts = [
            *tables(record, summary, comparisons, claims),
            f"![Learning curves and final scores](results/{name}/figure.png)",
            f"`{command}` made [these runs](results/{name}), "
            f"with {fmean(values(cpu, 'cpu_seconds')) / 60:.1f} CPU minutes of training in the mean run. "
            f"They were played by {made_by}.",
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
