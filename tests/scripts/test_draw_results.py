"""The results page says what its committed tables say."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

import robosoccer

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "scripts" / "draw_results.py"))


def test_the_page_and_the_summaries_follow_from_the_runs(script, tmp_path):
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    derived = ("summary.csv", "comparisons.csv", "claims.csv")
    shutil.copytree(ROOT / "docs" / "results", tmp_path / "results", ignore=shutil.ignore_patterns("*.png", *derived))
    (tmp_path / "results.md").write_text(script["DRAWN"].sub(r"\1\3", page), encoding="utf-8")
    script["redraw"](tmp_path, pictures=False)
    assert (tmp_path / "results.md").read_text(encoding="utf-8") == page
    for path in (path for name in derived for path in (ROOT / "docs").glob(f"results/*/*/{name}")):
        again = script["read_rows"](tmp_path / path.relative_to(ROOT / "docs"))
        assert again == [pytest.approx(row) for row in script["read_rows"](path)]


def test_each_figure_in_a_verdict_stands_in_its_sections_tables(script):
    page, checked = (ROOT / "docs" / "results.md").read_text(encoding="utf-8"), 0
    for section in page.split("\n### ")[1:]:
        drawn = script["DRAWN"].search(section)
        prose = re.sub(r"^\|[^|]*", "", section[: drawn.start()], flags=re.MULTILINE)  # less the paper's claims
        for figure in re.findall(r"\d+\.\d+(?![\d]| ±)|\d+%", prose):
            assert figure in section[drawn.start() :], section.splitlines()[0]
            checked += 1
    assert checked > 5


def test_an_experiment_reaches_the_page_with_its_command(script, tmp_path):
    sizes = {"seeds": 2, "steps": 100, "episodes": 3, "overrides": {"train.validation_episodes": 2}}
    sizes["overrides"]["train.test_episodes"] = 0
    experiment = robosoccer.experiment("classic-keepaway/teams", tmp_path / "teams", **sizes)
    (tmp_path / "results.md").write_text("Ours.\n<!-- classic-keepaway/teams -->\nstale\n<!-- end -->\n")
    script["collect"](tmp_path / "teams", tmp_path)
    script["redraw"](tmp_path)
    page = (tmp_path / "results.md").read_text(encoding="utf-8")
    assert page.startswith("Ours.") and "stale" not in page and experiment.record.command in page
    assert f"| homogeneous | 2 | {sum(experiment.values('homogeneous', 'classic')) / 2:.2f} (" in page
    assert "| 19.6 ± 1.1 (ours " in page and list(tmp_path.rglob("figure.png"))

    next((tmp_path / "teams").rglob("score-*.json")).unlink()
    with pytest.raises(SystemExit, match="not yet scored"):
        script["collect"](tmp_path / "teams", tmp_path)


@pytest.mark.parametrize(("target", "game"), [("free-kick-paper", "free-kick"), ("keepaway-paper", "classic-keepaway")])
def test_one_command_runs_every_experiment_of_a_paper(script, tmp_path, target, game):
    recorder = tmp_path / "robosoccer"
    recorder.write_text('#!/bin/sh\necho "$1 $2"\n')
    recorder.chmod(0o755)
    command = ["make", "--silent", "--old-file=.venv/installed", target, f"BIN={tmp_path}", f"PAPERS={tmp_path}"]
    calls = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.splitlines()
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    sections = [f"experiment {block[2]}" for block in script["DRAWN"].finditer(page) if block[2].startswith(game)]
    assert calls == [*sections, f"report {tmp_path}/{game}"]
