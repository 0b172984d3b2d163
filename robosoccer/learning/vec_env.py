"""A batch of worlds as a Stable-Baselines3 `VecEnv`, so that stock algorithms can `learn()` on it."""

from typing import Any, Literal

import numpy as np
from gymnasium import Wrapper
from gymnasium.spaces import Box, Discrete
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import checked
from robosoccer.envs.spaces import observation_space
from robosoccer.envs.world import FIRST_DRAWN_SEED, MAX_STARTS, NOBODY_DECIDES, endings, episode_info
from robosoccer.games.catalog import make_game
from robosoccer.games.game import MAX_SEED, Game
from robosoccer.games.registry import game_settings
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Agents, Wiring, wire


def make_vec_env(
    game: str,
    team: Literal["independent", "joint"] = "joint",
    worlds: int = 64,
    engine: str | None = None,
    *,
    discrete: bool | None = None,
    features: Literal["raw", "egocentric", "scaled"] = "raw",
    meta_state: int = 1,
    seed: int | None = None,
    **settings: Any,
) -> VecEnv:
    """`worlds` of a game, stepped together. Further keywords are the game's settings.

    A `joint` team is one environment a world. An `independent` one is one for each player, all for one shared model.
    `engine` defaults to the game's fastest. `discrete=True` gives the free kick's macros, for DQN. `features` and
    `meta_state` are as in a config's `[team]` table. A model's own `seed` takes the place of the one given here.
    """
    chosen = checked(TeamSettings, {"wrapper": team, "features": features, "meta_state": meta_state}, "team")
    rules = game_settings({**settings, "name": game})
    batch = make_game(rules, engine or rules.engines[-1], worlds)
    if batch.spec.turn_based and chosen.wrapper == "independent":
        raise RobosoccerError(
            "a VecEnv cannot hold independent keepers, whose rewards arrive at their own next turn; use team='joint', "
            f"the PettingZoo environment, or the preset {batch.settings.name}/homogeneous"
        )
    wiring = wire(batch, chosen, batch.spec.discrete if discrete is None else discrete)
    return VecMonitor(TeamVecEnv(batch, wiring, seed))


class TeamVecEnv(VecEnv):
    """One environment for each agent. Every agent must decide at every step."""

    def __init__(self, game: Game, wiring: Wiring, seed: int | None = None) -> None:
        self.game, self.wiring = game, wiring
        self.render_mode = None
        self._agents = Agents(wiring, game)
        self._everyone = np.arange(self._agents.count)
        self._episode_seeds = np.zeros(game.worlds, np.int64)
        self._rng = np.random.default_rng(seed)
        plain = wiring.team.features == "raw" and wiring.team.meta_state == 1
        super().__init__(
            self._agents.count,
            observation_space(game) if plain else Box(-np.inf, np.inf, (wiring.input_size,), np.float32),
            Discrete(wiring.output_size) if wiring.choices else Box(-1.0, 1.0, (wiring.output_size,), np.float32),
        )

    def reset(self) -> Floats:
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
        self._reset_seeds()
        self._start(np.arange(self.game.worlds))
        return self._agents.inputs.copy()

    def step_async(self, actions: np.ndarray) -> None:
        outputs, count = np.asarray(actions), self.wiring.output_size
        shape = (self.num_envs,) if self.wiring.choices else (self.num_envs, count)
        if outputs.shape != shape:
            raise RobosoccerError(f"actions must have shape {shape}, got {outputs.shape}")
        if self.wiring.choices:
            if not np.isin(outputs, np.arange(count)).all():
                raise RobosoccerError(f"actions must be whole numbers from 0 to {count - 1}")
            outputs = outputs.astype(np.int64)
        self._actions = self._agents.actions(self._everyone, outputs)

    def step_wait(self) -> VecEnvStepReturn:
        turn, spec, per_world = self.game.step(self._actions), self.game.spec, self.wiring.agents
        last = self._agents.observe(turn, self._everyone)
        terminated, truncated = endings(turn, spec)
        dones = np.repeat(terminated | truncated, per_world)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for agent in np.flatnonzero(dones).tolist():
            world = agent // per_world
            infos[agent] = episode_info(turn, spec, world, int(self._episode_seeds[world]))
            infos[agent] |= {"terminal_observation": last[agent], "TimeLimit.truncated": bool(truncated[world])}
        if dones.any():
            self._start(np.flatnonzero(terminated | truncated))
        return self._agents.inputs.copy(), self._agents.rewards(turn).astype(np.float32), dones, infos

    def _start(self, worlds: Ints) -> None:
        """Begin episodes in `worlds` [n], skipping those that end before anyone decides."""
        idle = worlds
        for _ in range(MAX_STARTS):
            self._episode_seeds[idle] = self._rng.integers(FIRST_DRAWN_SEED, MAX_SEED, len(idle))
            turn = self.game.reset(idle, self._episode_seeds[idle])
            if not len(idle := idle[~turn.deciding[idle].any(axis=1)]):
                break
        else:
            raise RobosoccerError(NOBODY_DECIDES)
        self._agents.reset(worlds)
        self._agents.observe(turn, self._everyone.reshape(self.game.worlds, -1)[worlds].ravel())

    def close(self) -> None:
        self.game.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise RobosoccerError(f"cannot set {attr_name}: the worlds are one batch, whose settings go to make_vec_env")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        raise RobosoccerError(f"cannot call {method_name}: the worlds are one batch, not separate environments")

    def env_is_wrapped(self, wrapper_class: type[Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
