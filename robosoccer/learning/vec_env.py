"""A batch of worlds as a Stable-Baselines3 `VecEnv`, so that stock algorithms can `learn()` on it."""

import inspect
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import Wrapper
from gymnasium.spaces import Box, Discrete
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn, tile_images

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.copies import Copyable
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import checked
from robosoccer.envs.arguments import adapter_batch, fastest_engine, scene_in
from robosoccer.envs.batch import Batch, Step
from robosoccer.envs.display import Display
from robosoccer.envs.infos import episode_info
from robosoccer.envs.spaces import observation_space
from robosoccer.envs.training_note import note_training
from robosoccer.games.game import checked_starts
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Agents, Wiring, wire

RENDERED_WORLDS = 4  # the default 64 would make a frame of 5120 by 2880


def make_vec_env(
    game: str,
    team: Literal["independent", "joint"] = "joint",
    worlds: int = 64,
    engine: str | None = None,
    *,
    discrete: bool | None = None,
    features: str = "raw",
    meta_state: int = 1,
    seed: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> VecEnv:
    """`worlds` of a game, stepped together. Further keywords are the game's settings, `against` and `side`.

    A `joint` team is one environment a world. An `independent` one is one for each player, all for one shared model.
    `engine` defaults to the game's fastest. `discrete=True` gives the free kick's macros, for DQN. `features` and
    `meta_state` are as in a config's `[team]` table. A model's own `seed` takes the place of the one given here.
    """
    chosen = checked(TeamSettings, {"wrapper": team, "features": features, "meta_state": meta_state}, "team")
    name = game.lower()
    batch = adapter_batch(name, engine or fastest_engine(name), worlds, settings, joint=True, autoreset=True)
    if batch.game.spec.turn_based and chosen.wrapper == "independent":
        raise RobosoccerError(
            "a VecEnv cannot hold independent players who take turns, as their rewards arrive at their own next turn; "
            "use team='joint', the PettingZoo environment, or `robosoccer train`"
        )
    wiring = wire(batch.game, chosen, batch.game.spec.discrete if discrete is None else discrete)
    env = _Monitored(TeamVecEnv(batch, wiring, render_mode))
    if seed is not None:
        env.seed(seed)
    return env


class _Monitored(Copyable, VecMonitor):
    uncopied = ("class_attributes",)  # SB3's list of the class's members, which cannot be pickled

    def __init__(self, env: VecEnv) -> None:
        super().__init__(env)
        self.reset_infos = env.reset_infos  # SB3's wrappers keep a list of their own, which nothing fills

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"class_attributes": dict(inspect.getmembers(type(self)))})


class TeamVecEnv(Copyable, VecEnv):
    """One environment for each agent. Every agent must decide at every step."""

    def __init__(self, batch: Batch, wiring: Wiring, render_mode: str | None = None) -> None:
        self.batch, self.game, self.wiring, self.render_mode = batch, batch.game, wiring, render_mode
        self._side, self._display = batch.sides[0], Display(batch, render_mode)
        self._agents = Agents(wiring, self.game)
        self._everyone = np.arange(self._agents.count)
        plain = wiring.team.features == "raw" and wiring.team.meta_state == 1
        super().__init__(
            self._agents.count,
            observation_space(self.game.spec) if plain else Box(-np.inf, np.inf, (wiring.input_size,), np.float32),
            Discrete(wiring.output_size) if wiring.choices else Box(-1.0, 1.0, (wiring.output_size,), np.float32),
        )
        self.metadata = self._display.metadata

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """The seeds of the episodes that the next `reset` begins. The agents of one world have the same."""
        first: Any = super().seed(None)[0] if seed is None else checked_starts(0, seed, 1)[1].item()
        self._seeds = [first + agent // self.wiring.agents for agent in range(self.num_envs)]
        return self._seeds

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """A `scene` for all worlds at the next `reset`."""
        scene, *others = map(scene_in, options if options and isinstance(options, list) else [options])
        if any(other != scene for other in others):
            raise RobosoccerError("set_options takes one scene for all environments")
        self._options = [{"scene": scene}] * self.num_envs

    def reset(self) -> Floats:
        note_training(self.game, self.wiring.team)
        self._display.open()
        step = self.batch.reset(self._seeds[0], scene=scene_in(self._options[0]))[self._side]
        self._reset_seeds()
        self._reset_options()
        self._begin(step, np.arange(self.game.worlds))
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
        step, per_world = self.batch.step({self._side: self._actions})[self._side], self.wiring.agents
        last, over = self._agents.observe(step.final, self._everyone), step.final.outcome != 0
        dones, infos = over.repeat(per_world), [{} for _ in range(self.num_envs)]  # type: ignore[var-annotated]
        if over.any():
            truncated = step.truncated.tolist()
            for agent in np.flatnonzero(dones).tolist():
                infos[agent] = episode_info(step.final, step.spec, step.final_seed, world := agent // per_world)
                infos[agent] |= {"terminal_observation": last[agent], "TimeLimit.truncated": truncated[world]}
            self._begin(step, np.flatnonzero(over))
        return self._agents.inputs.copy(), self._agents.rewards(step.final).astype(np.float32), dones, infos

    def _begin(self, step: Step, worlds: Ints) -> None:
        """Show the agents of `worlds` [n] their new episodes."""
        agents = self._everyone.reshape(self.game.worlds, -1)[worlds].ravel()
        self._agents.reset(worlds)
        self._agents.observe(step.turn, agents)
        for agent, seed in zip(agents.tolist(), step.seed[agents // self.wiring.agents].tolist(), strict=True):
            self.reset_infos[agent] = {"seed": seed}

    def action_masks(self) -> Bools:
        """[num_envs, choices] the actions that are open, for sb3-contrib's MaskablePPO."""
        if not self.wiring.choices:
            raise RobosoccerError("continuous actions have no masks")
        masks = self._agents.masks(self.batch.latest[self._side].turn, self._everyone)
        return np.ones((self.num_envs, self.wiring.output_size), bool) if masks is None else masks

    def get_images(self) -> Sequence[np.ndarray | None]:
        pictures = [self._display.render(world) for world in range(self.game.worlds)]
        return [picture for picture in pictures for _ in range(self.wiring.agents)]

    def render(self, mode: str | None = None) -> np.ndarray | None:
        """The first few worlds as tiles, for `rgb_array`."""
        if mode not in (None, self.render_mode):
            raise RobosoccerError(f"give render_mode={mode!r} to make_vec_env")
        if self.render_mode != "rgb_array":
            return self._display.render()
        worlds = range(min(self.game.worlds, RENDERED_WORLDS))
        return tile_images([np.asarray(self._display.render(world)) for world in worlds])

    def close(self) -> None:
        self._display.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise RobosoccerError(f"cannot set {attr_name}: the worlds are one batch, whose settings go to make_vec_env")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name != "action_masks":
            raise RobosoccerError(f"cannot call {method_name}: the worlds are one batch, not separate environments")
        return list(self.action_masks(*args, **kwargs)[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type[Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
