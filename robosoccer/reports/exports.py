"""A report's results for other tools: LaTeX, and InstaDeep's marl-eval."""

import json
import re

import numpy as np

from robosoccer.evaluation.text import TextTable
from robosoccer.experiments.results import Experiment
from robosoccer.experiments.summary import CURVE_POINTS, games

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {letter: f"{{{letter}}}" for letter in "[*"}  # after the end of a row, these would be its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def latex(table: TextTable) -> str:
    """A `tabular` for the booktabs package, under its title and note as a comment."""
    header, *rows = (
        " & ".join(" ".join(cell.split()).translate(_ESCAPES) for cell in row) + r" \\"
        for row in (table.header, *table.rows)
    )
    columns = "".join("r" if numeric else "l" for numeric in table.numeric_columns())
    lines = [" ".join(f"% {table.title}. {table.note}".split()), rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    return "\n".join([*lines, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def marl_eval(experiment: Experiment) -> tuple[str, str]:
    """The trained variants' validations and their scores under the first scoring, and words for any runs left out.

    marl-eval needs equally many runs of every algorithm, all measured at the same steps.
    """
    record, scoring = experiment.record, experiment.record.scorings[0]
    played, found = games(record, scoring), {}
    alike = len(set(played.values())) == 1
    for variant in record.variants:
        scored = [
            (result.run.rows, score.measures["score"])
            for result in experiment.of(variant.name)
            if result.run and result.run.rows and (score := result.scores.get(scoring.name)) and score.measures
        ]
        if scored:
            aside = "; ".join(filter(None, ["" if alike else played[variant.name], experiment.notes[variant.name]]))
            found[(f"{variant.name} ({aside})" if aside else variant.name).replace(",", ";")] = scored
    if not found:
        return "", ""
    count, metric = min(map(len, found.values())), re.sub(r"\W+", "_", record.metric.name.lower())
    curves = [rows for runs in found.values() for rows, _ in runs[:count]]
    first, last = (max(rows[place].steps for rows in curves) for place in (0, -1))
    steps = np.unique(np.linspace(first, last, min(CURVE_POINTS, max(map(len, curves)))).round().astype(int)).tolist()
    algorithms: dict[str, dict[str, object]] = {name: {} for name in found}
    for name, runs in found.items():
        for number, (rows, final) in enumerate(runs[:count], 1):
            scores = np.interp(steps, [row.steps for row in rows], [row.validation_score for row in rows]).tolist()
            points = enumerate(zip(steps, scores, strict=True), 1)
            run = {f"step_{place}": {"step_count": step, metric: [score]} for place, (step, score) in points}
            algorithms[name][f"run_{number}"] = run | {"absolute_metrics": {metric: [final]}}
    game = played[record.variants[0].name] if alike else ""
    task = " ".join(filter(None, [record.variants[0].game["name"], scoring.engine, game]))
    left = sum(bool(result.run) for result in experiment.results) - len(curves)
    note = f"marl-eval.json needs as many scored runs of each variant, so it has the first {count}, and lacks {left}."
    return json.dumps({"robosoccer": {task: algorithms}}), note if left else ""
