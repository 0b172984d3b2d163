import csv
import json
import re

import pytest

from robosoccer.evaluation.text import TextTable
from robosoccer.reports.exports import latex
from robosoccer.reports.page import report


@pytest.fixture(scope="module")
def out(staged_experiment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    staged_experiment(folder, {"rate 1e-3, n_step": [0.1, 0.8, 0.9, 0.94, 1.0], "few": [0.2, None, 0.4, 0.6]})
    return report(folder).parent


@pytest.mark.parametrize("name", ["scores", "curves"])
def test_figures_for_a_paper_are_a_column_wide_with_real_fonts_and_no_date(out, name):
    pdf, svg = (out / f"{name}.pdf").read_bytes(), (out / f"{name}.svg").read_text(encoding="utf-8")
    assert re.search(rb"/MediaBox \[ 0 0 234 ", pdf) and 'width="234pt"' in svg
    assert b"/Type3" not in pdf and b"CreationDate" not in pdf and "dc:date" not in svg


def test_enough_runs_have_an_interquartile_mean(out):
    with (out / "summary.csv").open(encoding="utf-8") as lines:
        assert [row["iqm"] for row in csv.DictReader(lines)] == ["0.88", ""]


def test_the_latex_table_has_the_summarys_figures(out):
    assert r"rate 1e-3, n\_step & 5 & 0.75 (0.29 to 1.00) \\" in (out / "table.tex").read_text(encoding="utf-8")


def test_names_stay_text_in_latex():
    lines = latex(TextTable("a\n\\input{x}", ["Variant"], [["[1] \\input{x}\n\n50% & $"]])).splitlines()
    assert lines[0] == r"% a \input{x}." and lines[5] == r"{[}1] \textbackslash{}input\{x\} 50\% \& \$ \\"


def test_marl_eval_gets_equal_counts_and_the_final_scores(out):
    [algorithms] = json.loads((out / "marl-eval.json").read_bytes())["robosoccer"].values()
    assert list(algorithms) == ["rate 1e-3; n_step", "few"]
    finals = [[run.pop("absolute_metrics")["goal_rate"] for run in runs.values()] for runs in algorithms.values()]
    assert finals == [[[0.1], [0.8], [0.9]], [[0.2], [0.4], [0.6]]]
    for run in (run for runs in algorithms.values() for run in runs.values()):
        assert [step["step_count"] for step in run.values()] == list(range(100, 1300, 100))
    assert [step["goal_rate"] for step in algorithms["few"]["run_2"].values()][:3] == [[0.0], [0.0], [0.4]]
    assert "it has the first 3, and lacks 3" in (out / "report.html").read_text(encoding="utf-8")


def test_a_validation_that_chose_the_policy_is_no_absolute_metric(staged_run, tmp_path):
    staged_run(tmp_path / "run", [0.9], {})
    assert not report(tmp_path).with_name("marl-eval.json").exists()
