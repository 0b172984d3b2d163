import csv
import json
import subprocess

import pytest
import tomli_w

from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.locks import locked
from robosoccer.evaluation.evaluate import evaluate
from robosoccer.experiments.catalog import experiment_names
from robosoccer.experiments.design import read_design
from robosoccer.experiments.experiment import experiment as run_experiment
from robosoccer.experiments.results import read_experiment
from robosoccer.jobs.training import deciding_settings


@pytest.fixture
def design(tiny):
    variants = [{"name": "shared"}, {"name": "one each", "team": {"shared": False}}]
    return tiny | {"seeds": 2, "variants": variants, "scorings": [{"episodes": 10}]}


def table(path):
    with path.open(newline="") as lines:
        return list(csv.DictReader(lines))


def written(out):
    """When each run's policy was written."""
    return {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/policy.safetensors")}


def numbers(out):
    files = [out / "results.csv", out / "summary.csv", *out.glob("runs/*/*/metrics.csv"), *written(out)]
    return {path.relative_to(out): path.read_bytes() for path in files}


def test_serial_local_and_a_cluster_that_loses_a_worker_agree(
    design, tmp_path, monkeypatch, dask_cluster, launch, wait_for, wait_until_gone
):
    monkeypatch.chdir(tmp_path)
    design["train"] = design["train"] | {"steps": 3000, "checkpoint_seconds": 0.02}
    (tmp_path / "design.toml").write_text(tomli_w.dumps(design))
    run_experiment("design.toml", "serial/out")
    assert main(["experiment", "design.toml", "--out", "local/out", "--workers", "2"]) == 0

    address, workers = dask_cluster(2)
    words = ["experiment", "design.toml", "--out", "dask/out", "--scheduler", address]
    command = launch("-m", "robosoccer", *words, stdout=subprocess.DEVNULL)

    def caught_midway():
        """A worker, and its child stopped in a run that has a checkpoint but no end."""
        for worker in workers:
            for child in worker.children():
                child.suspend()
                held = [file.path for file in child.open_files() if file.path.endswith("/.lock")]
                for run in (tmp_path.joinpath(path).parent for path in held):
                    if (run / "checkpoint.safetensors").exists() and "unfinished" in (run / "run.json").read_text():
                        return worker, child
                child.resume()
        return None

    worker, child = wait_for(caught_midway)
    worker.kill()
    wait_until_gone([worker])
    child.resume()
    wait_until_gone([child])
    assert command.wait(240) == 0

    serial = numbers(tmp_path / "serial/out")
    assert len(serial) == 2 + 2 * 4
    assert numbers(tmp_path / "local/out") == serial
    assert numbers(tmp_path / "dask/out") == serial


def test_more_seeds_variants_and_scorings_add_only_what_is_new(design, tmp_path):
    run_experiment(design, tmp_path, seeds=1)
    before = written(tmp_path)
    design["variants"].append({"name": "scripted", "policy": "classic-keepaway/random"})
    design["scorings"].append({"name": "wide", "episodes": 5, "game": {"size": 30}})
    experiment = run_experiment(design, tmp_path, seeds=2)
    assert len(before) == 2 and len(written(tmp_path)) == 4 and before.items() <= written(tmp_path).items()

    rows = table(tmp_path / "results.csv")
    assert len(rows) == 3 * 2 * 2
    assert {row["command"] for row in rows} == {f"robosoccer experiment FILE.toml --out {tmp_path.name} --seeds 2"}
    again = evaluate(tmp_path / "runs/one-each/seed-1", episodes=5, seed=5, game={"size": 30})
    assert experiment.values("one each", "wide")[1] == again.score
    assert experiment.values("scripted", "classic")[0] == evaluate("classic-keepaway/random", episodes=10).score
    assert len(run_experiment(design, tmp_path, seeds=1).results) == 6  # asking for fewer hides no seed


def test_changed_settings_a_foreign_folder_and_company_are_refused(design, tmp_path):
    run_experiment(design, tmp_path / "out", seeds=1)
    before = numbers(tmp_path / "out")
    with pytest.raises(RobosoccerError, match=r"train\.steps was 600 and is now 700"):
        run_experiment(design, tmp_path / "out", steps=700)
    with locked(tmp_path / "out"), pytest.raises(RobosoccerError, match="in use"):
        run_experiment(design, tmp_path / "out")
    with pytest.raises(RobosoccerError, match="holds no experiment"):
        run_experiment(design, tmp_path)
    assert numbers(tmp_path / "out") == before and list(tmp_path.iterdir()) == [tmp_path / "out"]


def test_a_truncated_checkpoint_fails_its_run_alone(design, tmp_path, interrupt_at):
    interrupt_at(6)
    with pytest.raises(KeyboardInterrupt, match="same command"):
        run_experiment(design, tmp_path)
    checkpoint = tmp_path / "runs/one-each/seed-0/checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    with pytest.raises(RobosoccerError, match=r"1 of 4 runs failed.*checkpoint\.safetensors is truncated"):
        run_experiment(design, tmp_path)
    assert [bool(row["score"]) for row in table(tmp_path / "results.csv")] == [True, True, False, True]
    checkpoint.unlink()
    assert len(run_experiment(design, tmp_path).values("one each", "classic")) == 2


@pytest.mark.parametrize("file", ["checkpoint", "score-", "experiment"])
def test_a_full_disk_gets_one_line_and_earlier_results_still_open(design, tmp_path, full_disk, file):
    del design["variants"][1]
    earlier = run_experiment(design, tmp_path, seeds=1).values("shared", "classic")
    full_disk(file)
    with pytest.raises(RobosoccerError, match=r"^cannot write .*: No space left on device$"):
        run_experiment(design, tmp_path, seeds=2)
    assert read_experiment(tmp_path).values("shared", "classic") == earlier


def test_a_diverged_run_is_a_result(design, tmp_path):
    design["variants"] = [{"name": "sgd", "team": {"features": "raw"}, "learner": {"optimizer": "sgd", "rate": 1.0}}]
    run_experiment(design, tmp_path, seeds=1)
    assert [row["status"] for row in table(tmp_path / "results.csv")] == ["diverged"]
    assert [row["diverged"] for row in table(tmp_path / "summary.csv")] == ["1"]


def test_runs_with_the_same_config_are_reused(design, tmp_path):
    first = run_experiment(design, tmp_path / "first", seeds=1)
    design["variants"] = [{"name": "renamed"}, {"name": "other", "learner": {"batch": 8}}]
    second = run_experiment(design, tmp_path / "second", seeds=1, reuse=[tmp_path / "first"])
    assert second.of("renamed")[0].run.record == first.of("shared")[0].run.record  # CPU time and all
    assert second.of("other")[0].run.config.learner.batch == 8


def test_a_preset_may_be_a_file_beside_the_experiment(tiny, tmp_path):
    (tmp_path / "best.toml").write_text(tomli_w.dumps(tiny))
    (tmp_path / "design.toml").write_text('[[variants]]\nname = "a"\npreset = "best.toml"\nlearner.batch = 4\n')
    config = read_design(tmp_path / "design.toml", None, None, {"train.steps": 9}).configs["a"]
    assert (config.learner.layers, config.learner.batch, config.train.steps) == ((8,), 4, 9)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"seeds": 0}, "seeds"),
        ({"varients": []}, "did you mean 'variants'"),
        ({"variants": [{"name": "a", "learner": {"bach": 1}}]}, "variant 'a': learner: unknown setting 'bach'"),
        ({"variants": [{"name": "a b"}, {"name": "A-B"}]}, "need names that differ"),
        ({"variants": [{"name": "a"}, {"name": "b", "policy": "free-kick/shoot"}]}, "one game"),
        ({"variants": [{"name": "a", "policy": "classic-keepaway/hald"}]}, "did you mean"),
        ({"scorings": [{"engine": "bullet"}]}, "only on classic"),
        ({"scorings": [{"game": {"keepers": 4}}]}, "another game.keepers"),
        ({"scorings": [{"coordination": True}]}, "free kick"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(design, tmp_path, refused, changes, cause):
    (tmp_path / "design.toml").write_text(tomli_w.dumps(design | changes))
    assert cause in refused("experiment", tmp_path / "design.toml", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_two_budgets_are_refused(tmp_path, refused):
    words = ["experiment", "free-kick/teams", "--out", str(tmp_path / "out"), "--steps", "5", "--train.steps", "6"]
    assert "steps and train.steps disagree" in refused(*words)


def test_a_newer_folder_is_refused(design, tmp_path):
    (tmp_path / "experiment.json").write_text(json.dumps({"format": "experiment", "version": 99}))
    with pytest.raises(RobosoccerError, match="newer than this release"):
        run_experiment(design, tmp_path)


@pytest.mark.parametrize("name", experiment_names())
def test_built_ins_compare_different_configs(name):
    record, configs = read_design(name, None, None, {})
    assert len({json.dumps(deciding_settings(config)) for config in configs.values()}) == len(configs)
    policies = {variant.policy for variant in record.variants} - {""}
    assert len(configs) + len(policies) == len(record.variants) > 1


def test_the_free_kick_is_scored_with_its_coordination(tmp_path):
    variants = [{"name": "scripted", "policy": "free-kick/scripted"}]
    scorings = [{"engine": "planar", "episodes": 10, "coordination": True}]
    (result,) = run_experiment({"seeds": 1, "variants": variants, "scorings": scorings}, tmp_path).results
    measures = result.scores["planar"].measures
    assert measures["score"] == evaluate("free-kick/scripted", engine="planar", episodes=10).score
    assert measures["passes_per_goal"] >= 0.8 and 0.5 < measures["receiver_wait_s"] < 20


def test_another_experiment_cannot_take_over_a_folder(tmp_path):
    def scripted(game):
        return {"variants": [{"name": "random", "policy": f"{game}/random"}]}

    run_experiment(scripted("classic-keepaway"), tmp_path, seeds=1, episodes=2)
    before = (tmp_path / "results.csv").read_bytes()
    with pytest.raises(RobosoccerError, match="holds another experiment"):
        run_experiment(scripted("free-kick"), tmp_path, seeds=1, episodes=2)
    assert (tmp_path / "results.csv").read_bytes() == before


def test_a_built_in_policy_meets_the_game_and_the_episodes_of_the_learners(tmp_path):
    (tmp_path / "base.toml").write_text('preset = "free-kick/joint"\ngame.defender = false')
    variants = [{"name": "learned"}, {"name": "scripted", "policy": "free-kick/scripted"}]
    design = read_design({"preset": str(tmp_path / "base.toml"), "variants": variants}, 1, None, {"train.seed": 100})
    learned, scripted = design.record.variants
    assert scripted.game == learned.game and not scripted.game["defender"]
    assert scripted.first_seed == learned.first_seed == 100
