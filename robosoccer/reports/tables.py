"""Results as tables of text, for the terminal and the report's page."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from robosoccer.experiments.design import Scoring
from robosoccer.experiments.pace import PACE
from robosoccer.experiments.results import Experiment
from robosoccer.experiments.summary import COORDINATION, comparison_rows, cpu_rows, run_rows, summary_rows
from robosoccer.jobs.folders import Row
from robosoccer.tuning.study import Study, shown

MEASURES = {
    "successes": "Share of successful runs",
    "steps_to_success": "Steps to success",
    "early_score": "Early (s)",
    "late_score": "Late (s)",
    "training_hours": "Simulated hours",
    "passes_per_goal": "Passes per goal",
    "receiver_advance_m": "Receiver's advance (m)",
    "receiver_gap_m": "Receiver's gap (m)",
    "receiver_wait_s": "Pass to touch (s)",
}

Columns = dict[str, Callable[[Row], str]]


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def numeric_columns(self) -> list[bool]:
        """Which columns read best when set to the right. The first names the row."""
        columns = enumerate(zip(*self.rows, strict=True))
        return [
            place > 0 and all(re.fullmatch(r"([-+<\d.,%() ]|to|of)*", cell) for cell in column)
            for place, column in columns
        ]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join([self.title, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])


def text_table(title: str, rows: Sequence[Row], columns: Columns, note: str = "") -> TextTable:
    """Columns with nothing in them are left out."""
    cells = {heading: [cell(row) for row in rows] for heading, cell in columns.items()}
    kept = {heading: column for heading, column in cells.items() if any(column)}
    return TextTable(title, list(kept), [list(row) for row in zip(*kept.values(), strict=True)], note)


def _field(name: str, form: str = "") -> Callable[[Row], str]:
    return lambda row: "" if row.get(name) is None else format(row[name], form)


def _span(row: Row, low: str, high: str) -> str:
    return "" if row.get(low) is None else f"{row[low]:.2f} to {row[high]:.2f}"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def score_label(goals: bool) -> str:
    return "Goal rate" if goals else "Possession (s)"


def _scoring_title(scoring: Scoring) -> str:
    if not scoring.engine:
        return scoring.name
    changes = "".join(f", game.{key} {shown(value)}" for key, value in scoring.game.items())
    how = f"{scoring.episodes:,} episodes a run on {scoring.engine}{changes}"
    return how if scoring.name == scoring.engine else f"{scoring.name}: {how}"


def score_tables(experiment: Experiment) -> list[TextTable]:
    """One for each scoring, and one more where coordination was measured."""
    papers = {variant.name: str(variant.paper or "") for variant in experiment.record.variants}
    columns: Columns = {
        "Variant": _field("variant"),
        "Runs": lambda row: f"{row['runs']}" + (f" ({row['diverged']} diverged)" if row["diverged"] else ""),
        score_label(experiment.scores_goals): _field("mean", ".2f"),
        "95% interval": lambda row: _span(row, "low", "high"),
        "SD": _field("sd", ".2f"),
        "Median": lambda row: _field("median", ".2f")(row) if row["runs"] > 2 else "",
        "Successful": lambda row: (
            f"{row['successes']} of {row['runs']} ({_span(row, 'success_low', 'success_high')})"
            if "successes" in row
            else ""
        ),
        "Steps to success": lambda row: (
            f"{row['median_steps_to_success']:,.0f} ({row['reached_success']} of {row['runs']})"
            if row.get("reached_success")
            else ""
        ),
        **{MEASURES[measure]: _field(measure, ".1f") for measure in PACE},
        "Paper": lambda row: papers[row["variant"]] if "paper_score" in row else "",
    }

    def with_interval(measure: str) -> Callable[[Row], str]:
        return lambda row: (
            f"{_field(measure, '.2f')(row)} ({_span(row, f'{measure}_low', f'{measure}_high')})".removesuffix(" ()")
        )

    tables, summary = [], summary_rows(experiment)
    for scoring in experiment.record.scorings:
        rows = [row for row in summary if row["scoring"] == scoring.name]
        note = "Early and late: the mean validation in the first and the last quarter of training."
        paced = any("early_score" in row for row in rows)
        tables.append(text_table(_scoring_title(scoring), rows, columns, note if paced else ""))
        if scoring.coordination and any(measure in row for row in rows for measure in COORDINATION):
            measures = {"Variant": _field("variant")} | {MEASURES[name]: with_interval(name) for name in COORDINATION}
            note = (
                "Advance: how much nearer the ball's destination the receiver came before the pass was struck. "
                "Gap: how far from it the receiver still was. Runs without a goal or a completed pass are left out."
            )
            tables.append(text_table(f"Coordination, {scoring.name}", rows, measures, note))
    return tables


def comparison_table(experiment: Experiment) -> TextTable:
    names = MEASURES | {"score": score_label(experiment.scores_goals)}
    columns: Columns = {
        "Scoring": lambda row: row["scoring"] if experiment.record.scorings[1:] else "",
        "Variant": _field("variant"),
        "Measure": lambda row: names[row["measure"]],
        "Difference": lambda row: format(row["difference"], "+,.0f" if abs(row["difference"]) >= 100 else "+.2f"),
        "Test": _field("test"),
        "p": lambda row: p_text(row["p"]),
        "At 5%": lambda row: "undecided" if row["p"] >= 0.05 else "higher" if row["difference"] > 0 else "lower",
    }
    note = "Two-sided, and not adjusted for the number of tests. Undecided does not mean equal."
    return text_table(f"Against {experiment.record.variants[0].name}", comparison_rows(experiment), columns, note)


def reference_table(experiment: Experiment) -> TextTable:
    rows = [[reference.name, str(reference)] for reference in experiment.record.references]
    return TextTable("Other published results", ["Method", score_label(experiment.scores_goals)], rows)


def run_table(experiment: Experiment) -> TextTable:
    cpu = {(row["variant"], row["seed"]): f"{row['cpu_seconds'] / 60:.1f}" for row in cpu_rows(experiment)}
    columns: Columns = {
        "Variant": _field("variant"),
        "Seed": _field("seed"),
        "Status": _field("status"),
        "Scoring": lambda row: row["scoring"] if experiment.record.scorings[1:] else "",
        score_label(experiment.scores_goals): _field("score", ".2f"),
        "Timeouts": _field("share_timeout", ".0%"),
        "Passes": _field("passes", ".2f"),
        "Falls": _field("falls", ".2f"),
        "Steps": _field("training_steps", ","),
        "Steps to success": _field("steps_to_success", ","),
        "CPU minutes": lambda row: cpu.get((row["variant"], row["seed"]), ""),
    }
    return text_table("Every run", run_rows(experiment), columns)


def _trial_columns(study: Study) -> Columns:
    def setting(key: str) -> Callable[[Row], str]:
        return lambda row: "" if row[key] is None else shown(row[key])

    return {key: setting(key) for key in study.record.search}


def finalist_table(study: Study) -> TextTable:
    """Settings run down the side, since a space is wider than its finalists are many."""
    trials = {row["trial"]: row for row in study.rows()}
    finalists = [finalist for finalist in study.record.finalists if finalist.number in trials]
    rows = [trials[finalist.number] for finalist in finalists]
    columns = {"Score on fresh seeds": _field("fresh_score", ".3f"), "Score in the search": _field("value", ".3f")}
    lines = [[name, *map(cell, rows)] for name, cell in (columns | _trial_columns(study)).items()]
    lines.insert(1, ["Each fresh seed", *(", ".join(f"{score:.2f}" for score in one.scores) for one in finalists)])
    header = ["", *(f"Trial {row['trial']}{'' if place else ' (best)'}" for place, row in enumerate(rows))]
    note = "Scores from the search are chosen for being high; those on fresh seeds decide which trial is best."
    return TextTable("Finalists", header, lines if rows else [], note)


def trial_table(study: Study) -> TextTable:
    columns = {"Trial": _field("trial"), "State": _field("state"), "Value": _field("value", ".3f")}
    return text_table("Every trial", study.rows(), columns | _trial_columns(study) | {"Note": _field("note")})
