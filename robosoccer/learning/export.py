"""A stock Stable-Baselines3 model as a policy file."""

from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import wrappers
from stable_baselines3.common import vec_env
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy
from stable_baselines3.sac.policies import SACPolicy
from stable_baselines3.td3.policies import TD3Policy
from torch import nn

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.envs.team_env import TeamEnv
from robosoccer.games.game import Game
from robosoccer.learning.run_folder import versions
from robosoccer.learning.vec_env import TeamVecEnv
from robosoccer.policies.learned import LearnedPolicy, read_policy
from robosoccer.policies.network import Activation, Layer, Network
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Wiring, wire

_ACTIVATIONS: dict[type, Activation] = {nn.ReLU: "relu", nn.Tanh: "tanh"}
# Wrappers that pass observations and actions through untouched.
_HARMLESS = (
    vec_env.VecMonitor,
    vec_env.VecCheckNan,
    vec_env.VecVideoRecorder,
    Monitor,
    gymnasium.RewardWrapper,
    wrappers.NormalizeReward,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.TimeLimit,
)


def export_policy(model: BaseAlgorithm, path: str | Path, env: vec_env.VecEnv | gymnasium.Env | None = None) -> Path:
    """Write a policy file that acts as `model.predict(..., deterministic=True)` does, and return its path.

    `model` is a DDPG, TD3, SAC, DQN, PPO or A2C with an `MlpPolicy` of ReLU or tanh layers. It was trained on
    `make_vec_env` or on one of the Gymnasium environments; give that as `env` if the model was loaded without it.
    An earlier export at `path` is replaced, but no other file.
    """
    path = user_path(path)
    game, wiring = _game_and_wiring(model.get_env() if env is None else env)
    layers, activation, squash = _network(model)
    try:
        policy = LearnedPolicy(
            game.settings,
            wiring,
            [layers],
            activation=activation,
            squash=squash,
            provenance={"exported": type(model).__name__, "steps": int(model.num_timesteps), "versions": versions()},
        )
    except RobosoccerError as error:
        raise RobosoccerError(f"cannot export this model for this environment: {error}") from None
    _require_same_actions(model, policy)
    if path.exists() and not _is_export(path):
        raise RobosoccerError(f"{path} exists and is not an exported policy; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    policy.save(path)
    return path


def _game_and_wiring(env: Any) -> tuple[Game, Wiring]:
    if env is None:
        raise RobosoccerError("this model has no environment; pass the one it was trained on as env")
    while not isinstance(env, TeamVecEnv | TeamEnv):
        if isinstance(env, vec_env.DummyVecEnv):
            env = env.envs[0]
        elif isinstance(env, _HARMLESS) or (isinstance(env, vec_env.VecNormalize) and not env.norm_obs):
            env = env.venv if isinstance(env, vec_env.VecEnvWrapper) else env.env
        elif isinstance(env, vec_env.VecEnvWrapper | gymnasium.Wrapper):
            raise RobosoccerError(
                f"a policy file cannot hold what {type(env).__name__} does to observations or actions; use "
                "make_vec_env's features and meta_state instead or, if it changes neither, pass env without it"
            )
        else:
            raise RobosoccerError(f"cannot tell the game from a {type(env).__name__}; pass a robosoccer one as env")
    if isinstance(env, TeamVecEnv):
        return env.game, env.wiring
    return env.game, wire(env.game, TeamSettings(wrapper="joint"), env.game.spec.discrete)


def _network(model: BaseAlgorithm) -> tuple[list[Layer], Activation, Literal["tanh", "clip"]]:
    """The layers from the observation to the action, or to the values whose largest picks it."""
    policy: Any = model.policy
    if isinstance(policy, DQNPolicy):
        reader, modules = policy.q_net.features_extractor, list(policy.q_net.q_net)
    elif isinstance(policy, TD3Policy):
        reader, modules = policy.actor.features_extractor, list(policy.actor.mu)[:-1]  # less its final tanh
    elif isinstance(policy, SACPolicy):
        reader, modules = policy.actor.features_extractor, [*policy.actor.latent_pi, policy.actor.mu]
    elif isinstance(policy, ActorCriticPolicy) and hasattr(policy.mlp_extractor, "policy_net"):
        reader, modules = policy.pi_features_extractor, [*policy.mlp_extractor.policy_net, policy.action_net]
    else:
        raise RobosoccerError(f"cannot export a {type(policy).__name__}; use DDPG, TD3, SAC, DQN, PPO or A2C")
    parts = [leaf for module in modules for leaf in module.modules() if not isinstance(leaf, nn.Sequential)]
    dense, between = [part for part in parts if type(part) is nn.Linear], {type(part) for part in parts[1::2]}
    if type(reader) is not FlattenExtractor or dense != parts[::2] or len(between) > 1 or between - set(_ACTIVATIONS):
        found = sorted({type(part).__name__ for part in (reader, *parts)} - {"FlattenExtractor", "Linear"})
        raise RobosoccerError(f"a policy file holds dense layers with either ReLU or Tanh, not {', '.join(found)}")
    layers = [_layer(part) for part in dense]
    return layers, _ACTIVATIONS[between.pop()] if between else "relu", "tanh" if policy.squash_output else "clip"


def _layer(dense: nn.Linear) -> Layer:
    bias = np.zeros(dense.out_features) if dense.bias is None else dense.bias.numpy(force=True)
    return dense.weight.numpy(force=True).astype(np.float32), bias.astype(np.float32)


def _require_same_actions(model: BaseAlgorithm, policy: LearnedPolicy) -> None:
    """A subclass can act in ways that its layers do not show, so compare the two on some inputs."""
    wiring = policy.wiring
    inputs = np.random.default_rng(0).normal(size=(200, wiring.input_size)).astype(np.float32)
    values = Network(policy.models[0], policy.activation, policy.squash == "tanh" and not wiring.choices)(inputs)
    ours = values.argmax(axis=1) if wiring.choices else values.clip(-1.0, 1.0)
    theirs = model.predict(inputs, deterministic=True)[0]
    # Rounding can tip a near tie between two choices.
    if theirs.shape != ours.shape or np.isclose(theirs, ours, rtol=0.0, atol=1e-3).mean() < 0.99:
        raise RobosoccerError("this model's actions are not those of its dense layers, so it cannot be exported")


def _is_export(path: Path) -> bool:
    try:
        return "exported" in read_policy(path).provenance
    except RobosoccerError:
        return False
