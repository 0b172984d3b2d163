import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, RescaleAction, TransformObservation
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.cli.main import main
from robosoccer.envs.training_note import NOTE
from robosoccer.learning import export_policy, make_vec_env

OFF_POLICY = {"buffer_size": 500, "learning_starts": 8, "batch_size": 8}
ON_POLICY = {"n_steps": 16}

pytestmark = pytest.mark.filterwarnings("ignore:You have specified a mini-batch size")


def model_for(algorithm, env, network=None, **options):
    sizes = ON_POLICY if algorithm in (PPO, A2C, MaskablePPO) else OFF_POLICY
    return algorithm(
        "MlpPolicy", env, policy_kwargs={"net_arch": [16, 8], **(network or {})}, seed=0, **sizes, **options
    )


@pytest.mark.parametrize(
    ("algorithm", "game", "options", "network"),
    [
        (DDPG, "free-kick", {"team": "joint"}, {}),
        (TD3, "free-kick", {"team": "independent", "features": "egocentric"}, {"activation_fn": torch.nn.Tanh}),
        (SAC, "free-kick", {"team": "joint", "features": "egocentric", "meta_state": 3}, {}),
        (DQN, "free-kick", {"team": "joint", "discrete": True}, {}),
        (DQN, "keepaway", {"features": "scaled", "meta_state": 2}, {}),
        (PPO, "free-kick", {"team": "independent"}, {}),
        (PPO, "free-kick", {"team": "independent", "discrete": True}, {"activation_fn": torch.nn.ReLU}),
        (A2C, "free-kick", {"team": "joint"}, {"net_arch": []}),
        (A2C, "classic-keepaway", {"features": "scaled"}, {}),
        (SAC, "free-kick", {"side": "defence"}, {"use_sde": True}),
        (PPO, "soccer", {"team": "independent", "features": "mirrored"}, {}),
        (MaskablePPO, "soccer", {"team": "independent", "features": "mirrored"}, {}),
        (MaskablePPO, "soccer", {"side": "away"}, {}),
    ],
)
def test_the_file_acts_as_the_model_does(tmp_path, algorithm, game, options, network):
    env = make_vec_env(game, worlds=4, **options)
    noise = {key: True for key in network if key == "use_sde"}
    model = model_for(algorithm, env, network, **noise).learn(40)
    with torch.no_grad():  # far from the first weights, so that actions vary and some need clipping
        for weights in model.policy.parameters():
            weights += 0.5 * torch.randn_like(weights)
        for layer in model.policy.modules():
            if isinstance(layer, torch.nn.Linear):  # or inputs that are all positive would always give one choice
                layer.weight -= layer.weight.mean(dim=1, keepdim=True)
                layer.bias *= 0.1
    policy = robosoccer.load_policy(export_policy(model, tmp_path / "model.safetensors"))

    # The policy shadows the environment's own game, as it would follow one that it plays.
    batch, taken = env.unwrapped.game, []
    reset, step, turns = batch.reset, batch.step, []
    policy.join(batch)

    def shadowed_reset(worlds, seeds):
        policy.reset(worlds, seeds)
        turns.append(reset(worlds, seeds))
        return turns[-1]

    def shadowed_step(actions):
        deciding = turns[-1].deciding
        assert np.allclose(policy.act(turns[-1])[deciding], actions[deciding], atol=1e-4)
        taken.append(actions[deciding])
        turns.append(step(actions))
        return turns[-1]

    batch.reset, batch.step = shadowed_reset, shadowed_step
    seen = env.reset()
    for _ in range(40):
        masks = {"action_masks": get_action_masks(env)} if algorithm is MaskablePPO else {}
        seen, *_ = env.step(model.predict(seen, deterministic=True, **masks)[0])
    assert len(np.unique(np.concatenate(taken), axis=0)) > 1


def test_the_commands_play_a_model_from_the_gymnasium_environment(tmp_path, capsys):
    env = gymnasium.make("robosoccer/ClassicKeepaway-v0", size=25)
    model = model_for(DQN, env).learn(20)
    path = export_policy(model, tmp_path / "new" / "dqn.safetensors")
    seen, info = env.reset(seed=3)
    while info["outcome"] == "playing":
        seen, *_, info = env.step(model.predict(seen, deterministic=True)[0])
    assert robosoccer.evaluate(path, episodes=1, seed=3).score == pytest.approx(info["time"])
    assert main(["watch", str(path), "--seed", "3", "--record", str(tmp_path / "dqn.npz")]) == 0
    assert f"after {info['time']:.1f} s" in capsys.readouterr().out


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
def test_a_model_with_a_choice_for_each_robot(tmp_path, algorithm):
    env = gymnasium.make("robosoccer/Soccer-v0", engine="planar", time_limit=10)
    model = model_for(algorithm, env)
    policy = robosoccer.load_policy(export_policy(model, tmp_path / "soccer.safetensors"))
    policy.join(env.unwrapped.game)
    (seen, _), truncated = env.reset(seed=0), False
    while not truncated:
        masks = {"action_masks": get_action_masks(env)} if algorithm is MaskablePPO else {}
        action = model.predict(seen, deterministic=True, **masks)[0]
        assert np.array_equal(policy.act(env.unwrapped.batch.latest["home"].turn)[0], action)
        seen, _, _, truncated, _ = env.step(action)


def keepers(**options):
    return make_vec_env("classic-keepaway", worlds=4, **options)


def kickers():
    return gymnasium.make("robosoccer/FreeKick-v0", engine="planar")


def reloaded(algorithm, trained, folder, **options):
    model_for(algorithm, trained).learn(16).save(folder / "model.zip")
    return algorithm.load(folder / "model.zip", **options)


@pytest.mark.parametrize(
    ("algorithm", "trained", "given", "message"),
    [
        (PPO, lambda: VecNormalize(keepers()), keepers, "VecNormalize"),
        (DQN, lambda: VecNormalize(keepers(features="scaled")), lambda: keepers(features="scaled"), "VecNormalize"),
        (DQN, lambda: VecFrameStack(keepers(), 2), lambda: keepers(meta_state=2), "VecFrameStack"),
        (DQN, lambda: keepers(features="scaled"), keepers, "learned with features 'scaled', but env has 'raw'"),
        (DQN, lambda: keepers(features="scaled", size=30), lambda: keepers(features="scaled"), "field length 30"),
        (DQN, keepers, lambda: make_vec_env("keepaway", worlds=1), "learned with game 'classic-keepaway'"),
        (PPO, lambda: NormalizeObservation(kickers()), kickers, "NormalizeObservation"),
        (PPO, lambda: TransformObservation(kickers(), lambda x: x / 9, None), kickers, "TransformObservation"),
        (PPO, lambda: RescaleAction(kickers(), np.float32(0), np.float32(1)), kickers, "RescaleAction"),
    ],
)
def test_a_loaded_model_is_refused_with_an_environment_unlike_its_own(tmp_path, algorithm, trained, given, message):
    with pytest.raises(RobosoccerError, match=message):
        export_policy(reloaded(algorithm, trained(), tmp_path), tmp_path / "team.safetensors", given())


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("noted", [True, False], ids=["trained here", "trained in other processes"])
def test_scaled_rewards_do_no_harm_and_scaled_observations_do(tmp_path, algorithm, noted):
    def export(trained, **options):
        model = reloaded(algorithm, trained, tmp_path, **options)
        if not noted:
            delattr(model, NOTE)
        return export_policy(model, tmp_path / "team.safetensors", keepers())

    assert export(keepers()).exists() and export(VecNormalize(keepers(), norm_obs=False)).exists()
    for options in ({}, {"env": keepers()}):
        with pytest.raises(RobosoccerError, match="VecNormalize"):
            export(VecNormalize(keepers()), **options)


def test_a_wrapper_of_ones_own_needs_ones_word(tmp_path):
    class Logged(gymnasium.Wrapper):
        pass

    model, path = model_for(PPO, Logged(kickers())), tmp_path / "team.safetensors"
    with pytest.raises(RobosoccerError, match=r"what Logged does .* trust_wrappers=True"):
        export_policy(model, path, kickers())
    assert export_policy(model, path, trust_wrappers=True).exists()


def test_a_loaded_model_needs_its_environment(tmp_path):
    env, path = make_vec_env("free-kick", worlds=4), tmp_path / "ppo.safetensors"
    model_for(PPO, env).save(tmp_path / "ppo.zip")
    loaded = PPO.load(tmp_path / "ppo.zip")
    with pytest.raises(RobosoccerError, match="pass the one it was trained on"):
        export_policy(loaded, path)
    with pytest.raises(RobosoccerError, match="10 outputs where its team needs 5"):
        export_policy(loaded, path, make_vec_env("free-kick", "independent"))
    assert robosoccer.load_policy(export_policy(loaded, path, env)).provenance["exported"] == "PPO"


def test_what_a_file_cannot_hold_is_refused(tmp_path):
    class Contrary(PPO):
        def predict(self, *arguments, **options):
            return super().predict(*arguments, **options)[0] + 0.1, None

    env, path = make_vec_env("free-kick", worlds=4), tmp_path / "model.safetensors"
    refusals = {
        "not ELU": model_for(PPO, env, {"activation_fn": torch.nn.ELU}),
        "only with ReLU": model_for(SAC, env, {"activation_fn": torch.nn.Tanh}, use_sde=True),
        "this Linear has no environment": torch.nn.Linear(18, 10),
        "cannot export a dict; give a Stable-Baselines3 model": {},
        "cannot export a RecurrentActorCriticPolicy": RecurrentPPO("MlpLstmPolicy", env),
        "VecNormalize": model_for(PPO, VecNormalize(env)),
        "VecFrameStack": model_for(PPO, VecFrameStack(env, 2)),
        "CartPoleEnv": model_for(DQN, "CartPole-v1"),
        "not those of its dense layers": Contrary("MlpPolicy", env),
    }
    for message, model in refusals.items():
        with pytest.raises(RobosoccerError, match=message):
            export_policy(model, path)
    assert not path.exists()
    assert export_policy(model_for(PPO, VecNormalize(env, norm_obs=False)), path).exists()


def test_only_an_earlier_export_is_replaced(tmp_path):
    model = model_for(PPO, make_vec_env("free-kick", worlds=4))
    path = export_policy(model, tmp_path / "policy.safetensors")
    trained = robosoccer.load_policy(export_policy(model, path))
    for provenance, message in [
        (trained.provenance | {"by": "me"}, "not as robosoccer wrote it"),
        ({}, "not an export"),
    ]:
        trained.provenance = provenance
        trained.save(path)
        before = path.read_bytes()
        with pytest.raises(RobosoccerError, match=message):
            export_policy(model, path)
        assert path.read_bytes() == before


class Actor(torch.nn.Module):
    """As a training loop of one's own has it, with activations that are functions and a spread beside the mean."""

    def __init__(self, before=lambda seen: seen, between=torch.relu, after=torch.tanh):
        super().__init__()
        self.hidden, self.mean, self.spread = torch.nn.Linear(18, 16), torch.nn.Linear(16, 5), torch.nn.Linear(16, 5)
        self.steps = before, between, after

    def forward(self, seen):
        before, between, after = self.steps
        return after(self.mean(between(self.hidden(before(seen)))))


def test_a_module_of_ones_own(tmp_path):
    batch, path = robosoccer.make_batch("free-kick", "planar"), tmp_path / "own.safetensors"
    policy = robosoccer.load_policy(export_policy(actor := Actor(), path, batch, side="attack"))
    assert (policy.weights.activation, policy.weights.squash, actor.training) == ("relu", "tanh", True)
    for module, options, message in [
        (Actor(), {"side": None}, "two sides; choose side='attack' or side='defence'"),
        (Actor(), {"side": "defence"}, "no dense layer for the 19 numbers"),
        (Actor(), {"masked": True}, "no masks"),
        ([Actor()] * 3, {}, "one for each of env's 2 agents, not 3"),
        (Actor(before=lambda seen: seen / 2), {}, "does more than a policy file can hold"),
        (Actor(before=lambda seen: seen.clamp(-10, 10)), {}, "does more"),
        (Actor(between=torch.nn.functional.elu), {}, "does more"),
        (Actor(after=lambda mean: (mean, mean)), {}, "one tensor of shape"),
        (torch.nn.Linear(18, 4), {}, "4 outputs where env needs 5"),
    ]:
        with pytest.raises(RobosoccerError, match=message):
            export_policy(module, path, batch, **{"side": "attack"} | options)
    with pytest.raises(RobosoccerError, match="say masked=True"):
        export_policy(Actor(), path, robosoccer.make_batch("soccer", "planar", side="home"))
    with pytest.raises(RobosoccerError, match="what NormalizeObservation does"):
        export_policy(torch.nn.Linear(18, 10), path, NormalizeObservation(kickers()))


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_gymnasium_model_keeps_its_features(tmp_path, algorithm):
    def env(**options):
        return gymnasium.make("robosoccer/FreeKick-v0", engine="planar", discrete=algorithm is DQN, **options)

    model, path = reloaded(algorithm, env(features="egocentric"), tmp_path), tmp_path / "team.safetensors"
    assert robosoccer.load_policy(export_policy(model, path, env(features="egocentric"))).wiring.input_size == 62
    with pytest.raises(RobosoccerError, match="field length 9"):
        export_policy(model, path, env(features="egocentric", pitch_length=12))
