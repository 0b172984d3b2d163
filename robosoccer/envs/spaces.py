"""A side's observations and actions as Gymnasium spaces."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space
from numpy.typing import NDArray

from robosoccer.games.game import Actions, Spec


def observation_space(spec: Spec) -> Box:
    """One player's observation. It is the same on a field of any size, so a model can move between them."""
    low, high = np.array(spec.bounds, np.float32) if spec.bounds else (-np.inf, np.inf)
    return Box(low, high, (spec.observation_size,), np.float32)


def action_space(spec: Spec, team: bool = False) -> Space[Any]:
    """One player's action or, for a `team`, those of all who decide together, one after another."""
    players = spec.players if team and not spec.turn_based else 1
    if not spec.discrete:
        return Box(-1.0, 1.0, (players * spec.action_size,), np.float32)
    return Discrete(spec.action_size) if players == 1 else MultiDiscrete([spec.action_size] * players)


def team_actions(actions: NDArray[Any], spec: Spec, worlds: int) -> Actions:
    """A game's actions from each world's team action. In a turn-based game that goes to whoever decides."""
    each = actions.reshape(worlds, -1) if spec.discrete else actions.reshape(worlds, -1, spec.action_size)
    return each.repeat(spec.players, axis=1) if spec.turn_based else each
