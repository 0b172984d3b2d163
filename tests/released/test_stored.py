"""One thing of each format, as 0.1.0 wrote it. Every simulator has changed since, so no score is compared."""

import csv
import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import robosoccer
from robosoccer.games import provenance

pytestmark = pytest.mark.usefixtures("stored")


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def contents(folder, pattern="*"):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern) if path.is_file()}


@pytest.mark.parametrize("source", ["policy.safetensors", "finished-run"])
def test_a_policy_makes_the_choices_that_it_did(source):
    before, policy = contents("."), robosoccer.load_policy(source)
    policy.join(game := robosoccer.make_game(policy.game))
    blank = game.reset([0], [0])
    with np.load("decided.npz") as then:
        seen, deciding, actions = (then[f"{source}/{name}"] for name in ("observation", "deciding", "action"))
    now = [
        policy.act(blank._replace(observation=one[None], deciding=who[None]))[0]
        for one, who in zip(seen, deciding, strict=True)
    ]
    assert np.array_equal(now, actions) and len(np.unique(actions[deciding])) > 1
    assert len(robosoccer.evaluate(source, episodes=2).episodes) == 2
    assert contents(".") == before


def test_a_policy_starts_a_new_run():
    run = robosoccer.train("finished-run/config.toml", "tuned", init="finished-run", steps=200)
    assert run.finished and run.rows[-1].steps >= 200


def test_a_finished_run_opens_whole_and_is_reported(command):
    run, written = robosoccer.read_run("finished-run"), rows("finished-run/metrics.csv")
    assert run.finished and run.config.train.seed == 3 and run.config.learner.layers == (8,)
    assert run.cpu_seconds == json.loads(Path("finished-run/run.json").read_text())["cpu_seconds"]
    assert [(row.steps, row.validation_score) for row in run.rows] == [
        (int(row["steps"]), float(row["validation_score"])) for row in written
    ]
    command("report finished-run stopped-run --out page")
    assert "finished-run" in Path("page/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("run", ["dqn", "ddpg-joint", "ddpg-independent"])
def test_a_seed_trains_the_dqn_and_the_ddpg_that_it_did(run):
    again = load_file(robosoccer.train(f"{run}/config.toml", "again").policy_path)
    then = load_file(f"{run}/policy.safetensors")
    assert sorted(again) == sorted(then)
    for name, weights in then.items():  # an update moves a weight by about 1e-3; the slack is for other processors
        np.testing.assert_allclose(again[name], weights, rtol=0, atol=5e-5)
    for key in ("steps", "updates", "episodes", "validation_score"):
        assert [row[key] for row in rows("again/metrics.csv")] == [row[key] for row in rows(f"{run}/metrics.csv")]


def test_a_stopped_run_is_finished(command):
    stopped = robosoccer.read_run("stopped-run")
    assert not stopped.finished and len(stopped.rows) == 2
    assert "its open episodes start again" in command("train --resume stopped-run").err  # the robots have changed
    run = robosoccer.read_run("stopped-run")
    assert run.finished and run.rows[-1].steps >= 600 and run.rows[-1].updates > stopped.rows[-1].updates > 0
    assert [(row.steps, row.updates, row.validation_score) for row in run.rows[:2]] == [
        (row.steps, row.updates, row.validation_score) for row in stopped.rows
    ]
    assert len(robosoccer.evaluate("stopped-run", engine="planar", episodes=2).episodes) == 2


@pytest.mark.parametrize(
    ("run", "changed"), [("finished-run", ["the classic simulator"]), ("stopped-run", ["the calibration"])]
)
def test_a_run_counts_as_made_by_the_simulator_of_its_release(run, changed):
    engine = robosoccer.read_run(run).config.train.engine
    assert robosoccer.evaluate(run, engine=engine, episodes=1).changed_since_training == changed


@pytest.mark.parametrize("name", ["planar.npz", "bullet.npz"])
def test_a_recording_is_replayed_whole(name):
    replayed = robosoccer.watch(name, video="again.mp4", plot="again.png", record="again.npz", size=(96, 64), speed=16)
    assert Path("again.mp4").stat().st_size > 500 and Path("again.png").stat().st_size > 500
    with np.load(name) as then, np.load("again.npz") as now:
        episodes = json.loads(str(then["header"]))["episodes"]
        assert [list(take.episode[:5]) for take in replayed.takes] == [list(one.values()) for one in episodes]
        for key in set(then) - {"header"}:
            np.testing.assert_array_equal(now[key], then[key])


# As the changelog says: the preset has changed, so a study or an experiment goes on with the config of one of its runs.
KEEPERS = tomllib.loads((Path(__file__).parent / "stored/experiment/runs/shared/seed-0/config.toml").read_text())
SPACE = {"learner.rate": {"low": 1e-4, "high": 1e-2, "log": True}}
SMALL = {"tune.episodes": 5, "tune.finalists": 1, "tune.final_seeds": 1}


@pytest.fixture
def same_simulator(monkeypatch):
    """Work goes on only under the simulator that began it, so let 0.1.0's classic one pass for today's."""
    monkeypatch.setitem(provenance._PROBES, "classic", provenance._Probe(slack=np.inf))


def test_a_study_is_reported_and_does_not_go_on_under_another_simulator():
    assert "learner.rate" in robosoccer.report("study").read_text(encoding="utf-8")
    then = rows("study/trials.csv")
    with pytest.raises(robosoccer.RobosoccerError, match="classic simulator"):
        robosoccer.tune(KEEPERS, "study", space=SPACE, trials=3, steps=400, seeds=1, overrides=SMALL)
    assert rows("study/trials.csv") == then


@pytest.mark.usefixtures("same_simulator")
def test_a_study_is_continued():
    then, runs = rows("study/trials.csv"), contents("study/trials", "*.safetensors")
    study = robosoccer.tune(KEEPERS, "study", space=SPACE, trials=3, steps=400, seeds=1, overrides=SMALL)
    now = rows("study/trials.csv")
    assert len(now) == 3 and runs.items() < contents("study/trials", "*.safetensors").items()
    for old, new in zip(then, now, strict=False):
        assert [new[key] for key in ("state", "value", "learner.rate")] == [
            old[key] for key in ("state", "value", "learner.rate")
        ]
    assert robosoccer.load_config(study.best_path).learner.rate == study.best.params["learner.rate"]


@pytest.mark.usefixtures("same_simulator")
def test_an_experiment_is_reported_continued_and_reused():
    assert "hand-coded" in robosoccer.report("experiment").read_text(encoding="utf-8")
    then, runs = rows("experiment/results.csv"), contents("experiment/runs", "*.safetensors")
    variants = [{"name": "shared"}, {"name": "hand-coded", "policy": "classic-keepaway/hand-coded"}]
    design, sizes = KEEPERS | {"variants": variants}, {"steps": 400, "episodes": 5}
    reused = robosoccer.experiment(design, "second", seeds=2, reuse=["experiment"], **sizes)
    continued = robosoccer.experiment(design, "experiment", seeds=3, **sizes)
    assert runs.items() < contents("experiment/runs", "*.safetensors").items()
    for variant in ("shared", "hand-coded"):
        scores = pytest.approx([float(row["score"]) for row in then if row["variant"] == variant])
        *kept, _ = continued.values(variant, "classic")
        assert kept == scores and len(reused.values(variant, "classic")) == 2
    assert set(contents("second/runs", "policy.safetensors").values()) == set(runs.values())
    assert len(rows("experiment/results.csv")) == 6
