"""The games as BenchMARL tasks. It needs the `benchmarl` extra."""

import math
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from benchmarl.environments import TaskClass
from tensordict import TensorDictBase
from torchrl.data import Composite
from torchrl.envs import EnvBase

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.state import TICK
from robosoccer.games.game import ENDINGS
from robosoccer.games.play import Episode, score
from robosoccer.games.registry import everybody_decides, game_entry, side_entry
from robosoccer.learning.torchrl_env import TorchRLEnv


class BenchMARLTask(TaskClass):
    """A game with the keywords of `TorchRLEnv`, for an `Experiment` or a `Benchmark`.

    Without `discrete`, the algorithm chooses between the free kick's numbers and its macros. `max_steps` is the length
    of BenchMARL's evaluations, by default that of the longest episode. `name` is the one in its logs.
    Central critics read the true state or, with `critic_state=False`, all of their side's observations.
    """

    def __init__(
        self,
        game: str,
        *,
        name: str | None = None,
        max_steps: int | None = None,
        critic_state: bool = True,
        **keywords: Any,
    ) -> None:
        super().__init__(name or game, {"game": game, **keywords})
        if own := keywords.keys() & {"worlds", "seed", "device", "render_mode"}:
            raise RobosoccerError(f"BenchMARL's experiment decides {' and '.join(sorted(own))}, so a task takes none")
        with closing(TorchRLEnv(worlds=1, **self.config)) as env:
            self._spec, settings = env.batch.spec, env.batch.game.settings
        self._macros = keywords.get("discrete") is None and bool(side_entry(settings).macros)
        if max_steps is None:
            if not hasattr(settings, "time_limit"):
                raise RobosoccerError(f"{settings.name} has no time_limit, so give max_steps")
            irregular = self._spec.turn_based or everybody_decides(settings)  # a step may be a single tick
            max_steps = math.ceil(settings.time_limit * (1 / TICK if irregular else game_entry(settings).render_fps))
        self._max_steps, self._critic_state = max_steps, critic_state

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], EnvBase]:
        keywords = self.config | {"discrete": not continuous_actions}
        return partial(TorchRLEnv, worlds=num_envs, seed=seed, device=device, render_mode="rgb_array", **keywords)

    def supports_continuous_actions(self) -> bool:
        return not self._spec.discrete

    def supports_discrete_actions(self) -> bool:
        return self._spec.discrete or self._macros

    def max_steps(self, env: EnvBase) -> int:
        return self._max_steps

    def has_render(self, env: EnvBase) -> bool:
        return True

    def group_map(self, env: EnvBase) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: EnvBase) -> Composite:
        return _of_groups(env, "observation")

    def action_mask_spec(self, env: EnvBase) -> Composite | None:
        return _of_groups(env, "action_mask") if env.batch.spec.discrete else None

    def state_spec(self, env: EnvBase) -> Composite | None:
        return Composite(state=env.full_observation_spec_unbatched["state"]) if self._critic_state else None

    def info_spec(self, env: EnvBase) -> Composite:
        return Composite(info=env.full_observation_spec_unbatched["info"])

    def action_spec(self, env: EnvBase) -> Composite:
        return env.full_action_spec_unbatched

    @staticmethod
    def env_name() -> str:
        return "robosoccer"

    def log_info(self, batch: TensorDictBase) -> dict[str, float]:
        """The first side's metric over the episodes that ended in `batch`."""
        ends = batch["next", "info"][batch["next", "done"][..., 0]]
        keys = ("outcome", "time", "passes", "falls", *self._spec.counts)
        episodes = [
            Episode(0, ENDINGS[outcome - 1], time, passes, falls, dict(zip(self._spec.counts, counts, strict=True)))
            for outcome, time, passes, falls, *counts in zip(*(ends[key][:, 0].tolist() for key in keys), strict=True)
        ]
        return {"collection/score": score(episodes, self._spec.metric)} if episodes else {}


def _of_groups(env: EnvBase, key: str) -> Composite:
    seen = env.full_observation_spec_unbatched
    return Composite({side: Composite({key: seen[side, key]}, shape=seen[side].shape) for side in env.group_map})
