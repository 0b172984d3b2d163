"""The network of a stock Stable-Baselines3 model, and what else it may have met the game through."""

import inspect
from typing import Any, Literal

import numpy as np
from gymnasium.spaces import MultiDiscrete, Space
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy
from stable_baselines3.sac.policies import SACPolicy
from stable_baselines3.td3.policies import TD3Policy
from torch import nn

from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.training_note import NOTE, doubtful_wrappers
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.network import Activation, Layer, Network, Weights

_ACTIVATIONS: dict[type, Activation] = {nn.ReLU: "relu", nn.Tanh: "tanh"}
_ALGORITHMS = "DDPG, TD3, SAC, DQN, PPO, A2C or MaskablePPO"


def sb3_weights(model: BaseAlgorithm, trust_wrappers: bool) -> Weights:
    _require_plain_training(model, trust_wrappers)
    layers, activation, squash = _network(model)
    return Weights([layers], activation, squash, masked="action_masks" in inspect.signature(model.predict).parameters)


def refuse_wrappers(names: list[str], trusted: bool) -> None:
    for name in names:
        if name == "VecNormalize":
            raise RobosoccerError(
                "a policy file cannot hold VecNormalize's scaling of observations; train with make_vec_env's features "
                "and norm_obs=False instead"
            )
        if not trusted:
            raise RobosoccerError(
                f"a policy file cannot hold what {name} does to observations or actions; use the keywords features "
                "and meta_state instead or, if it changes neither, pass trust_wrappers=True"
            )


def _require_plain_training(model: BaseAlgorithm, trusted: bool) -> None:
    """Refuse a model with a wrapper, now or in training, that may have come between it and the game."""
    note = getattr(model, NOTE, {})
    refuse_wrappers([*note.get("wrappers", ()), *doubtful_wrappers(model.get_env())], trusted)
    if note or trusted or not model.num_timesteps:
        return
    # It learned in other processes, or with 0.1.0. All that it recalls of its environment is its last observations.
    space: Any = model.observation_space
    if isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is None:
        return  # only VecNormalize sets that
    if not (space.is_bounded() and model._last_obs is not None and all(row in space for row in model._last_obs)):
        raise RobosoccerError(
            "this model may have learned from scaled observations, as under VecNormalize, which a policy file cannot "
            "hold; if it did not, pass trust_wrappers=True"
        )


def require_same_meaning(model: BaseAlgorithm, observations: Any, actions: Space[Any], given: dict[str, Any]) -> None:
    """Refuse an `env` whose numbers only have the same count as those that the model learned from."""
    for key, then in getattr(model, NOTE, {}).get("meaning", {}).items():
        if given.get(key) != then:
            raise RobosoccerError(f"this model learned with {key} {then!r}, but env has {given.get(key)!r}")
    if model.observation_space.is_bounded() != observations.is_bounded():  # type: ignore[attr-defined]
        raise RobosoccerError(
            "this model learned from other observations than env gives; pass the one it was trained on"
        )
    if model.action_space != actions:
        raise RobosoccerError(f"this model's actions are {model.action_space}, but env takes {actions}")


def _network(model: BaseAlgorithm) -> tuple[list[Layer], Activation, Literal["tanh", "clip"]]:
    """The layers from the observation to the action, or to the values whose largest picks it."""
    policy: Any = model.policy
    if isinstance(policy, DQNPolicy):
        reader, modules = policy.q_net.features_extractor, list(policy.q_net.q_net)
    elif isinstance(policy, TD3Policy):
        reader, modules = policy.actor.features_extractor, list(policy.actor.mu)[:-1]  # less its final tanh
    elif isinstance(policy, SACPolicy):
        reader, modules = policy.actor.features_extractor, [*policy.actor.latent_pi, policy.actor.mu]
    elif hasattr(getattr(policy, "mlp_extractor", None), "policy_net") and not hasattr(policy, "lstm_actor"):
        reader, modules = policy.pi_features_extractor, [*policy.mlp_extractor.policy_net, policy.action_net]
    else:
        raise RobosoccerError(f"cannot export a {type(policy).__name__}; use {_ALGORITHMS}")
    parts = [leaf for module in modules for leaf in module.modules() if not isinstance(leaf, nn.Sequential)]
    limit: Any = parts.pop().max_val if type(parts[-1]) is nn.Hardtanh else None  # SAC with gSDE clips its mean
    dense, between = [part for part in parts if type(part) is nn.Linear], {type(part) for part in parts[1::2]}
    if type(reader) is not FlattenExtractor or dense != parts[::2] or len(between) > 1 or between - set(_ACTIVATIONS):
        found = sorted({type(part).__name__ for part in (reader, *parts)} - {"FlattenExtractor", "Linear"})
        raise RobosoccerError(f"a policy file holds dense layers with either ReLU or Tanh, not {', '.join(found)}")
    layers, activation = [_layer(part) for part in dense], _ACTIVATIONS[between.pop()] if between else "relu"
    if limit is not None:
        if activation != "relu":
            raise RobosoccerError("a policy file holds gSDE's clipped mean only with ReLU; use that, or clip_mean=0")
        layers[-1:] = _clipped(layers[-1], limit)
    return layers, activation, "tanh" if policy.squash_output else "clip"


def _clipped(last: Layer, limit: float) -> list[Layer]:
    """ReLU layers for `last` clipped to the limit c: clip(x) = c - relu(2 c - relu(x + c))."""
    weight, bias = last
    minus, limits = -np.eye(len(bias), dtype=np.float32), np.full_like(bias, limit)
    return [(weight, bias + limits), (minus, 2 * limits), (minus, limits)]


def _layer(dense: nn.Linear) -> Layer:
    bias = np.zeros(dense.out_features) if dense.bias is None else dense.bias.numpy(force=True)
    return dense.weight.numpy(force=True).astype(np.float32), bias.astype(np.float32)


def require_same_actions(model: BaseAlgorithm, policy: LearnedPolicy) -> None:
    """A subclass can act in ways that its layers do not show, so compare the two on some inputs."""
    wiring = policy.wiring
    inputs = np.random.default_rng(0).normal(size=(200, wiring.input_size)).astype(np.float32)
    values = Network(policy.weights.models[0], policy.weights.activation, policy.squashed)(inputs)
    ours = values.argmax(axis=1) if wiring.choices else values.clip(-1.0, 1.0)
    theirs = model.predict(inputs, deterministic=True)[0]
    if isinstance(model.action_space, MultiDiscrete):
        ours = wiring.split(ours)
    # Rounding can tip a near tie between two choices.
    if theirs.shape != ours.shape or np.isclose(theirs, ours, rtol=0.0, atol=1e-3).mean() < 0.99:
        raise RobosoccerError("this model's actions are not those of its dense layers, so it cannot be exported")
