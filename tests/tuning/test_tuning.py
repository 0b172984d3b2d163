import json
import os
import resource
import signal
import subprocess

import optuna
import psutil
import pytest
import tomli_w

from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.locks import locked
from robosoccer.learning.config import load_config
from robosoccer.learning.run_folder import is_run, read_run
from robosoccer.tuning import trial
from robosoccer.tuning.search import tune
from robosoccer.tuning.study import TuneSettings, read_study

SPACE = {"learner.rate": {"low": 1e-4, "high": 1e-2, "log": True}, "learner.layers": [[8], [8, 4]]}
SMALL = {"episodes": 16, "finalists": 2, "final_seeds": 1}


def stored_trials(folder, url=None):
    return optuna.load_study(study_name=None, storage=url or f"sqlite:///{folder}/study.db").trials


def states(folder):
    return [found.state.name for found in stored_trials(folder)]


@pytest.fixture
def config(tiny):
    return tiny | {"search": SPACE, "tune": SMALL}


def test_a_killed_study_ends_with_twelve_different_trials(tiny, config, tmp_path, launch, wait_for, wait_until_gone):
    out, file = tmp_path / "study", tmp_path / "study.toml"
    file.write_text(tomli_w.dumps(config | {"tune": SMALL | {"prune_trials": 2}}))
    command = ["tune", str(file), "--out", str(out), "--trials", "12", "--workers", "2"]
    parent = launch("-m", "robosoccer", *command, stderr=subprocess.DEVNULL)
    wait_for((out / "trials" / "6" / "seed-0" / "config.toml").exists)
    workers = psutil.Process(parent.pid).children()
    parent.kill()
    wait_until_gone(workers)
    before = stored_trials(out)
    assert len(workers) == 2 and "RUNNING" in states(out) and len(before) < 12

    assert main(command) == 0
    after = stored_trials(out)
    assert len(after) == 12 and set(states(out)) <= {"COMPLETE", "PRUNED"}
    assert len({json.dumps(found.params, sort_keys=True) for found in after}) == 12
    assert [found.params for found in after[: len(before)]] == [found.params for found in before]

    study = read_study(out)
    assert load_config(out / "best.toml") == load_config(tiny, study.best.params)
    assert read_run(out / "finalists" / str(study.best.number) / "seed-0").config.train.seed == trial.FINAL_SEEDS
    assert main(["train", str(out / "best.toml"), "--out", str(tmp_path / "run")]) == 0
    assert all((out / name).read_bytes().startswith(b"\x89PNG") for name in ("history.png", "importance.png"))
    assert not list(out.rglob("checkpoint*"))


def test_ctrl_c_leaves_nothing_running_and_the_trial_goes_on(config, tmp_path, interrupt_at):
    config["tune"] = SMALL | {"finalists": 1}
    unbroken = tune(config, tmp_path / "unbroken", trials=2, seeds=2)
    interrupt_at(14)
    with pytest.raises(KeyboardInterrupt, match="same command"):
        tune(config, tmp_path / "broken", trials=2, seeds=2)
    assert states(tmp_path / "broken") == ["COMPLETE", "WAITING"]
    assert tune(config, tmp_path / "broken", trials=2, seeds=2).record.trials == unbroken.record.trials
    assert [read_run(run).config.train.seed for run in sorted(tmp_path.glob("broken/trials/1/seed-*"))] == [
        1_000_000,
        1_000_001,
    ]


def test_sigterm_to_the_group_saves_the_running_trial(config, tmp_path, launch, wait_for):
    out, file = tmp_path / "study", tmp_path / "study.toml"
    file.write_text(tomli_w.dumps(config))
    flags = ["--out", out, "--trials", 1, "--steps", "1e9", "--train.checkpoint_seconds", "1e6"]
    parent = launch("-m", "robosoccer", "tune", file, *flags, stderr=subprocess.PIPE, text=True)
    run = out / "trials" / "0" / "seed-0"
    wait_for(lambda: is_run(run) and len(read_run(run).rows) > 2)
    first = (run / "checkpoint.safetensors").read_bytes()
    os.killpg(parent.pid, signal.SIGTERM)
    said = [line for line in parent.communicate(timeout=120)[1].splitlines() if "compiling" not in line]
    assert said == ["robosoccer: interrupted; the same command continues the study"]
    assert parent.returncode == 130 and states(out) == ["WAITING"]
    assert (run / "checkpoint.safetensors").read_bytes() != first and not list(out.rglob("*.partial*"))


def test_a_users_files_outlive_the_next_command(tiny, tmp_path, pretend):
    pretend(lambda config: config.learner.batch)
    config = tiny | {"search": {"learner.batch": [16, 32]}}
    tune(config, tmp_path, trials=1)
    mine = ["best.toml", "trials.csv", "history.png", ".goal.77.partial.mp4", "finalists/mine/checkpoint.safetensors"]
    (tmp_path / "finalists" / "mine").mkdir(parents=True)
    for name in [*mine, ".study.77.partial.json"]:
        (tmp_path / name).write_text("# mine")
    study = tune(config, tmp_path, trials=2)
    assert {(tmp_path / name).read_text() for name in mine} == {"# mine"}
    assert not (tmp_path / ".study.77.partial.json").exists()
    assert study.best_path == read_study(tmp_path).best_path == tmp_path / "best-2.toml"
    assert load_config(study.best_path).learner.batch == 32


def test_ppo_tunes_a_defence_against_an_attack(tmp_path, refused):
    words = ["tune", "free-kick/mappo", "--out", tmp_path, "--trials", 2, "--against", "free-kick/shoot"]
    assert "disagree" in refused(*words, "--game.against", "free-kick/random")
    small = {"train": {"worlds": 16, "validation_episodes": 4, "validate_every": 1000}, "tune": SMALL}
    study = tune("free-kick/mappo", tmp_path, trials=2, steps=2000, against="free-kick/shoot", overrides=small)
    best = load_config(study.best_path)
    assert (study.metric.name, best.game.side, best.game.against) == ("stop rate", "defence", "free-kick/shoot")
    assert [found.state for found in study.record.trials] == ["complete"] * 2 and "learner.clip" in study.best.params


def test_a_pruned_trial_stops_training(tiny, tmp_path):
    config = load_config(tiny, {"train.steps": 1500, "learner.rate": 1e-12})
    verdict = trial.run_trial(config, tmp_path / "0", TuneSettings(prune_trials=1), [{0: 1e6}])
    assert verdict.value is None and 50 <= max(verdict.curve) < 60
    assert read_run(tmp_path / "0" / "seed-0").rows[-1].steps < 900


def test_a_diverged_trial_fails_alone(tiny, tmp_path):
    search = {"learner.optimizer": ["sgd"], "learner.rate": [1.0, 1e-6]}
    study = tune(tiny | {"search": search, "tune": SMALL}, tmp_path, trials=2, overrides={"team.features": "raw"})
    outcomes = {found.params["learner.rate"]: (found.state, found.note) for found in study.record.trials}
    assert outcomes == {1.0: ("fail", "training diverged"), 1e-6: ("complete", "")}


def test_crashes_do_not_count_and_are_bounded(config, tmp_path, pretend):
    pretend(lambda config: 1 / (len(config.learner.layers) - 1))
    study = tune(config, tmp_path / "some", trials=4)
    assert len(study.finished) == 4 and "FAIL" in states(tmp_path / "some")
    pretend(lambda config: 1 / 0)
    with pytest.raises(RobosoccerError, match=r"10 trials in a row failed.*ZeroDivisionError"):
        tune(config, tmp_path / "all", trials=4)
    assert states(tmp_path / "all") == ["FAIL"] * 10


def test_a_used_up_space_ends_the_study_across_restarts(tiny, tmp_path, pretend):
    pretend(lambda config: config.learner.gamma)
    search = {
        "learner.gamma": {"low": 0.7, "high": 1.0, "step": 0.1},
        "learner.batch": [16, 800],  # 800 does not fit a memory of 500, which leaves 12 points
        "learner.memory": [500, 1000],
    }
    assert not tune(tiny | {"search": search}, tmp_path, trials=5).record.used_up
    study = tune(tiny | {"search": search}, tmp_path, trials=50)
    assert study.record.used_up and states(tmp_path) == ["COMPLETE"] * 12
    assert len({tuple(round(found.params[key], 6) for key in search) for found in study.finished}) == 12


def test_tpe_moves_towards_good_values_and_finds_what_matters(tiny, tmp_path, pretend):
    pretend(lambda config: 1 - abs(config.learner.gamma - 0.3))
    search = {"learner.gamma": {"low": 0, "high": 1}, "explore.epsilon": {"low": 0, "high": 1}}
    first_trial = {"learner.gamma": 0.995, "explore.epsilon": 0.2}  # so that the seeded study outlasts the preset
    study = tune(tiny | first_trial | {"search": search}, tmp_path, trials=30)
    misses = [1 - found.value for found in study.finished]
    assert sum(misses[20:]) / 10 < 0.15  # a random draw misses by 0.29
    assert study.record.importances["learner.gamma"] > study.record.importances["explore.epsilon"]


@pytest.mark.parametrize(
    ("batches", "first"), [({"low": 8, "high": 64, "step": 8}, True), ({"low": 12, "high": 60, "step": 8}, False)]
)
def test_the_config_itself_is_the_first_trial_if_the_space_holds_it(tiny, tmp_path, pretend, batches, first):
    pretend(lambda config: config.learner.rate)
    study = tune(tiny | {"search": SPACE | {"learner.batch": batches}, "tune": SMALL}, tmp_path, trials=3)
    unchanged = [load_config(tiny, found.params) == load_config(tiny) for found in study.finished]
    assert unchanged == [first, False, False]


def test_fresh_seeds_decide_among_the_leaders(tiny, tmp_path, pretend):
    pretend(lambda config: config.learner.batch, fresh=lambda config: 100 - config.learner.batch)
    study = tune(tiny | {"search": {"learner.batch": [4, 8, 16, 32]}, "tune": SMALL}, tmp_path, trials=4)
    assert study.best.params == {"learner.batch": 16}
    assert load_config(study.best_path).learner.batch == 16


def test_a_study_refuses_changes_and_company(config, tmp_path, pretend):
    pretend(lambda config: config.learner.rate)
    out = tmp_path / "what? 100% #1"
    tune(config, out, trials=2)
    assert (out / "study.db").exists()
    for changes, cause in [
        ({"steps": 700}, "train.steps was 600 and is now 700"),
        ({"seeds": 2}, "tune.seeds was 1"),
        ({"space": "dqn"}, "search.learner.rate was"),
        ({"storage": f"sqlite:///{tmp_path}/other.db"}, "not in this storage"),
        ({"storage": "nonsense"}, "cannot use the study's storage"),
    ]:
        with pytest.raises(RobosoccerError, match=cause):
            tune(config, out, trials=3, **changes)
    with locked(out), pytest.raises(RobosoccerError, match="in use"):
        tune(config, out, trials=3)
    with pytest.raises(RobosoccerError, match="holds no study"):
        tune(config, tmp_path, trials=3)
    assert len(tune(config, out, trials=3, overrides={"tune.finalists": 3}).record.finalists) == 3


def test_a_flag_fixes_a_searched_setting_and_a_url_is_not_stored(config, tmp_path, pretend):
    pretend(lambda config: config.learner.rate)
    url = f"sqlite:///{tmp_path}/secret.db"
    tune(config, tmp_path / "out", trials=2, storage=url, overrides={"learner.layers": [5]})
    assert [list(found.params) for found in stored_trials(None, url)] == [["learner.rate"]] * 2
    assert load_config(tmp_path / "out" / "best.toml").learner.layers == (5,)
    assert "secret" not in (tmp_path / "out" / "study.json").read_text()


def test_a_database_that_cannot_grow_gets_one_line_and_still_opens(config, tmp_path, pretend):
    pretend(lambda config: config.learner.rate)
    tune(config, tmp_path, trials=2)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(RobosoccerError, match=r"cannot use .*study\.db: disk I/O error$"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
            tune(config, tmp_path, trials=3)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert states(tmp_path) == ["COMPLETE"] * 2
    assert len(tune(config, tmp_path, trials=3).finished) == 3


def test_a_full_disk_stops_the_study_and_fails_no_trial(config, tmp_path, full_disk, monkeypatch):
    config["tune"] = SMALL | {"finalists": 1}
    tune(config, tmp_path, trials=1)
    full_disk("checkpoint")
    with pytest.raises(RobosoccerError, match="No space left"):
        tune(config, tmp_path, trials=2)
    assert states(tmp_path) == ["COMPLETE", "WAITING"] and read_study(tmp_path).best.number == 0
    monkeypatch.undo()
    assert len(tune(config, tmp_path, trials=2).finished) == 2
