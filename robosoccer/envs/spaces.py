"""A side's observations and actions as Gymnasium spaces."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space
from numpy.typing import NDArray

from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.batch import Batch
from robosoccer.games.game import Actions, Spec
from robosoccer.games.registry import game_entry, side_entry


def observation_space(spec: Spec) -> Space[Any]:
    """One player's observation. It is the same on a field of any size, so a model can move between them."""
    low, high = np.array(spec.bounds, np.float32) if spec.bounds else (-np.inf, np.inf)
    return Box(low, high, (spec.observation_size,), np.float32)


def action_space(spec: Spec) -> Space[Any]:
    """One player's action."""
    return Discrete(spec.action_size) if spec.discrete else Box(-1.0, 1.0, (spec.action_size,), np.float32)


def team_action_space(batch: Batch) -> Space[Any]:
    """The actions of all who decide together, one after another. Macros make one joint choice, as DQN needs."""
    spec = batch.spec
    if spec.turn_based or spec.players == 1:
        return action_space(spec)
    if not spec.discrete:
        return Box(-1.0, 1.0, (spec.players * spec.action_size,), np.float32)
    if batch.game.spec.discrete:
        return MultiDiscrete([spec.action_size] * spec.players)
    return Discrete(spec.action_size**spec.players)


def team_actions(actions: NDArray[Any], spec: Spec, worlds: int) -> Actions:
    """A batch's actions from each world's team action. In a turn-based game that goes to whoever decides."""
    each = actions.reshape(worlds, -1) if spec.discrete else actions.reshape(worlds, -1, spec.action_size)
    if spec.turn_based:
        return each.repeat(spec.players, axis=1)
    if each.shape[1] == spec.players:
        return each
    count = spec.action_size**spec.players
    if each.dtype.kind not in "iuf" or not np.isin(each, np.arange(count)).all():
        raise RobosoccerError(f"actions must be whole numbers from 0 to {count - 1}")
    return np.hstack(np.unravel_index(each.astype(np.int64), (spec.action_size,) * spec.players))


def agent_names(batch: Batch) -> dict[str, list[str]]:
    """Each side's players, named after their role or, where the sides share one, after their side."""
    names = {}
    for side, game in batch.raw_games.items():
        role, roles = side_entry(game.settings).role, [entry.role for entry in game_entry(game.settings).sides]
        names[side] = [f"{role if roles.count(role) == 1 else side}_{i}" for i in range(game.spec.players)]
    return names
