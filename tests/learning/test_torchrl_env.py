import copy

import numpy as np
import pytest
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import TransformedEnv, check_env_specs
from torchrl.modules import MultiAgentMLP

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.learning import export_policy
from robosoccer.learning.torchrl_env import TorchRLEnv


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("free-kick", {}),
        ("free-kick", {"engine": "bullet"}),
        ("free-kick", {"side": "both", "features": "egocentric", "discrete": True}),
        ("keepaway", {"features": "scaled"}),
        ("classic-keepaway", {}),
        ("classic-keepaway", {"control": "all", "senses": "exact"}),
        ("keepaway", {"control": "all", "side": "both", "features": "scaled"}),
        ("soccer", {"against": "soccer/chasers"}),
        ("soccer", {"side": "both", "features": "mirrored", "away": 3}),
    ],
)
def test_torchrls_own_check(game, options):
    env = TorchRLEnv(game, 2, time_limit=2, **options)
    check_env_specs(env, break_when_any_done="both")
    env.close()


@pytest.mark.parametrize("game", ["free-kick", "classic-keepaway", "soccer"])
def test_it_plays_what_the_batch_plays_through_partial_resets(game):
    env = TorchRLEnv(game, 8, seed=5, time_limit=20 if game == "free-kick" else 5)
    batch = robosoccer.make_batch(env.batch.game.settings, env.batch.game.engine_name, 8, side="", autoreset=True)
    [side], steps = batch.sides, env.rollout(30, break_when_any_done=False)
    step = batch.reset(5)[side]
    for now in steps.unbind(1):
        assert np.array_equal(now[side, "observation"][step.deciding], step.observation[step.deciding])
        assert np.array_equal(now["state"], step.state)
        if game == "classic-keepaway":
            waiting = now[side][~now[side, "deciding"][..., 0]]
            assert len(waiting) == 16 and not waiting["observation"].any() and not waiting["action_mask"][:, 1:].any()
        step, after = batch.step({side: now[side, "action"].numpy()})[side], now["next"]
        assert np.allclose(after[side, "reward"][..., 0], step.reward, atol=1e-5)
        assert np.array_equal(after["terminated"][:, 0], step.terminated)
        assert np.array_equal(after["truncated"][:, 0], step.truncated)
        assert np.array_equal(after["state"], step.final_state)
    assert steps["next", "done"].sum() >= 8


def test_a_rollout_to_the_end_of_every_world():
    steps = TorchRLEnv("free-kick", 8, seed=0).rollout(40, break_when_any_done=False, break_when_all_done=True)
    assert steps["next", "done"][:, -1].all()


def test_a_copy_goes_on_alone():
    env = TorchRLEnv("free-kick", 2, seed=0, features="egocentric", render_mode="rgb_array")
    start = env.rand_action(env.reset())
    twin = copy.deepcopy(env)
    assert torch.equal(twin.step(start.clone())["next", "state"], env.step(start.clone())["next", "state"])
    assert twin.render().shape == (360, 640, 3)


def test_refusals():
    env = TorchRLEnv("free-kick", 2)
    with pytest.raises(RobosoccerError, match="takes no options"):
        env.reset(defender=False)
    with pytest.raises(RobosoccerError, match="cannot hold back"):
        env.step(env.rand_action(env.reset()).set("_step", torch.tensor([True, False])))
    with pytest.raises(RobosoccerError, match="seeds must be"):
        env.set_seed(-1)


@pytest.mark.parametrize("shared", [True, False])
def test_a_policy_is_exported(tmp_path, shared):
    env, path = TorchRLEnv("free-kick", 4, seed=0, features="egocentric"), tmp_path / "team.safetensors"
    network = MultiAgentMLP(62, 5, 2, centralized=False, share_params=shared, depth=2, num_cells=16)
    actor = TensorDictModule(network, [("attack", "observation")], [("attack", "action")])
    policy, game = (
        robosoccer.load_policy(export_policy(actor, path, env)),
        robosoccer.make_game("free-kick", "planar", 4),
    )
    policy.join(game)
    game.step(policy.act(game.reset(range(4), range(4))))
    assert np.allclose(game.global_state(), env.step(actor(env.reset()))["next", "state"], atol=1e-4)
    with pytest.raises(RobosoccerError, match="from a TransformedEnv"):
        export_policy(actor, path, TransformedEnv(env))
    network = MultiAgentMLP(62, 5, 2, centralized=True, share_params=shared)
    with pytest.raises(RobosoccerError, match="no dense layer for the 62 numbers"):
        export_policy(TensorDictModule(network, actor.in_keys, actor.out_keys), path, env)
