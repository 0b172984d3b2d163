"""The Gymnasium environment: one agent plays for the whole team."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from robosoccer.envs.spaces import action_space, observation_space
from robosoccer.envs.world import RENDER_FPS, RENDER_MODES, World, shaped

Observation = NDArray[np.float32]


class TeamEnv(gymnasium.Env[Observation, Any], EzPickle):
    """In the free kick the agent sees the taker's state and moves both attackers. In keepaway it is the keeper
    with the ball, whoever that is. The reward is the team's.

    `reset(seed=n)` begins the episode that `evaluate` and `watch` play for seed n.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, game: str, engine: str | None = None, render_mode: str | None = None, **settings: Any) -> None:
        EzPickle.__init__(self, game, engine, render_mode, **settings)
        self._world = World(game, engine, render_mode, settings)
        self.game = self._world.game
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": RENDER_FPS[game]}
        spec = self.game.spec
        self.observation_space = observation_space(self.game)
        self.action_space = action_space(spec, 1 if spec.turn_based else spec.players)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._world.reset(seed, self.np_random)
        return self._world.observation(self._world.player), self._world.info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        world = self._world
        world.require_running()
        world.step(shaped(action, self.action_space))
        return world.observation(world.player), float(world.turn.team_reward[0]), *world.ending(), world.info()

    def render(self) -> Any:
        return self._world.render()

    def close(self) -> None:
        self._world.close()
