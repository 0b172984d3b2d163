"""What `gymnasium.make_vec` makes: the agent of `TeamEnv` in every world of one batch."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.copies import Copyable
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.envs.arguments import adapter_batch, scene_in, shaped
from robosoccer.envs.display import Display
from robosoccer.envs.infos import Info, batch_info, flagged
from robosoccer.envs.spaces import observation_space, team_action_space, team_actions
from robosoccer.games.game import Turn


class TeamVectorEnv(Copyable, VectorEnv):
    """`reset(seed=n)` begins episode n + i in environment i. Further keywords are the game's settings."""

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        engine: str | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise unknown_name("autoreset_mode", str(autoreset_mode), modes)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        at_once = self.autoreset_mode == AutoresetMode.SAME_STEP
        self.batch = adapter_batch(game, engine, num_envs, settings, joint=True, autoreset=at_once)
        self.game, self.num_envs, self.render_mode = self.batch.game, num_envs, render_mode
        self._display = Display(self.batch, render_mode)
        self.metadata = self._display.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = observation_space(self.batch.spec)
        self.single_action_space = team_action_space(self.batch)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._side, self._worlds = self.batch.sides[0], np.arange(num_envs)
        self._players = np.zeros(num_envs, np.int64)  # who decides, or did last; the first, if all do

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Floats, Info]:
        """`seed` may be a list, and `options` may hold a `scene` and Gymnasium's `reset_mask`."""
        others = dict(options or {})
        chosen = others.pop("reset_mask", None)
        scene = scene_in(others)
        if chosen is not None:
            self.batch.require_begun()  # the other worlds go on
            if np.shape(chosen) != (self.num_envs,) or (chosen := np.asarray(chosen)).dtype != bool:
                raise RobosoccerError(f"reset_mask must be {self.num_envs} booleans")
            if np.shape(seed) == chosen.shape:
                seed = np.asarray(seed)[chosen]
        if isinstance(seed, int):
            super().reset(seed=seed)
        self._display.open()
        step = self.batch.reset(seed, chosen, None if np.ndim(seed) else self.np_random, scene)[self._side]
        observation, info = self._report(step.turn, step.seed, step.turn.terms)
        return observation, info if chosen is None else flagged(info, chosen.copy())

    def step(self, actions: Any) -> tuple[Floats, Floats, Bools, Bools, Info]:
        actions = team_actions(shaped(actions, self.action_space, "actions"), self.batch.spec, self.num_envs)
        step = self.batch.latest[self._side]
        over = step.turn.outcome != 0
        if (restarts := int(np.count_nonzero(over))) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise RobosoccerError(f"the episode of environment {over.argmax()} is over; reset it before stepping again")
        if restarts == self.num_envs:
            step, restarts = self.batch.reset()[self._side], 0
        else:
            step = self.batch.step({self._side: actions})[self._side]
        played, final = step.final, {}  # worlds that were over have earned nothing in it
        ended, terms = (played.outcome != 0) > over, played.terms
        if restarts:
            step = self.batch.reset(worlds=over)[self._side]
        elif step.turn is not played:
            last, info = self._report(played, step.final_seed, terms)
            rows = np.full(self.num_envs, None)
            rows[ended] = np.fromiter(last[ended], object)
            final, terms = flagged({"final_obs": rows, "final_info": info}, ended), np.where(ended[:, None], 0.0, terms)
        self._display.announce()
        observation, info = self._report(step.turn, step.seed, terms)
        truncated = played.truncated & ended
        return observation, played.team_reward, ended ^ truncated, truncated, info | final

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            return self._display.render()
        return tuple(self._display.render(world) for world in range(self.num_envs))

    def close_extras(self) -> None:
        self._display.close()

    def _report(self, turn: Turn, seeds: np.ndarray, terms: Floats) -> tuple[Floats, Info]:
        info = batch_info(turn, self.batch.spec, seeds, terms)
        seen = turn.observation[:, 0]
        if self.batch.spec.turn_based:
            self._players = np.where(turn.outcome, self._players, turn.deciding.argmax(axis=1))
            seen = turn.observation[self._worlds, self._players]
        if "action_mask" in info and not self.single_action_space.shape:
            info["action_mask"] = info["action_mask"][self._worlds, self._players]
        return seen.astype(np.float32), info
