"""What a run survives: a scheduler's SIGTERM, an upgrade, a user's edits, a bug, and too little memory."""

import shutil
import signal
import sys
import warnings

import psutil
import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.games import provenance
from robosoccer.learning import memory_limit
from robosoccer.learning.config import load_config
from robosoccer.learning.run_folder import read_run
from robosoccer.learning.trainer import resume, train
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.tensors import read_tensors, write_tensors
from tests.learning.tiny_runs import during_step, results, stop, tiny

both_kinds = pytest.mark.parametrize("preset", ["free-kick/joint", "free-kick/mappo"])


def stopped(config, folder):
    with pytest.raises(KeyboardInterrupt):
        train(config, folder, on_validation=stop)
    return read_run(folder)


@both_kinds
def test_sigterm_saves_the_step_that_it_came_in_even_when_sent_twice(tmp_path, monkeypatch, capsys, preset):
    config = tiny(preset, train={"groups": 1})
    train(config, tmp_path / "whole")
    during_step(monkeypatch, 4, lambda: [signal.raise_signal(signal.SIGTERM) for _ in range(2)])
    with pytest.raises(KeyboardInterrupt, match="continue with: robosoccer train --resume"):
        train(config, tmp_path / "ended")
    assert not list((tmp_path / "ended").glob(".*partial*"))
    resume(tmp_path / "ended", progress=True)
    assert f"from step {4 * 8 * getattr(config.learner, 'horizon', 1)}\n" in capsys.readouterr().err
    assert results(tmp_path / "ended") == results(tmp_path / "whole")
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@both_kinds
def test_a_run_stopped_under_another_simulator_resumes_and_says_so_once(tmp_path, monkeypatch, preset):
    with monkeypatch.context() as patch:
        patch.setattr(provenance, "_probe", lambda game, engine: (0.0,))
        before = stopped(tiny(preset), tmp_path)
    with pytest.warns(match="planar simulator changed .* episodes start again"), pytest.raises(KeyboardInterrupt):
        resume(tmp_path, on_validation=stop)
    with warnings.catch_warnings(action="error"):
        run = resume(tmp_path)
    assert run.finished and run.rows[:1] == before.rows
    assert run.record.earlier == (before.provenance,)
    assert run.provenance.differences(before.provenance) == ["the planar simulator"]


def test_episodes_that_replay_differently_start_again_though_the_simulator_seems_the_same(tmp_path):
    stopped(tiny(), tmp_path)
    table, arrays = read_tensors(path := tmp_path / "checkpoint.safetensors", "checkpoint", 2)
    write_tensors(path, "checkpoint", 2, table, arrays | {"collector/inputs": arrays["collector/inputs"] + 1e-3})
    with pytest.warns(match="the processor or a library changed"):
        assert resume(tmp_path).finished


def test_a_changed_opponent_is_refused_until_it_is_put_back(tmp_path):
    load_policy("free-kick/joint").save(attack := tmp_path / "attack.safetensors")
    stopped(tiny("free-kick/defence", game={"against": str(attack)}), tmp_path / "run")
    load_policy("free-kick/independent").save(attack)
    with pytest.raises(RobosoccerError, match="the opponent's weights changed since it began"):
        resume(tmp_path / "run")
    load_policy("free-kick/joint").save(attack)
    assert resume(tmp_path / "run").finished


def test_a_run_resumes_exactly_against_an_opponent_that_has_moved(tmp_path):
    load_policy("free-kick/joint").save(attack := tmp_path / "attack.safetensors")
    config = tiny("free-kick/defence", game={"against": str(attack)})
    whole, run = train(config, tmp_path / "whole"), stopped(config, tmp_path / "run")
    attack.rename(tmp_path / "moved.safetensors")
    with pytest.raises(RobosoccerError, match=r"not there now; give its new place in .*config\.toml"):
        resume(run.folder)
    stored = run.folder / "config.toml"
    stored.write_text(stored.read_text().replace("attack.safetensors", "moved.safetensors"))
    assert resume(run.folder).rows == whole.rows


@pytest.mark.parametrize("name", ["metrics.csv", "policy.safetensors"])
@pytest.mark.parametrize("running", [True, False], ids=["running", "stopped"])
def test_a_result_that_the_user_changed_is_kept_beside_the_new_one(tmp_path, name, running):
    config, path = tiny(train={"keep": "last"}), tmp_path / "run" / name

    def edit(row=None):
        if not row or row.steps == 120:
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
            edited.append(path.read_bytes())

    edited, earlier = [], path.with_stem(f"{path.stem}-2")
    with pytest.warns(match=f"it is kept as {path.stem}-"):
        if running:
            train(config, path.parent, on_validation=edit)
        else:
            stopped(config, path.parent)
            edit()
            earlier.write_text("also mine")
            resume(path.parent)
    kept = [found.read_bytes() for found in sorted(path.parent.glob(f"{path.stem}-*"))]
    assert kept == [b"also mine"] * (not running) + edited
    assert results(path.parent) == results(train(config, tmp_path / "whole").folder)


def test_a_run_copied_without_its_hidden_files_resumes_without_a_word(tmp_path):
    stopped(tiny(), tmp_path / "run")
    (tmp_path / "run/config.toml").write_text(config := "# my notes\n" + tiny().to_toml())
    shutil.copytree(tmp_path / "run", tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    with warnings.catch_warnings(action="error"):
        assert resume(tmp_path / "copy").finished
    assert (tmp_path / "copy/config.toml").read_text() == config


@pytest.mark.parametrize(
    ("preset", "algorithm", "broken"),
    [
        ("free-kick/joint", "sac", "stable_baselines3.sac.sac.polyak_update"),
        ("free-kick/joint", "td3", "robosoccer.learning.learners.ddpg.CompiledTD3.train"),
        ("free-kick/joint-dqn", "dqn", "robosoccer.learning.learners.dqn.train_dqn"),
        ("free-kick/mappo", "ppo", "robosoccer.learning.ppo.algorithm.PPO._update"),
    ],
)
def test_a_bug_is_not_divergence(tmp_path, monkeypatch, preset, algorithm, broken):
    monkeypatch.setattr(broken, lambda *arguments: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        train(tiny(preset, learner={"algorithm": algorithm}), tmp_path)
    assert not read_run(tmp_path).diverged


@pytest.mark.parametrize(
    ("preset", "changes", "blamed"),
    [
        ("free-kick/joint", {"learner.layers": [4096] * 16}, "learner.layers"),
        ("free-kick/mappo", {"learner.layers": [4096] * 16}, "learner.layers"),
        ("free-kick/joint", {"learner.memory": 10_000_000}, "learner.memory"),
        ("keepaway/homogeneous", {"learner.memory": 10**7, "team.meta_state": 8}, "learner.memory or team.meta_state"),
        (
            "free-kick/independent",
            {"train.worlds": 65_536, "team.meta_state": 32, "learner.memory": 1000},
            "train.worlds or team.meta_state",
        ),
        ("free-kick/ippo", {"learner.horizon": 100_000}, "train.worlds or learner.horizon"),
        ("soccer/self-play", {"learner.encoder": [4096] * 16, "pool.past_versions": 0}, "learner.encoder"),
    ],
)
def test_a_run_that_cannot_fit_names_the_setting_before_it_allocates(tmp_path, monkeypatch, preset, changes, blamed):
    monkeypatch.setattr(memory_limit, "_limit", lambda: 4 * 10**9)
    monkeypatch.setattr("robosoccer.learning.algorithm.Algorithm.__init__", lambda *_: pytest.fail("it was built"))
    with pytest.raises(RobosoccerError, match=f"^lower {blamed}( or learner.batch)?: the run needs about"):
        train(load_config(preset, changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
def test_the_limit_follows_ulimit():
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 10**9, before[1]))
    try:
        assert memory_limit._limit() <= 10**9
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)
