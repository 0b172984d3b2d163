"""The Gymnasium environment: one agent plays for the whole team."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from robosoccer.core.arrays import Bools
from robosoccer.envs.arguments import shaped
from robosoccer.envs.display import RENDER_MODES
from robosoccer.envs.infos import Info, StartInfo, episode_info
from robosoccer.envs.single import SingleWorld
from robosoccer.envs.spaces import observation_space, team_action_space, team_actions

Observation = NDArray[np.float32]


class TeamEnv(SingleWorld, gymnasium.Env[Observation, Any]):
    """Where players decide together, the agent sees the first one's observation and moves them all. Where they take
    turns, it is whoever decides. The reward is the team's.

    `reset(seed=n)` begins the episode that `evaluate` and `watch` play for seed n.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, game: str, engine: str | None = None, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(game, engine, render_mode, settings, joint=True)
        self.metadata = self._display.metadata
        self.observation_space = observation_space(self.batch.spec)
        self.action_space = team_action_space(self.batch)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._begin(seed, options, self.np_random)
        observation, info = self._report()
        start = StartInfo(info)
        start.update({key: info[key] for key in ("seed", "action_mask") if key in info})
        return observation, start

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        self._require_running()
        self._play({self.batch.sides[0]: team_actions(shaped(action, self.action_space), self.batch.spec, 1)})
        observation, info = self._report()
        return observation, self._first.team_reward.item(), self._terminated, self._truncated, info

    def action_masks(self) -> Bools | None:
        """The open choices of each player that the agent moves, in one row, as sb3-contrib's MaskablePPO asks."""
        if (mask := self._first.mask) is None:
            return None
        if isinstance(self.action_space, Discrete) and not self.batch.spec.turn_based and mask.shape[1] > 1:
            return np.ones(self.action_space.n, bool)  # macros are always open
        return mask[0, self._player].copy() if self.batch.spec.turn_based else mask.flatten()

    def _report(self) -> tuple[Observation, Info]:
        step = self._first
        info = episode_info(step.turn, step.spec, step.seed, 0)
        if step.turn.mask is not None:  # as `action_space.sample` takes it
            masks = step.turn.mask[0].astype(np.int8)
            info["action_mask"] = tuple(masks) if self.action_space.shape else masks[self._player]
        return step.observation[0, self._player].astype(np.float32), info
