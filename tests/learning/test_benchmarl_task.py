"""Each kind of BenchMARL's algorithms trains briefly, and its exported team acts as it does."""

from pathlib import Path

import numpy as np
import pytest
import torch

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.learning import export_policy

pytest.importorskip("benchmarl")

from benchmarl.algorithms import algorithm_config_registry
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import GruConfig, MlpConfig
from torchrl.envs import ExplorationType, set_exploration_type

from robosoccer.learning.benchmarl_task import BenchMARLTask

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:No episode terminated")


def experiment_for(algorithm, task, folder, model=None, **changes):
    config = ExperimentConfig.get_from_yaml()
    for kind in ("on", "off"):
        changes |= {f"{kind}_policy_collected_frames_per_batch": 40, f"{kind}_policy_n_envs_per_worker": 4}
    changes |= {"on_policy_n_minibatch_iters": 1, "on_policy_minibatch_size": 20, "off_policy_n_optimizer_steps": 2}
    changes |= {"off_policy_memory_size": 100, "off_policy_train_batch_size": 8, "max_n_frames": 80, "render": False}
    changes |= {"evaluation_interval": 120, "evaluation_episodes": 2, "loggers": ["csv"], "save_folder": str(folder)}
    vars(config).update(changes)
    small = MlpConfig(num_cells=[16], layer_class=torch.nn.Linear, activation_class=torch.nn.Tanh)
    return Experiment(task, algorithm_config_registry[algorithm].get_from_yaml(), model or small, 0, config, small)


@pytest.mark.parametrize(
    ("algorithm", "game", "options", "shared"),
    [
        ("mappo", "free-kick", {"features": "egocentric"}, True),
        ("maddpg", "free-kick", {"against": "free-kick/scripted"}, False),
        ("masac", "free-kick", {}, True),
        ("qmix", "free-kick", {"features": "egocentric"}, True),
        ("vdn", "classic-keepaway", {"features": "scaled"}, False),
        ("ippo", "soccer", {"features": "mirrored"}, True),
    ],
)
def test_training_and_export(tmp_path, algorithm, game, options, shared):
    task = BenchMARLTask(game, time_limit=4, **options)
    experiment = experiment_for(algorithm, task, tmp_path, share_policy_params=shared)
    before = [weights.clone() for weights in experiment.policy.parameters()]
    experiment.run()
    assert not any(map(torch.equal, before, experiment.policy.parameters()))
    assert list(experiment.folder_name.rglob("collection_score.csv"))

    policy = robosoccer.load_policy(export_policy(experiment, tmp_path / "team.safetensors"))
    env = task.get_env_fun(1, experiment.continuous_actions, 7, "cpu")()
    with torch.no_grad(), set_exploration_type(ExplorationType.DETERMINISTIC):
        steps = env.rollout(experiment.max_steps, experiment.policy)[0]
    assert steps["next", "done"][-1]
    # Step by step with the same actions, since contacts would magnify the two networks' rounding.
    [(side, spec)], settings = env.batch.specs.items(), env.batch.game.settings
    shadow = robosoccer.make_batch(
        settings, env.batch.game.engine_name, side=side, features=env.batch.team.features, discrete=spec.discrete
    )
    game, played = shadow.game, []
    step, turn = game.step, game.reset(0, 7)
    game.step = lambda actions: played.append((actions, step(actions))) or played[-1][1]
    shadow.reset(7), policy.join(game), policy.reset([0], [7])
    for action in steps[side, "action"].numpy():
        shadow.step({side: action[None]})
        assert np.allclose(policy.act(turn)[turn.deciding], played[-1][0][turn.deciding], atol=1e-5)
        turn = played[-1][1]


def test_both_teams_learn_and_meet_in_a_league(tmp_path):
    experiment = experiment_for("mappo", BenchMARLTask("soccer", side="both", time_limit=3), tmp_path)
    experiment.run()
    teams = [export_policy(experiment, tmp_path / f"{side}.safetensors", side=side) for side in ("home", "away")]
    robosoccer.league(teams, out=tmp_path / "league", engine="planar", episodes=2)
    assert robosoccer.report(tmp_path / "league", out=tmp_path / "report").exists()


def test_refusals(tmp_path):
    recurrent = experiment_for("ippo", BenchMARLTask("free-kick"), tmp_path, GruConfig.get_from_yaml())
    with pytest.raises(RobosoccerError, match="has memory"):
        export_policy(recurrent, tmp_path / "team.safetensors")
    with pytest.raises(RobosoccerError, match="experiment decides worlds"):
        BenchMARLTask("free-kick", worlds=8)
    with pytest.raises(RobosoccerError, match="did you mean 'defender'"):
        BenchMARLTask("free-kick", defendr=False)
    assert not BenchMARLTask("free-kick", discrete=False).supports_discrete_actions()


def test_the_manuals_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    exec(page.partition("```py\n")[2].partition("```")[0], {})
    variant = {"name": "QMIX", "policy": "qmix.safetensors"}
    robosoccer.experiment({"variants": [variant], "scorings": [{"engine": "planar"}]}, "scored", episodes=2, workers=1)
    assert "QMIX" in robosoccer.report("scored").read_text(encoding="utf-8")
