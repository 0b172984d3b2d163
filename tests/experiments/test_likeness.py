"""Unlike games and unlike code are never pooled or compared without a word."""

import csv
import json
import sys
from pathlib import Path

import pytest
import tomli_w

import robosoccer
from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.experiments.design import read_design

TASKS = """
from robosoccer import Metric
from robosoccer.games.free_kick.task import FreeKick


class Keeping(FreeKick):
    def __init__(self, settings, worlds):
        super().__init__(settings, worlds)
        self.spec = self.spec._replace(score=Metric(name="time on the ball", of=("duration_s",), unit="s"))
"""
QUICK = {"steps": 100, "worlds": 8, "validate_every": 50, "validation_episodes": 2}


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    """Writes the module `opp` anew, as a user would between two commands."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(body, more=""):
        sys.modules.pop("opp", None)
        Path("opp.py").write_text(f"{more}\ndef opponents(state, command):\n    {body}\n")

    yield write
    sys.modules.pop("opp", None)


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def test_scores_of_a_changed_plugin_are_kept_and_played_again(plugin, capsys):
    variant = {"name": "joint", "policy": "free-kick/joint", "game": {"opponents": "opp:opponents"}}
    design = {"variants": [variant], "scorings": [{"engine": "planar", "episodes": 40}]}
    plugin("pass")
    before = robosoccer.experiment(design, "out", seeds=3).values("joint", "planar")
    files = {path: path.read_bytes() for path in Path("out").rglob("score-*")}
    plugin("command.walk[:, 2:] = 0.0")
    after = robosoccer.experiment(design, "out", seeds=2)
    assert "the source of game.opponents" in capsys.readouterr().err
    assert (
        after.values("joint", "planar")
        == robosoccer.experiment(design, "new", seeds=2).values("joint", "planar")
        != before[:2]
    )
    assert after.values("joint [2]", "planar") == before[2:]  # it was not asked for again, so it stands apart
    assert all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.parametrize("policy", ["free-kick/shoot", "keepaway/hold"])
def test_scores_of_a_script_that_played_otherwise_are_played_again(policy, capsys):
    design = {"variants": [{"name": "a", "policy": policy}], "scorings": [{"engine": "planar", "episodes": 2}]}
    robosoccer.experiment(design, "out", seeds=1)
    [path] = Path("out").rglob("score-*")
    stored = json.loads(path.read_bytes())
    stored["provenance"]["scripts"][policy] = [place + 0.1 for place in stored["provenance"]["scripts"][policy]]
    path.write_text(json.dumps(stored))
    robosoccer.experiment(design, "out", seeds=1)
    assert f"the play of {policy}" in capsys.readouterr().err and len(list(Path("out").rglob("score-*"))) == 2


def test_runs_of_a_changed_plugin_are_neither_pooled_nor_reused(plugin, capsys):
    design = {"preset": "free-kick/joint", "game": {"opponents": "opp:opponents"}, "train": QUICK}
    design |= {
        "learner": {"layers": [8]},
        "variants": [{"name": "a"}],
        "scorings": [{"engine": "planar", "episodes": 2}],
    }
    plugin("pass")
    [first] = robosoccer.experiment(design, "out", seeds=1).results
    plugin("command.walk[:, 2:] = 0.0")
    [again] = robosoccer.experiment(design, "other", seeds=1, reuse=["out"]).results
    assert again.run.provenance != first.run.provenance and "--reuse differ in the source" in capsys.readouterr().err
    robosoccer.experiment(design, "out", seeds=2)
    assert [(row["variant"], row["runs"], row["note"]) for row in table("out/summary.csv")] == [
        ("a", "1", ""),
        ("a [2]", "1", "differs from a in the source of game.opponents"),
    ]
    page = robosoccer.report("out").read_text(encoding="utf-8")
    assert "differs from a in the source of game.opponents" in page and "not finished" not in page


@pytest.mark.parametrize("order", [1, -1])
def test_a_baseline_plays_the_game_of_the_learners(tiny, order):
    Path("size30.toml").write_text(tomli_w.dumps(tiny | {"game": {"size": 30}}))
    variants = [{"name": "learned", "preset": "size30.toml"}, {"name": "b", "policy": "classic-keepaway/hand-coded"}]
    one, other = read_design({"variants": variants[::order]}, None, None, {}).record.variants
    assert one.game == other.game and one.game["size"] == 30


def test_every_table_and_verdict_shows_how_the_games_differ():
    variants = [{"name": f"v{size}", "policy": "classic-keepaway/random", "game": {"size": size}} for size in (20, 30)]
    robosoccer.experiment({"variants": variants}, "out", seeds=2, episodes=5)
    page = robosoccer.report("out")
    for name in ("summary", "results"):
        assert {row["variant"]: row["game"] for row in table(f"out/report/{name}.csv")} == {
            "v20": "size 20",
            "v30": "size 30",
        }
    assert [row["differs"] for row in table("out/report/comparisons.csv")] == ["size 30 against size 20"]
    assert "not like for like: size 30 against size 20" in page.read_text(encoding="utf-8")


def test_the_metric_comes_from_the_task(plugin):
    plugin("pass", TASKS)
    game = {"task": "opp:Keeping", "time_limit": 4}
    design = {
        "game": game,
        "variants": [{"name": "a", "policy": "free-kick/random"}],
        "scorings": [{"engine": "planar"}],
    }
    robosoccer.experiment(design, "out", seeds=2, episodes=5)
    sys.modules.pop("opp")
    page = robosoccer.report("out").read_text(encoding="utf-8")
    assert "Time on the ball (s)" in page and "% capped" in page and "opp" not in sys.modules
    assert "oal rate" not in page and "uccessful" not in page
    design["variants"].append({"name": "b", "policy": "free-kick/random", "game": {"task": ""}})
    with pytest.raises(RobosoccerError, match="one metric"):
        robosoccer.experiment(design, "out")


def test_a_defence_is_compared_with_its_baseline_against_the_same_attack():
    variants = [{"name": "basic", "policy": "free-kick/defence-basic"}]
    variants.append({"name": "learned", "preset": "free-kick/joint", "learner": {"layers": [8]}, "train": QUICK})
    design = {
        "game": {"against": "free-kick/shoot"},
        "variants": variants,
        "scorings": [{"engine": "planar", "episodes": 20}],
    }
    basic = robosoccer.experiment(design, "out", seeds=1).values("basic", "planar")
    assert basic == [pytest.approx(1 - robosoccer.evaluate("free-kick/shoot", engine="planar", episodes=20).score)]
    rows = table(robosoccer.report("out").with_name("summary.csv"))
    assert {(row["metric"], row["game"], row["note"]) for row in rows} == {
        ("stop rate", "side defence, against free-kick/shoot", "")
    }


def test_long_names_that_differ_at_their_ends_keep_their_own_runs():
    variants = [
        {"name": f"{'a very long name ' * 9}{size}", "policy": "classic-keepaway/hold", "game": {"size": size}}
        for size in (20, 25)
    ]
    robosoccer.experiment({"variants": variants[1:]}, "out", seeds=1, episodes=2)
    results = robosoccer.experiment({"variants": variants}, "out", seeds=1, episodes=2).results
    assert len(results) == len(list(Path("out").rglob("score-*"))) == len(list(Path("out/runs").iterdir())) == 2


def test_an_edited_table_and_the_leftovers_of_others_stay():
    Path("e.toml").write_text('[[variants]]\nname = "a"\npolicy = "classic-keepaway/hold"')
    robosoccer.experiment("e.toml", "out", seeds=1, episodes=2)
    for name in ("summary.csv", ".video.7.partial.mp4", ".results.7.partial.csv"):
        Path("out", name).write_text("mine")
    robosoccer.experiment("e.toml", "out", seeds=2, episodes=2)
    assert Path("out/summary.csv").read_text() == "mine" and table("out/summary-2.csv")[0]["runs"] == "2"
    assert [path.name for path in Path("out").glob(".*.partial.*")] == [".video.7.partial.mp4"]
    assert main(["report", "out", "--out", "out"]) == 2
