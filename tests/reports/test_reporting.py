import csv
import re
import sys

import pytest

from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import replacing
from robosoccer.core.records import write_record
from robosoccer.games.metrics import POSSESSION
from robosoccer.learning.config import load_config
from robosoccer.reports import plots, style
from robosoccer.reports.page import report
from robosoccer.tuning.study import StudyRecord


def table(path):
    with path.open(newline="", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def test_the_page_is_self_contained_and_names_stay_text(staged_experiment, tmp_path, capsys):
    names = ["<script>alert(1)</script>", '=HYPERLINK("x"), y', r"_$\broken{$ 队", "../../up"]
    staged_experiment(tmp_path, dict.fromkeys(names, (0.9, 0.4)), title="<b>{{ 7 * 7 }}</b>")
    assert main(["report", str(tmp_path)]) == 0
    out = tmp_path / "report"
    assert capsys.readouterr() == (f"{out / 'report.html'}\n", "")
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page and "&lt;b&gt;{{ 7 * 7 }}" in page
    assert re.findall(r'(?:src|href)="(.{14})', page) == ["data:image/png"] * 2
    assert "2 of 10 runs successful" in page and "1 of 2 (0.09 to 0.91)" in page
    assert [row["variant"] for row in table(out / "summary.csv")] == [names[0], f"'{names[1]}", *names[2:]]
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_runs_are_grouped_by_config_and_their_plugins_are_not_imported(staged_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "their_code.py").write_text("reward = None")
    for batch in (8, 16):
        for seed in range(3):
            settings = {"learner.batch": batch, "train.seed": seed, "game.reward": "their_code:reward"}
            staged_run(tmp_path / "runs" / f"{batch}-{seed}", [0.1, batch / 20 + seed / 100], settings)
    staged_run(tmp_path / "runs" / "begun", [0.1], settings | {"train.seed": 9}, "unfinished")
    page = report("runs", "runs/8-0")
    rows = table(page.with_name("summary.csv"))
    assert [(row["variant"], row["runs"], row["mean"]) for row in rows] == [
        ("learner.batch 16", "3", "0.81"),
        ("learner.batch 8", "3", "0.41"),
    ]
    assert "1 not finished" in page.read_text(encoding="utf-8")
    assert "their_code" not in sys.modules


def test_a_study_is_reported_without_its_storage(tmp_path):
    trials = [
        {"number": 0, "state": "complete", "value": 9.5, "params": {"learner.batch": 8}, "curve": {50: 1, 100: 9}},
        {"number": 1, "state": "fail", "value": None, "params": {"learner.batch": 4}, "curve": {}, "note": "@<i>"},
    ]
    common = {
        "name": "s",
        "command": "",
        "config": load_config("free-kick/joint").to_table(),
        "search": {"learner.batch": [4, 8]},
        "tune": {},
    }
    record = StudyRecord(trials=trials, finalists=[{"number": 0, "scores": [7, 8]}], **common)
    write_record(tmp_path / "study.json", "study", record)
    page = report(tmp_path)
    assert all(text in page.read_text(encoding="utf-8") for text in ("Trial 0 (best)", "7.500", "@&lt;i&gt;"))
    assert [row["note"] for row in table(page.with_name("trials.csv"))] == ["", "'@<i>"]


def test_a_report_replaces_an_earlier_one_and_nothing_else(staged_experiment, tmp_path):
    for name in "ab":
        staged_experiment(tmp_path / name, {name: []}, title=name)
    out = report(tmp_path / "a", tmp_path / "b", out=tmp_path / "out").parent
    (out / "mine.csv").write_text("mine")
    assert (out / "2-b-summary.csv").exists()
    report(tmp_path / "a", out=out)
    assert sorted(path.name for path in out.glob("[!.]*")) == ["mine.csv", "report.html", "summary.csv"]
    (tmp_path / "a" / "summary.csv").write_text("mine")
    with pytest.raises(RobosoccerError, match="not from a report"):
        report(tmp_path / "a", out=tmp_path / "a")


def test_what_cannot_be_read_gets_one_line(refused, tmp_path):
    assert "no folder" in refused("report", tmp_path / "missing")
    assert "holds no run" in refused("report", tmp_path)
    (tmp_path / "study.json").write_text('{"format": "study", "vers')
    assert "truncated" in refused("report", tmp_path)
    (tmp_path / "study.json").write_text('{"format": "study", "version": 99}')
    assert "newer than this release" in refused("report", tmp_path)


def test_a_diverged_run_counts_in_the_mean_of_loose_runs(staged_run, tmp_path):
    staged_run(tmp_path / "good", [0.9], {"train.seed": 0}, test_score=0.8)
    staged_run(tmp_path / "bad", [0.1], {"train.seed": 1}, "diverged")
    [row] = table(report(tmp_path).with_name("summary.csv"))
    assert (row["runs"], row["mean"]) == ("2", "0.5")


def test_runs_that_were_tested_against_other_opponents_say_so(staged_run, tmp_path):
    for name, opponents in {"a": [], "b": ["free-kick/defence-basic"]}.items():
        staged_run(tmp_path / name, [0.9], {"train.validation_against": opponents}, test_score=0.8)
    page = report(tmp_path).read_text(encoding="utf-8")
    assert "differs from a in the opponents of its validation" in page and "or free-kick/defence-basic." in page


def test_a_report_leaves_alone_what_a_run_below_it_is_writing(staged_run, tmp_path):
    staged_run(tmp_path / "live", [0.9], {})
    with replacing(tmp_path / "live" / "checkpoint.safetensors") as scratch:
        scratch.write_bytes(b"half")
        report(tmp_path / "live", out=tmp_path)
    assert (tmp_path / "live" / "checkpoint.safetensors").read_bytes() == b"half"


def test_an_edited_file_is_neither_replaced_nor_removed(staged_experiment, tmp_path):
    for name in "ab":
        staged_experiment(tmp_path / name, {name: []}, title=name)
    out = report(tmp_path / "a", tmp_path / "b", out=tmp_path / "out").parent
    for name in ("2-b-summary.csv", ".match.7.partial.mp4", ".report.7.partial.html"):
        (out / name).write_text("mine")
    page = report(tmp_path / "a", out=out)
    assert (out / "2-b-summary.csv").read_text() == "mine" and not (out / "1-a-summary.csv").exists()
    assert [path.name for path in out.glob(".*.partial.*")] == [".match.7.partial.mp4"]
    page.write_text("mine")
    with pytest.raises(RobosoccerError, match=r"report\.html has been edited"):
        report(tmp_path / "a", out=out)
    assert page.read_text() == "mine"


def test_a_report_without_checksums_is_kept_beside_the_new_one(staged_experiment, tmp_path):
    staged_experiment(tmp_path, {"a": []})
    (out := tmp_path / "report").mkdir()
    for name, text in {".robosoccer-report": "report.html\n../experiment.json", "report.html": "old"}.items():
        (out / name).write_text(text)
    assert report(tmp_path).read_text() != "old" == (out / "from-0.1.0" / "report.html").read_text()
    assert report(tmp_path).exists()


@pytest.mark.filterwarnings("error:Glyph")
def test_a_flat_curve_and_every_name_are_in_view():
    names = ["共有ネットワーク", "팀", "a long name " * 15 + "0.001"]
    rows = [{"variant": name, "runs": 1, "steps": x, "mean": 20 + x / 1e3} for name in names for x in (1, 2)]

    @style.png
    def draw():
        figure, axes = style.new_axes()
        lines, labels = zip(*plots.draw_curves(axes, rows, style.colours_of(names), POSSESSION), strict=True)
        figure.legend(lines, labels)
        assert axes.get_ylim()[1] > 20.5
        assert labels[:2] == (f"{names[0]} (1)", "\\ud300 (1)") and labels[2].endswith("0.001 (1)")
        return figure

    assert draw().startswith(b"\x89PNG")
