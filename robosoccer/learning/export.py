"""A team that was trained outside, as a policy file."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import MultiDiscrete, Space
from stable_baselines3.common.base_class import BaseAlgorithm
from torch import nn

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import replacing_own, user_path
from robosoccer.envs.batch import Batch
from robosoccer.envs.spaces import action_space, observation_space, team_action_space
from robosoccer.envs.training_note import doubtful_wrappers, layers_of, meaning
from robosoccer.games.game import Game
from robosoccer.games.registry import side_entry
from robosoccer.games.settings import PLUGIN_KEYS
from robosoccer.learning.export_modules import module_weights, torchrl_weights
from robosoccer.learning.export_sb3 import refuse_wrappers, require_same_actions, require_same_meaning, sb3_weights
from robosoccer.learning.run_folder import versions
from robosoccer.learning.vec_env import TeamVecEnv
from robosoccer.policies.learned import LearnedPolicy, read_policy
from robosoccer.policies.network import Layer, Weights
from robosoccer.policies.wiring import Wiring, wire


class _Side(NamedTuple):
    """As one of an environment's agents meets it."""

    name: str
    game: Game
    wiring: Wiring
    observations: Space[Any]
    actions: Space[Any]


def export_policy(
    model: Any,
    path: str | Path,
    env: Any = None,
    *,
    side: str | None = None,
    masked: bool | None = None,
    trust_wrappers: bool = False,
) -> Path:
    """Write a policy file that acts as `model` does without exploration, on the features of `env`; return its path.

    `model` has dense layers with ReLU or tanh. It is one of:
    - a Stable-Baselines3 DDPG, TD3, SAC, DQN, PPO, A2C or MaskablePPO;
    - a BenchMARL experiment, or a TorchRL policy for a `TorchRLEnv`;
    - a torch module from one agent's observations to its actions or its choices' values, or a list of one an agent.
      `masked` says whether it chose among the open choices alone, in a game that closes some.

    `env` is the environment or batch that it was trained on, if it does not hold that itself. `side` picks one of two.
    `trust_wrappers` vouches that wrappers of your own changed neither observations nor actions.
    An earlier export at `path` is replaced if nobody has changed it, but no other file.
    """
    path = user_path(path)
    provenance: dict[str, Any] = {"exported": type(model).__name__, "versions": versions()}
    if hasattr(model, "group_policies"):  # BenchMARL's, which need not be installed
        if env is not None:
            raise RobosoccerError("a BenchMARL experiment holds its environment, so give no env")
        transforms = [type(part).__name__ for part in model.task.get_env_transforms(model.test_env)]
        refuse_wrappers(transforms, trust_wrappers)
        provenance |= {"exported": f"BenchMARL {model.algorithm_name}", "steps": int(model.total_frames)}
        env = model.test_env.base_env
        model = model.group_policies[_side_of(env, side).name]
    modules = list(model) if isinstance(model, list | tuple | nn.ModuleList) else [model]
    if isinstance(model, BaseAlgorithm):
        env = model.get_env() if env is None else env
        provenance["steps"] = int(model.num_timesteps)
    elif not all(isinstance(module, nn.Module) for module in modules):
        raise RobosoccerError(
            f"cannot export a {type(model).__name__}; give a Stable-Baselines3 model, a BenchMARL experiment "
            "or a torch module"
        )
    if env is None:
        raise RobosoccerError(f"this {type(model).__name__} has no environment; pass the one it was trained on as env")
    *_, inner = layers_of(env)
    played = _side_of(inner, side)
    refuse_wrappers(doubtful_wrappers(env), trust_wrappers)
    if isinstance(model, BaseAlgorithm) or hasattr(model, "in_keys"):
        if masked is not None:
            raise RobosoccerError(f"masked is for plain torch modules; a {type(model).__name__} shows it by itself")
        weights = _framework_weights(model, inner, played, trust_wrappers)
    else:
        weights = _plain_weights(modules, played, masked)
    policy = _policy(weights, played, provenance)
    if isinstance(model, BaseAlgorithm):
        require_same_meaning(model, played.observations, played.actions, meaning(played.game, played.wiring.team))
        require_same_actions(model, policy)
    if path.exists() and path.stat().st_size and not _is_export(path):
        raise RobosoccerError(f"{path} exists and is not an exported policy; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing_own(path) as scratch:
        policy.save(scratch)
    return path


def _side_of(env: Any, name: str | None) -> _Side:
    batch = env if isinstance(env, Batch) else getattr(env, "batch", None)
    if not isinstance(batch, Batch) or hasattr(env, "transform"):  # TorchRL's TransformedEnv passes `batch` on
        raise RobosoccerError(f"cannot tell the game from a {type(env).__name__}; pass a robosoccer one as env")
    if name is None and len(batch.sides) > 1:
        raise RobosoccerError(f"env has two sides; choose {' or '.join(f'side={side!r}' for side in batch.sides)}")
    if (name := name or batch.sides[0]) not in batch.sides:
        raise unknown_name("side", name, batch.sides)
    game, spec = batch.raw_games[name], batch.specs[name]
    if isinstance(env, TeamVecEnv):
        return _Side(name, game, env.wiring, env.observation_space, env.action_space)
    wiring = wire(game, batch.team, spec.discrete)
    actions = team_action_space(batch) if wiring.joint else action_space(spec)
    return _Side(name, game, wiring, observation_space(spec), actions)


def _framework_weights(model: Any, env: Any, side: _Side, trust_wrappers: bool) -> Weights:
    if isinstance(model, BaseAlgorithm):
        weights = sb3_weights(model, trust_wrappers)
        return _joint_choices(weights, side.wiring) if isinstance(model.action_space, MultiDiscrete) else weights
    if not hasattr(env, "group_map"):
        raise RobosoccerError(f"a TorchRL policy needs its TorchRLEnv as env, not a {type(env).__name__}")
    return torchrl_weights(model, env, side.name, side.wiring)


def _plain_weights(modules: list[nn.Module], side: _Side, masked: bool | None) -> Weights:
    wiring, match = side.wiring, getattr(side.game, "match", None)
    closes = match.turn(side.game.side).mask is not None if match else side_entry(side.game.settings).masks  # type: ignore[attr-defined]
    if masked is None and closes:
        raise RobosoccerError(
            "this game closes some choices; say masked=True if the module kept to the open ones, or False"
        )
    if masked and not wiring.choices:
        raise RobosoccerError("continuous actions have no masks")
    if isinstance(side.actions, MultiDiscrete):
        weights = _joint_choices(module_weights(modules, wiring, wiring.robots * wiring.choices), wiring)
    else:
        weights = module_weights(modules, wiring, wiring.output_size)
    return weights._replace(masked=bool(masked))


def _joint_choices(weights: Weights, wiring: Wiring) -> Weights:
    """From values for each robot's choices to their sum for each joint choice, whose largest picks the same."""
    *layers, (weight, bias) = weights.models[0]
    if len(bias) != wiring.robots * wiring.choices:
        raise RobosoccerError("this model moves another number of players than env has")
    rows = wiring.split(np.arange(wiring.output_size)) + wiring.choices * np.arange(wiring.robots)
    last: Layer = weight[rows].sum(axis=1), bias[rows].sum(axis=1)
    return weights._replace(models=[[*layers, last]])


def _policy(weights: Weights, side: _Side, provenance: dict[str, Any]) -> LearnedPolicy:
    settings, wiring = side.game.settings, side.wiring
    if len(weights.models) > 1:
        wiring = wiring.model_copy(update={"team": wiring.team.model_copy(update={"shared": False})})
    plugins = {key: name for key in PLUGIN_KEYS if (name := getattr(settings, key, ""))}
    try:
        return LearnedPolicy(
            settings, wiring, **weights._asdict(), provenance=provenance | {"config": {"game": plugins}}
        )
    except RobosoccerError as error:
        raise RobosoccerError(f"cannot export this model for this environment: {error}") from None


def _is_export(path: Path) -> bool:
    try:
        return "exported" in read_policy(path).provenance
    except RobosoccerError:
        return False
