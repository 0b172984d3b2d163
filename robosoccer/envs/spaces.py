"""A game's observations and actions as Gymnasium spaces."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space

from robosoccer.games.free_kick import layout as state
from robosoccer.games.game import Game, Spec
from robosoccer.games.keepaway.variables import layout

# Nothing stops a robot at the lines, and sensors are noisy, so the bounds are generous rather than tight.
_OFF_FIELD = 20.0  # m
_BALL_SPEED = 20.0  # m/s


def observation_space(game: Game) -> Space[Any]:
    """One player's observation."""
    spec, arena = game.spec, game.spec.arena
    if getattr(game.settings, "task", ""):  # a user's own numbers, which could be anything
        return Box(-np.inf, np.inf, (spec.observation_size,), np.float32)
    high = np.empty(spec.observation_size, np.float32)
    if game.settings.name != "free-kick":
        high[:] = (2 * arena.length + _OFF_FIELD) * (1 + 5 * getattr(game.settings, "sensor_noise", 0.0))
        high[layout(spec.players, spec.robots - spec.players).passing_angles] = 180.0
        return Box(np.zeros_like(high), high)
    x, y = arena.length / 2 + _OFF_FIELD, arena.width / 2 + _OFF_FIELD
    high[state.OWN_POSE] = high[state.MATE_POSE] = x, y, np.pi
    high[state.BALL] = high[state.DEFENDER] = x, y
    high[state.BALL_VELOCITY], high[state.KEEPER_Y], high[state.CLOCK] = _BALL_SPEED, y, 1.0
    low = -high
    low[state.CLOCK] = 0.0
    return Box(low, high)


def action_space(spec: Spec, players: int = 1) -> Space[Any]:
    """The actions of this many players, one after another."""
    if not spec.discrete:
        return Box(-1.0, 1.0, (players * spec.action_size,), np.float32)
    return Discrete(spec.action_size) if players == 1 else MultiDiscrete([spec.action_size] * players)
