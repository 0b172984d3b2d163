"""The PettingZoo environments: each player is an agent, with its own view, action and reward."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from gymnasium.utils import EzPickle, seeding
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv

from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.spaces import action_space, observation_space
from robosoccer.envs.world import RENDER_FPS, RENDER_MODES, World, shaped

Observation = NDArray[np.float32]
Infos = dict[str, dict[str, Any]]


class _Players(EzPickle):
    turn_based: bool

    def __init__(self, game: str, engine: str | None = None, render_mode: str | None = None, **settings: Any) -> None:
        EzPickle.__init__(self, game, engine, render_mode, **settings)
        self._world = World(game, engine, render_mode, settings)
        self.game = self._world.game
        spec = self.game.spec
        if spec.turn_based != self.turn_based:
            kind = "take turns" if self.turn_based else "all decide at once"
            raise RobosoccerError(f"in this environment players {kind}, but this task's do not")
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{game.replace('-', '_')}_v0",
            "render_modes": RENDER_MODES,
            "render_fps": RENDER_FPS[game],
            "is_parallelizable": not spec.turn_based,
        }
        role = "keeper" if spec.arena.kind == "square" else "attacker"
        self.possible_agents = [f"{role}_{player}" for player in range(spec.players)]
        self.agents: list[str] = []
        self.observation_spaces: dict[str, Space[Any]] = {
            agent: observation_space(self.game) for agent in self.possible_agents
        }
        self.action_spaces = {agent: action_space(spec) for agent in self.possible_agents}
        self.state_space = observation_space(self.game)
        self.np_random, _ = seeding.np_random()

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def state(self) -> Observation:
        """For a central critic: the taker's state in the free kick, and the ball holder's in keepaway."""
        return self._world.observation(self._world.player)

    def render(self) -> NDArray[np.uint8] | None:
        return self._world.render()

    def close(self) -> None:
        self._world.close()

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self.np_random, _ = seeding.np_random(seed)
        self._world.reset(seed, self.np_random)
        self.agents = list(self.possible_agents)

    def _report(self) -> tuple[dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Every player's reward for the last step, termination, truncation and info."""
        world, agents = self._world, self.possible_agents
        terminated, truncated = world.ending()
        rewards = dict(zip(agents, world.turn.reward[0].tolist(), strict=True))
        infos = {agent: world.info() for agent in agents}
        return rewards, dict.fromkeys(agents, terminated), dict.fromkeys(agents, truncated), infos


class SimultaneousEnv(_Players, ParallelEnv[str, Observation, Any]):
    """All players decide at every step."""

    turn_based = False

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._begin(seed)
        return self._observations(), self._report()[-1]

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        self._world.require_running()
        if not isinstance(actions, Mapping) or set(actions) != set(self.agents):
            given = list(actions) if isinstance(actions, Mapping) else type(actions).__name__
            raise RobosoccerError(f"actions must be a dict with the keys {self.agents}, got {given}")
        rows = [shaped(actions[agent], self.action_space(agent), f"{agent}'s action") for agent in self.agents]
        self._world.step(np.array(rows))
        if any(self._world.ending()):
            self.agents = []
        return self._observations(), *self._report()

    def _observations(self) -> dict[str, Observation]:
        return {agent: self._world.observation(player) for player, agent in enumerate(self.possible_agents)}


class TurnBasedEnv(_Players, AECEnv[str, Observation, Any]):
    """One player decides at a time, often several times running. `last()` has its reward since its own last action."""

    turn_based = True

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._hand_over()

    def step(self, action: Any) -> None:
        if self.agents and any(self._world.ending()) and action is None:
            self._was_dead_step(None)
            return
        self._world.require_running()
        agent = self.agent_selection
        self._world.step(shaped(action, self.action_space(agent), f"{agent}'s action"))
        self._cumulative_rewards[agent] = 0.0
        self._hand_over()
        self._accumulate_rewards()

    def observe(self, agent: str) -> Observation:
        """Up to date for the player whose turn it is, and for all once the episode is over."""
        return self._world.observation(self.possible_agents.index(agent))

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._world.turn  # noqa: B018  Raises before the first reset, when the loop would silently do nothing.
        return super().agent_iter(max_iter)

    def _hand_over(self) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = self._report()
        self.agent_selection = self.possible_agents[self._world.player]
