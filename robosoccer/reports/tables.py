"""Experiments and studies as tables of text, for the terminal and the report's page."""

from collections.abc import Sequence

from robosoccer.evaluation.text import Cell, Columns, TextTable, beside, capped, field, heading, span, text_table
from robosoccer.experiments.record import ExperimentRecord, Scoring
from robosoccer.experiments.summary import COORDINATION
from robosoccer.games.metrics import Metric
from robosoccer.games.play import GOALS
from robosoccer.jobs.folders import Row
from robosoccer.tuning.study import Study, shown


def measure_names(metric: Metric) -> dict[str, str]:
    unit = f" ({metric.unit})" if metric.unit else ""
    return {
        "score": heading(metric.label),
        "successes": "Share of successful runs",
        "steps_to_success": "Steps to success",
        "early_score": f"Early{unit}",
        "late_score": f"Late{unit}",
        "passes_per_goal": "Passes per goal",
        "receiver_advance_m": "Receiver's advance (m)",
        "receiver_gap_m": "Receiver's gap (m)",
        "receiver_wait_s": "Pass to touch (s)",
    }


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def runs_text(row: Row) -> str:
    return f"{row['runs']}" + (f" ({row['diverged']} diverged)" if row["diverged"] else "")


def varying(rows: Sequence[Row], name: str) -> Cell:
    """Blank if every row has the same."""
    return field(name if len({row.get(name) for row in rows}) > 1 else "")


def _how(scoring: Scoring) -> str:
    return f"{scoring.episodes:,} episodes a run on {scoring.engine}" if scoring.engine else ""


def overview(record: ExperimentRecord, summary: Sequence[Row]) -> TextTable:
    """Every variant under every scoring."""
    cells = {(row["variant"], row["scoring"]): row for row in summary}
    rows = [cells[variant.name, record.scorings[0].name] for variant in record.variants]

    def under(scoring: str, cell: Cell) -> Cell:
        return lambda row: cell(cells[row["variant"], scoring])

    def across(cell: Cell) -> Cell:
        """Each different thing that the scorings say."""
        return lambda row: "; ".join(filter(None, dict.fromkeys(under(name, cell)(row) for name in names)))

    names = [scoring.name for scoring in record.scorings]
    games = {name: varying([row for row in summary if row["scoring"] == name], "game") for name in names}
    columns: Columns = {"Variant": field("variant"), "Game": across(lambda row: games[row["scoring"]](row))}
    columns["Runs"] = across(runs_text)
    for name in names:
        title = f"{name} " if name in ("Variant", "Game", "Runs", "Note") else name
        columns[title] = under(name, beside(beside(field("mean", ".2f"), span()), capped()))
    columns["Note"] = across(field("note"))
    how = " or ".join(filter(None, dict.fromkeys(map(_how, record.scorings))))
    note = f"Means{how and f' of {how}'}, with their 95% intervals."
    return text_table(heading(record.metric.label), rows, columns, note)


def score_tables(record: ExperimentRecord, summary: Sequence[Row]) -> list[TextTable]:
    """One for each scoring, one more where coordination was measured, and the overview of several scorings."""
    names = measure_names(record.metric)
    papers = {variant.name: str(variant.paper or "") for variant in record.variants}
    columns: Columns = {
        "Runs": runs_text,
        names["score"]: beside(field("mean", ".2f"), capped()),
        "95% interval": span(),
        "SD": field("sd", ".2f"),
        "Median": lambda row: field("median", ".2f")(row) if row["runs"] > 2 else "",
        "IQM": beside(field("iqm", ".2f"), span("iqm_")),
        "Successful": beside(
            lambda row: "{successes} of {runs}".format(**row) if "successes" in row else "", span("success_")
        ),
        "Steps to success": beside(
            field("median_steps_to_success", ",.0f"), lambda row: "{reached_success} of {runs}".format(**row)
        ),
        **{
            names[f"{when}_score"]: beside(field(f"{when}_score", ".2f"), capped(f"{when}_capped"))
            for when in ("early", "late")
        },
        "Simulated hours": field("training_hours", ".1f"),
        "Trained with": field("trained_with"),
        "Paper": lambda row: papers[row["variant"]] if "paper_score" in row else "",
    }
    tables = []
    for scoring in record.scorings:
        rows = [row for row in summary if row["scoring"] == scoring.name]
        first: Columns = {"Variant": field("variant"), "Game": varying(rows, "game")}
        title = ": ".join(filter(None, ["" if scoring.name == scoring.engine else scoring.name, _how(scoring)]))
        title += f" ({rows[0]['game']})" if rows[0]["game"] and not first["Game"](rows[0]) else ""
        note = "Early and late: the mean validation in the first and the last quarter of training, in its own game."
        note *= any("early_score" in row for row in rows)
        note = ("IQM: the mean of the middle half of the runs. " * any("iqm" in row for row in rows) + note).strip()
        tables.append(text_table(title, rows, first | columns | {"Note": field("note")}, note))
        if scoring.coordination and any(measure in row for row in rows for measure in COORDINATION):
            measures = {names[name]: beside(field(name, ".2f"), span(f"{name}_")) for name in COORDINATION}
            note = (
                "Advance: how much nearer the ball's destination the receiver came before the pass was struck. "
                "Gap: how far from it the receiver still was. Runs without a goal or a completed pass are left out."
            )
            tables.append(
                text_table(f"Coordination, {scoring.name}", rows, first | measures | {"Note": field("note")}, note)
            )
    return [overview(record, summary), *tables] if record.scorings[1:] else tables


def comparison_table(record: ExperimentRecord, rows: Sequence[Row]) -> TextTable:
    def form(row: Row) -> str:
        return "+,.0f" if row["measure"] == "steps_to_success" else "+.2f"

    def verdict(row: Row) -> str:
        word = "undecided" if row["p"] >= 0.05 else "higher" if row["difference"] > 0 else "lower"
        return f"{word}, but not like for like: {row['differs']}" if row["differs"] else word

    columns: Columns = {
        "Scoring": field("scoring" if record.scorings[1:] else ""),
        "Variant": field("variant"),
        "Measure": lambda row: measure_names(record.metric)[row["measure"]],
        "Difference": beside(
            lambda row: format(row["difference"], form(row)), lambda row: capped()(row) and f"up to {capped()(row)}"
        ),
        "95% interval": lambda row: span("", form(row))(row),
        "Test": field("test"),
        "p": lambda row: p_text(row["p"]),
        "At 5%": verdict,
    }
    note = "Two-sided, and not adjusted for the number of tests. Undecided does not mean equal."
    return text_table(f"Against {record.variants[0].name}", rows, columns, note)


def run_table(record: ExperimentRecord, rows: Sequence[Row], cpu: Sequence[Row]) -> TextTable:
    minutes = {(row["variant"], row["seed"]): f"{row['cpu_seconds'] / 60:.1f}" for row in cpu}
    columns: Columns = {
        "Variant": field("variant"),
        "Game": varying(rows, "game"),
        "Seed": field("seed"),
        "Status": field("status"),
        "Scoring": varying(rows, "scoring"),
        heading(record.metric.label): field("score", ".2f"),
        "Timeouts": lambda row: "" if f"mean_{GOALS[0]}" in row else field("share_timeout", ".0%")(row),
        "Passes": field("passes", ".2f"),
        "Falls": field("falls", ".2f"),
        "Steps": field("training_steps", ","),
        "Steps to success": field("steps_to_success", ","),
        "CPU minutes": lambda row: minutes.get((row["variant"], row["seed"]), ""),
        "Made by": varying(rows, "made_by"),
    }
    return text_table("Every run", rows, columns)


def _trial_columns(study: Study) -> Columns:
    def setting(key: str) -> Cell:
        return lambda row: "" if row[key] is None else shown(row[key])

    return {key: setting(key) for key in study.record.search}


def finalist_table(study: Study) -> TextTable:
    """Settings run down the side, since a space is wider than its finalists are many."""
    trials = {row["trial"]: row for row in study.rows()}
    finalists = [finalist for finalist in study.record.finalists if finalist.number in trials]
    rows = [trials[one.number] | {"each": one.scores, "fresh_capped": one.capped} for one in finalists]
    columns: Columns = {
        "Score on fresh seeds": beside(field("fresh_score", ".3f"), capped("fresh_capped")),
        "Each fresh seed": lambda row: ", ".join(f"{score:.2f}" for score in row["each"]),
        "Score in the search": beside(field("value", ".3f"), capped()),
    }
    lines = [[name, *map(cell, rows)] for name, cell in (columns | _trial_columns(study)).items()]
    header = ["", *(f"Trial {row['trial']}{'' if place else ' (best)'}" for place, row in enumerate(rows))]
    note = "Scores from the search are chosen for being high; those on fresh seeds decide which trial is best."
    return TextTable("Finalists", header, lines if rows else [], note)


def trial_table(study: Study) -> TextTable:
    columns = {"Trial": field("trial"), "State": field("state"), "Value": beside(field("value", ".3f"), capped())}
    return text_table("Every trial", study.rows(), columns | _trial_columns(study) | {"Note": field("note")})
