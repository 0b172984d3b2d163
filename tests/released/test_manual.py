"""The 0.1.0 manual's Python, one file for each page, and its commands with smaller budgets."""

import json
import sys
from pathlib import Path
from types import ModuleType

import pytest

import robosoccer

PAGES = sorted(Path(__file__).with_name("manual").glob("*.txt"))
CHECKS = "--train.validation_episodes 2 --train.test_episodes 2 --train.worlds 4"
TRAIN = f"--steps 100 {CHECKS}"
FEW = "--episodes 1"
FILM = f"{FEW} --size 96x64 --fps 2"
MY_TOML = """
preset = "free-kick/independent"

[game]
defender = false

[team]
shared = false

[train]
steps = 1_000_000
"""
SEARCH = """
preset = "classic-keepaway/homogeneous"

[search]
learner.rate = { low = 1e-5, high = 3e-3, log = true }
learner.gamma = { low = 0.9, high = 1.0, step = 0.05 }
learner.batch = { low = 16, high = 256 }
learner.layers = [[64, 64], [200, 30]]
team.shared = [true, false]

[tune]
seeds = 2
"""
DESIGN = """
title = "Do n-step returns help?"
preset = "free-kick/joint"
seeds = 10
train.steps = 2_000_000

[[variants]]
name = "one step"
train.n_step = 1

[[variants]]
name = "three steps"
train.n_step = 3

[[variants]]
name = "scripted"
policy = "free-kick/scripted"

[[scorings]]
engine = "bullet"
episodes = 100
coordination = true

[[scorings]]
name = "fast defender"
engine = "planar"
game.opponent_speed = 0.25
"""
MINE = """
def statues(state, command):
    command.walk[:, 2:] = 0.0


def reward(state, turn):
    return turn.reward - 0.1 * turn.elapsed[:, None]
"""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_python_of_a_page_runs(page, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", script := ModuleType("__main__"))
    exec(compile(page.read_text(encoding="utf-8"), page, "exec"), vars(script))


def test_list(command):
    listed = command("robosoccer list").out
    for name in ("free-kick/joint", "keepaway/hand-coded", "classic-keepaway/homogeneous-paper", "free-kick/teams"):
        assert name in listed


def test_evaluate(command):
    assert "free-kick" in command("robosoccer evaluate free-kick/scripted --episodes 2 --workers 2").out
    command(f"robosoccer evaluate classic-keepaway/random --game.keepers 4 --game.takers 3 --game.size 25 {FEW}")
    result = json.loads(command(f"robosoccer evaluate classic-keepaway/hand-coded --game.size 25 {FEW} --json").out)
    assert {"game", "engine", "policy", "score", "interval", "episodes"} <= set(result)
    assert {"seed", "outcome", "duration_s", "passes", "falls"} <= set(result["episodes"][0])
    assert result["score"] == result["episodes"][0]["duration_s"]


def test_watch(command):
    command(f"robosoccer watch free-kick/joint --video goal.mp4 {FILM}")
    command(f"robosoccer watch keepaway/hand-coded --video keepaway.gif --speed 4 --game.time_limit 2 {FILM}")
    command(f"robosoccer watch classic-keepaway/hand-coded --video keepaway.mp4 {FILM}")
    command("robosoccer watch free-kick/scripted --episodes 3 --record match.npz --plot match.png --engine planar")
    command(f"robosoccer watch match.npz --seed 2 --video replay.mp4 {FILM}")
    for name in ("goal.mp4", "keepaway.gif", "keepaway.mp4", "match.png", "replay.mp4"):
        assert Path(name).stat().st_size > 500


def test_train_keepers(command):
    command(f"robosoccer train keepaway/heterogeneous --out runs/keepers --seed 3 {TRAIN}")
    command("robosoccer train --resume runs/keepers")
    command(f"robosoccer evaluate runs/keepers --game.size 5 --game.time_limit 2 {FEW}")
    command(f"robosoccer watch runs/keepers --video keepers.mp4 --speed 4 --game.time_limit 2 {FILM}")
    command(f"robosoccer train keepaway/homogeneous --out runs/shared {TRAIN}")
    command(f"robosoccer train classic-keepaway/heterogeneous-paper --out runs/paper {TRAIN}")
    command(f"robosoccer train classic-keepaway/homogeneous --game.keepers 4 --game.takers 3 --game.size 25 {TRAIN}")
    assert robosoccer.read_run("runs/classic-keepaway-homogeneous-1").config.game.keepers == 4
    command("robosoccer report runs/keepers runs/shared --out cmp")
    assert Path("cmp/report.html").exists()


def test_train_attackers(command):
    Path("my.toml").write_text(MY_TOML)
    command(f"robosoccer train free-kick/joint {TRAIN}")
    command("robosoccer evaluate runs/free-kick-joint-1 --engine planar --json --episodes 2")
    command(
        "robosoccer train free-kick/joint --engine bullet --init runs/free-kick-joint-1 --steps 4"
        " --train.updates_per_decision 1 --game.time_limit 2 --train.validation_episodes 1 --train.test_episodes 1"
        " --train.worlds 1"
    )
    command(f"robosoccer train free-kick/independent --out runs/attackers {TRAIN}")
    command(f"robosoccer evaluate runs/attackers --game.defender false --game.time_limit 2 {FEW}")
    command(f"robosoccer train my.toml --learner.algorithm td3 --learner.layers '[128, 128]' --out mine {TRAIN}")
    config = robosoccer.read_run("mine").config
    assert (config.learner.algorithm, config.learner.layers, config.game.defender) == ("td3", (128, 128), False)


def test_own_code(command, monkeypatch):
    Path("mine.py").write_text(MINE)
    monkeypatch.setitem(sys.modules, "mine", None)  # so that the module is forgotten afterwards
    del sys.modules["mine"]
    command(f"robosoccer evaluate free-kick/scripted --game.opponents mine:statues --engine planar {FEW}")
    command(f"robosoccer train free-kick/joint --out run --game.reward mine:reward {TRAIN}")
    command("robosoccer train --resume run --game.reward mine:reward")
    assert "reward_custom" in Path("run/metrics.csv").read_text()


@pytest.mark.parametrize("config", ["free-kick/joint", "search.toml"])
def test_tune(command, config):
    Path("search.toml").write_text(SEARCH)
    finals = "--tune.episodes 2 --tune.finalists 1 --tune.final_seeds 1"
    command(f"robosoccer tune {config} --out runs/study --trials 2 {TRAIN} {finals}")
    command("robosoccer train runs/study/best.toml --steps 100 --out best")
    assert robosoccer.read_run("best").finished


def test_experiment(command):
    Path("design.toml").write_text(DESIGN)
    short = f"--seeds 1 {FEW} {TRAIN}"
    command(f"robosoccer experiment design.toml --out runs/mine {short} --game.time_limit 2")
    command(f"robosoccer experiment free-kick/teams --out runs/teams {short} --game.time_limit 2")
    command("robosoccer report runs/teams")
    command(f"robosoccer experiment classic-keepaway/teams --out runs/keepers {short}")
    command(f"robosoccer experiment classic-keepaway/benchmark --out runs/benchmark --reuse runs/keepers {short}")
    assert Path("runs/teams/report/report.html").exists() and Path("runs/benchmark/summary.csv").exists()
