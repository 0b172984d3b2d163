import errno
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.locks import locked
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play, scores
from robosoccer.learning.checkpoint import restore, saved
from robosoccer.learning.config import load_config
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.loop import Training
from robosoccer.learning.run_folder import read_run
from robosoccer.learning.trainer import resume, train
from robosoccer.learning.validation import VALIDATION_SEEDS
from robosoccer.policies.catalog import load_policy
from tests.learning.tiny_runs import ctrl_c, during_step, results, tiny


def logged(folder, tag):
    return EventAccumulator(str(folder / "tensorboard")).Reload().Scalars(tag)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tiny(), tmp_path_factory.mktemp("unbroken"))


def test_a_run_folder_records_what_happened(unbroken):
    run, last = read_run(unbroken.folder), unbroken.rows[-1]
    assert run.finished
    assert run.config == tiny()
    assert [row.steps for row in run.rows] == [120, 240, 360, 480]
    # After a warm-up of a tenth of the budget. Each world's n-step returns hold back a few transitions.
    assert last.updates == pytest.approx(0.3 * (480 - 48), abs=0.3 * 8 * (run.config.train.n_step - 1) + 1)
    assert sum(last.outcomes.values()) == 1
    assert tuple(last.terms) == make_game("free-kick", "planar").spec.reward_terms
    assert last.losses["loss"] > 0
    assert 0 < run.record.validation_cpu_seconds[0] < run.record.validation_cpu_seconds[3] <= run.cpu_seconds
    assert run.record.versions["numpy"] == np.__version__
    assert load_config(load_policy(run.folder).provenance["config"]) == tiny()
    losses = [row.losses["loss"] for row in run.rows]
    assert [event.value for event in logged(run.folder, "learner/loss")] == pytest.approx(losses)


def test_the_seed_decides_the_run(unbroken, tmp_path):
    assert train(tiny(train={"seed": 1}), tmp_path).rows != unbroken.rows


@pytest.mark.parametrize(
    "config",
    [
        tiny("free-kick/independent", team={"shared": False, "meta_state": 2}, learner={"algorithm": "td3"}),
        tiny("free-kick/joint", learner={"algorithm": "sac"}, train={"updates_per_decision": 0.03}),
        tiny("free-kick/joint-dqn", learner={"prioritized": True}),
        tiny("classic-keepaway/heterogeneous-paper", team={"meta_state": 2}, train={"episodes": 40}),
        tiny("classic-keepaway/homogeneous", team={"wrapper": "joint"}),
        tiny(train={"engine": "bullet", "worlds": 2, "steps": 20, "validate_every": 8, "validation_engine": "planar"}),
        tiny("free-kick/mappo", team={"shared": False}, train={"groups": 2}),
        tiny({"preset": "classic-keepaway/homogeneous", "learner.algorithm": "ppo"}),
    ],
    ids=["td3", "sac", "dqn", "heterogeneous", "joint-keepers", "bullet", "mappo", "turn-based-ppo"],
)
def test_after_ctrl_c_resume_ends_as_an_unbroken_run_does(tmp_path, monkeypatch, config):
    whole = train(config, tmp_path / "whole")
    third = whole.rows[-1].steps // config.train.worlds // getattr(config.learner, "horizon", 1) // 3
    during_step(monkeypatch, third, ctrl_c)
    with pytest.raises(KeyboardInterrupt, match="--resume"):
        train(config, tmp_path / "broken")
    assert not read_run(tmp_path / "broken").finished
    assert load_file(tmp_path / "broken/checkpoint.safetensors")["collector/ages"].max() > 0
    during_step(monkeypatch, third, ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        resume(tmp_path / "broken")
    assert resume(tmp_path / "broken").finished
    assert results(tmp_path / "broken") == results(tmp_path / "whole")


def test_an_algorithm_gets_back_arrays_whose_names_only_begin_like_the_runs():
    own, restored = {"collector_steps": np.ones(1), "collectors/0": np.ones(1), "pooled": np.ones(1)}, {}
    with ExitStack() as stack:
        training = Training(tiny(), None, stack)
        training.advance()
        training.algorithm.state, training.algorithm.restore = own.copy, restored.update
        assert restore(training, *saved(training), same_game=True)
    assert restored.keys() == own.keys()


def test_a_second_ctrl_c_does_not_save_half_a_step(unbroken, tmp_path, monkeypatch):
    during_step(monkeypatch, 40, lambda: (ctrl_c(), ctrl_c()))
    with pytest.raises(KeyboardInterrupt):
        train(tiny(), tmp_path)
    assert len(read_run(tmp_path).rows) == 2  # ahead of the checkpoint
    resume(tmp_path)
    assert results(tmp_path) == results(unbroken.folder)
    assert [event.step for event in logged(tmp_path, "run/validation_score")] == [120, 240, 360, 480]


@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_after_kill_9_resume_ends_as_an_unbroken_run_does(tmp_path, algorithm):
    config = tiny(
        {"preset": "classic-keepaway/heterogeneous", "learner.algorithm": algorithm}, train={"checkpoint_seconds": 0}
    )
    (tmp_path / "tiny.toml").write_text(config.to_toml())
    code = """
import sys
from robosoccer.learning.config import load_config
from robosoccer.learning.trainer import train
train(load_config("tiny.toml"), "killed", on_validation=lambda row: row.steps > 200 and (print(flush=True), input()))
"""
    train(config, tmp_path / "whole")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as process:
        try:
            assert process.stdout.readline()
            with pytest.raises(RobosoccerError, match="in use by another"):
                resume(tmp_path / "killed")
        finally:
            process.kill()
    (tmp_path / "killed/.checkpoint.1.partial.safetensors").write_bytes(b"half")
    heard = []
    resume(tmp_path / "killed", on_validation=heard.append)
    assert [row.steps for row in heard] == [240, 360, 480]
    assert results(tmp_path / "killed") == results(tmp_path / "whole")
    assert not list((tmp_path / "killed").glob(".*partial*"))


def test_an_error_from_the_callback_stops_the_run(tmp_path):
    with pytest.raises(ZeroDivisionError):
        train(tiny(), tmp_path, on_validation=lambda row: 1 / 0)
    assert [row.steps for row in read_run(tmp_path).rows] == [120]


def test_nothing_is_overwritten(unbroken, tmp_path):
    before = results(unbroken.folder)
    with pytest.raises(RobosoccerError, match="already exists and holds a run"):
        train(tiny(), unbroken.folder)
    assert resume(unbroken.folder).rows == unbroken.rows
    assert results(unbroken.folder) == before
    (tmp_path / "run.json").write_text("mine")
    for out in (tmp_path, tmp_path / "run.json"):
        with pytest.raises(RobosoccerError, match="already exists"):
            train(tiny(), out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with locked(tmp_path / "busy"), pytest.raises(RobosoccerError, match="in use by another"):
        train(tiny(), tmp_path / "busy")


def test_a_run_that_died_before_it_had_a_config_can_be_started_again(unbroken, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("robosoccer.learning.config.Config.to_toml", lambda config: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(tiny(), tmp_path, init=unbroken.folder)
    train(tiny(), tmp_path)
    assert results(tmp_path) == results(unbroken.folder)
    assert not (tmp_path / "init.safetensors").exists()


def test_a_full_disk_gives_one_line_and_loses_nothing(unbroken, tmp_path, monkeypatch):
    def half_written(path, content):
        with path.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        during_step(patch, 20, lambda: patch.setattr(Path, "write_bytes", half_written))
        with pytest.raises(RobosoccerError, match=r"cannot write .*: No space left on device"):
            train(tiny(), tmp_path)
    assert read_run(tmp_path).rows == unbroken.rows[:1]
    assert load_policy(tmp_path).provenance["steps"] == 120
    resume(tmp_path)
    assert results(tmp_path) == results(unbroken.folder)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("checkpoint.safetensors", lambda data: data[:-100], "checkpoint.safetensors is truncated"),
        ("checkpoint.safetensors", lambda data: data.replace(b'version\\": 2', b'version\\": 3'), "newer than"),
        ("config.toml", lambda data: data.replace(b"seed = 0", b"seed = 7"), "made with train.seed 0"),
    ],
)
def test_a_checkpoint_that_cannot_be_used_leaves_the_results_readable(unbroken, tmp_path, name, change, message):
    with pytest.raises(ZeroDivisionError):
        train(tiny(), tmp_path, on_validation=lambda row: 1 / 0)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(RobosoccerError, match=message):
        resume(tmp_path)
    assert read_run(tmp_path).rows == unbroken.rows[:1]
    assert load_policy(tmp_path).provenance["steps"] == 120


def test_divergence_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path):
    config = tiny("classic-keepaway/homogeneous-paper", learner={"optimizer": "sgd", "rate": 1.0})
    with pytest.raises(Diverged, match="keeps the last good checkpoint"):
        train(load_config(config, {"train.checkpoint_seconds": 0}), tmp_path)
    assert read_run(tmp_path).diverged
    assert all(np.isfinite(array).all() for array in load_file(tmp_path / "checkpoint.safetensors").values())


@pytest.mark.parametrize("keep", ["best", "last"])
def test_the_kept_policy_scores_what_its_validation_said(tmp_path, keep):
    restless = {"learner": {"rate": 0.03}, "train": {"keep": keep, "validate_every": 40, "n_step": 1}}
    run = train(tiny("classic-keepaway/heterogeneous", **restless), tmp_path)
    validations = [row.validation_score for row in run.rows]
    assert len(set(validations)) > 1
    game = make_game("classic-keepaway")
    episodes = play(game, load_policy(tmp_path), range(VALIDATION_SEEDS, VALIDATION_SEEDS + 4))
    assert scores(episodes, game.spec).mean() == (max(validations) if keep == "best" else validations[-1])


def test_a_budget_in_episodes_is_met_exactly_with_one_update_a_decision_in_4_v_3(tmp_path):
    sizes = {"episodes": 30, "validate_every_episodes": 10, "test_episodes": 5, "updates_per_decision": 1}
    game = {"keepers": 4, "takers": 3, "size": 25}
    run = train(tiny("classic-keepaway/heterogeneous-paper", game=game, train=sizes), tmp_path)
    assert [row.episodes // 10 for row in run.rows] == [1, 2, 3]
    assert (run.rows[-1].episodes, run.rows[-1].updates) == (30, run.rows[-1].steps)
    assert run.record.test_score > 0
    assert [layers[0][0].shape for layers in load_policy(tmp_path).weights.models] == [(16, 19)] * 4


def test_init_starts_from_the_policy_and_resumes_without_it(tmp_path, monkeypatch):
    first = train(tiny("classic-keepaway/homogeneous"), tmp_path / "first")
    config = tiny("classic-keepaway/heterogeneous", train={"seed": 5})
    whole = train(config, tmp_path / "whole", init=first.folder)
    assert (whole.rows[0].steps, whole.rows[0].validation_score) == (0, first.rows[-1].validation_score)
    during_step(monkeypatch, 3, ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "broken", init=first.folder)
    first.policy_path.unlink()
    resume(tmp_path / "broken")
    assert results(tmp_path / "broken") == results(tmp_path / "whole")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (tiny("free-kick/independent"), "needs team.wrapper joint, not independent"),
        (tiny(team={"features": "raw"}), "needs team.features egocentric"),
        (tiny(learner={"layers": [8]}), r"needs learner.layers \[16, 16\], not \[8\]"),
        (tiny("free-kick/joint-dqn"), "needs learner.algorithm ddpg"),
        (tiny("classic-keepaway/homogeneous"), "is a policy for free-kick"),
        (tiny("free-kick/ippo", team={"wrapper": "joint"}), "not of the kind that ppo learns"),
    ],
)
def test_init_that_does_not_fit_leaves_no_folder(unbroken, tmp_path, config, message):
    with pytest.raises(RobosoccerError, match=message):
        train(config, tmp_path / "out", init=unbroken.folder)
    assert not (tmp_path / "out").exists()


def test_resume_imports_a_plugin_only_when_the_user_names_it_again(tmp_path, monkeypatch):
    (tmp_path / "paymaster.py").write_text("def pay(state, turn):\n    return turn.reward * 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    config = tiny(game={"reward": "paymaster:pay"})
    with pytest.raises(ZeroDivisionError):
        train(config, tmp_path / "run", on_validation=lambda row: 1 / 0)
    del sys.modules["paymaster"]
    with pytest.raises(RobosoccerError, match=r"--game\.reward paymaster:pay"):
        resume(tmp_path / "run")
    assert read_run(tmp_path / "run").config.game.reward == load_policy(tmp_path / "run").game.reward == ""
    assert "paymaster" not in sys.modules
    assert resume(tmp_path / "run", plugins=config.plugins).finished


def test_the_goal_ramp_is_for_a_new_team_in_a_game_with_goals(tmp_path):
    def weight(config, init=None):
        with ExitStack() as stack:
            training = Training(config, init, stack)
            training.advance()
            return training.groups[0].collector.scoring

    first = load_policy(train(tiny(), tmp_path / "first").folder)
    assert weight(tiny()) == pytest.approx(0.15) and weight(tiny(), first) == 1
    assert weight(tiny("keepaway/homogeneous", train={"goal_ramp": 0.5})) == 1
