"""The PettingZoo environments: each player is an agent, with its own view, action and reward."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from gymnasium.utils import seeding
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv

from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.envs.arguments import shaped
from robosoccer.envs.infos import Info, StartInfo, episode_info, numbers_only
from robosoccer.envs.single import SingleWorld
from robosoccer.envs.spaces import action_space, agent_names, observation_space, team_actions

Observation = NDArray[np.float32]
Infos = dict[str, Info]

_PROBE = {"options": 1}  # PettingZoo's checks pass this to `reset`, and it asks for nothing


class _Players(SingleWorld):
    turn_based: bool

    def __init__(
        self,
        game: str,
        engine: str | None = None,
        render_mode: str | None = None,
        *,
        numeric_info: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(game, engine, render_mode, settings, joint=False)
        spec = self.batch.spec
        if spec.turn_based != self.turn_based:
            kind = "take turns" if self.turn_based else "all decide at once"
            raise RobosoccerError(f"in this environment players {kind}, but this task's do not")
        self._numeric_info = numeric_info
        self.metadata = self._display.metadata | {
            "name": f"{game.replace('-', '_')}_v0",
            "is_parallelizable": not spec.turn_based,
        }
        self._teams = agent_names(self.batch)
        self._places = {
            agent: (side, player) for side, team in self._teams.items() for player, agent in enumerate(team)
        }
        self.possible_agents = list(self._places)
        self.agents: list[str] = []
        specs = {agent: self.batch.specs[side] for agent, (side, _) in self._places.items()}
        self.observation_spaces: dict[str, Space[Any]] = {agent: observation_space(specs[agent]) for agent in specs}
        self.action_spaces = {agent: action_space(specs[agent]) for agent in specs}
        self.state_space = Box(-np.inf, np.inf, self.game.global_state().shape[1:], np.float32)
        self.np_random, _ = seeding.np_random()

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def state(self) -> Observation:
        """The truth about every robot and the ball, as the first side's central critic takes it."""
        self.batch.require_begun()
        return self.game.global_state()[0].astype(np.float32)

    def _start(self, seed: int | None, options: Any) -> None:
        if seed is not None:
            self.np_random, _ = seeding.np_random(seed)
        self._begin(seed, None if options == _PROBE else options, self.np_random)
        self.agents = list(self.possible_agents)

    def _observe(self, agent: str) -> Observation:
        side, player = self._places[agent]
        return self.batch.latest[side].observation[0, player].astype(np.float32)

    def _report(self, start: bool = False) -> tuple[dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Every player's reward for the last step, termination, truncation and info."""
        rewards: dict[str, float] = {}
        infos: Infos = {}
        for side, step in self.batch.latest.items():
            rewards.update(zip(self._teams[side], step.reward[0].tolist(), strict=True))
            for player, agent in enumerate(self._teams[side]):
                info = episode_info(step.turn, step.spec, step.seed, 0)
                infos[agent] = (
                    numbers_only(info, step.spec) if self._numeric_info else StartInfo(info) if start else info
                )
                if step.turn.mask is not None:
                    infos[agent]["action_mask"] = step.turn.mask[0, player].astype(np.int8)
        return rewards, dict.fromkeys(rewards, self._terminated), dict.fromkeys(rewards, self._truncated), infos


class SimultaneousEnv(_Players, ParallelEnv[str, Observation, Any]):
    """All players decide at every step."""

    turn_based = False

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._start(seed, options)
        return self._observations(), self._report(start=True)[-1]

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        self._require_running()
        if not isinstance(actions, Mapping) or set(actions) != set(self.agents):
            given = brief(list(actions)) if isinstance(actions, Mapping) else type(actions).__name__
            raise RobosoccerError(f"actions must be a dict with the keys {self.agents}, got {given}")
        rows = {agent: shaped(actions[agent], self.action_spaces[agent], f"{agent}'s action") for agent in self.agents}
        self._play({side: np.array([[rows[agent] for agent in team]]) for side, team in self._teams.items()})
        if self._terminated or self._truncated:
            self.agents = []
        return self._observations(), *self._report()

    def _observations(self) -> dict[str, Observation]:
        return {agent: self._observe(agent) for agent in self.possible_agents}


class TurnBasedEnv(_Players, AECEnv[str, Observation, Any]):
    """One player decides at a time, often several times running. `last()` has its reward since its own last action."""

    turn_based = True

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._start(seed, options)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._hand_over(start=True)

    def step(self, action: Any) -> None:
        if self.agents and (self._terminated or self._truncated) and action is None:
            self._was_dead_step(None)
            return
        self._require_running()
        agent = self.agent_selection
        action = shaped(action, self.action_space(agent), f"{agent}'s action")
        self._play({self.batch.sides[0]: team_actions(action, self.batch.spec, 1)})
        self._cumulative_rewards[agent] = 0.0
        self._hand_over()
        self._accumulate_rewards()

    def observe(self, agent: str) -> Observation:
        """Up to date for the player whose turn it is, and for all once the episode is over."""
        return self._observe(agent)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self.batch.require_begun()  # or the loop would silently do nothing
        return super().agent_iter(max_iter)

    def _hand_over(self, start: bool = False) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = self._report(start)
        self.agent_selection = self.possible_agents[self._player]
