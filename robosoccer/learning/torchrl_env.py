"""A batch of worlds as one TorchRL environment. It needs the `torchrl` extra."""

from typing import Any

import numpy as np
import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.arguments import adapter_batch, fastest_engine, scene_in
from robosoccer.envs.batch import Batch, Step
from robosoccer.envs.display import Display
from robosoccer.envs.spaces import agent_names
from robosoccer.games.game import Spec, checked_starts

_WHOLE_NUMBERS = ("outcome", "passes", "falls")


class TorchRLEnv(EnvBase):
    """Its batch size is `[worlds]`, and each side is a group of `[worlds, players]` under the side's name.

    Further keywords are `against`, `side`, `features`, `meta_state`, `discrete` and the game's settings. Where players
    take turns, all give an action at every step: one that is not `deciding` sees zeros, and has only choice 0 open.
    """

    def __init__(
        self,
        game: str,
        worlds: int = 64,
        engine: str | None = None,
        *,
        seed: int | None = None,
        device: Any = "cpu",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        name = game.lower()
        batch = adapter_batch(name, engine or fastest_engine(name), worlds, settings, joint=False, states=True)
        super().__init__(device=device, batch_size=torch.Size([worlds]))
        self._display = Display(batch, render_mode)  # the one holder of the batch, so that a copy has one too
        self.group_map, self.render_mode = agent_names(batch), render_mode
        self._set_seed(seed)

        groups = {side: _group_specs(spec, worlds) for side, spec in batch.specs.items()}
        info = {key: Unbounded((worlds, 1), dtype=torch.int64) for key in _WHOLE_NUMBERS}
        info |= {key: Unbounded((worlds, 1)) for key in ("time", *batch.spec.counts)}
        seen, actions, rewards = (
            Composite({side: specs[kind] for side, specs in groups.items()}, shape=(worlds,)) for kind in range(3)
        )
        seen["state"], seen["info"] = Unbounded(batch.game.global_state().shape), Composite(info, shape=(worlds,))
        self.full_observation_spec, self.full_action_spec, self.full_reward_spec = seen, actions, rewards
        self.full_done_spec = Composite(
            {key: _flags(worlds, 1) for key in ("done", "terminated", "truncated")}, shape=(worlds,)
        )

    @property
    def batch(self) -> Batch:
        return self._display.batch

    def render(self) -> Any:
        """The first world."""
        return self._display.render()

    def close(self, *, raise_if_closed: bool = True) -> None:
        self._display.close()
        super().close(raise_if_closed=raise_if_closed)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else checked_starts(0, seed, 1)[1].item()

    def _reset(self, tensordict: TensorDictBase | None = None, **options: Any) -> TensorDictBase:
        scene = scene_in(options)
        chosen = None if tensordict is None else tensordict.get("_reset", None)
        self._display.open()
        worlds = None if chosen is None else chosen.numpy(force=True).ravel()
        steps = self.batch.reset(self._next_seed, worlds, scene=scene)
        self._next_seed = None
        return self._report(steps, rewards=False)

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        batch, chosen = self.batch, tensordict.get("_step", None)
        if chosen is not None and batch.latest[batch.sides[0]].deciding[~chosen.numpy(force=True).ravel()].any():
            raise RobosoccerError("_step cannot hold back a world whose episode is running")
        steps = batch.step({side: tensordict.get((side, "action")).numpy(force=True) for side in batch.sides})
        self._display.announce()
        return self._report(steps, rewards=True)

    def _report(self, steps: dict[str, Step], rewards: bool) -> TensorDictBase:
        first = steps[self.batch.sides[0]]
        turn, truncated = first.turn, first.truncated[:, None]
        done = (turn.outcome != 0)[:, None]
        info = {key: getattr(turn, key)[:, None].copy() for key in _WHOLE_NUMBERS}
        for key, column in zip(("time", *first.spec.counts), (turn.time, *_columns(turn.counts)), strict=True):
            info[key] = column[:, None].astype(np.float32)
        table = {"state": first.state, "done": done, "terminated": done & ~truncated, "truncated": truncated}
        table["info"] = self._tensors(info, len(done))
        for side, step in steps.items():
            group = _group(step) | ({"reward": step.reward[..., None].astype(np.float32)} if rewards else {})
            table[side] = self._tensors(group, *step.deciding.shape)
        return self._tensors(table, len(done))

    def _tensors(self, table: dict[str, Any], *shape: int) -> TensorDict:
        tensors = {key: torch.from_numpy(part) if type(part) is np.ndarray else part for key, part in table.items()}
        return TensorDict(tensors, shape, device=self.device)


def _columns(counts: np.ndarray | None) -> Any:
    return () if counts is None else counts.T


def _flags(*shape: int) -> Categorical:
    return Categorical(2, shape, dtype=torch.bool)


def _group_specs(spec: Spec, worlds: int) -> list[Composite]:
    """Of one side's observations, actions and rewards."""
    shape = (worlds, spec.players)
    seen = {"observation": Unbounded((*shape, spec.observation_size))}
    if spec.discrete:
        seen["action_mask"] = _flags(*shape, spec.action_size)
    if spec.turn_based:
        seen["deciding"] = _flags(*shape, 1)
    action = Categorical(spec.action_size, shape) if spec.discrete else Bounded(-1.0, 1.0, (*shape, spec.action_size))
    return [Composite(part, shape=shape) for part in (seen, {"action": action}, {"reward": Unbounded((*shape, 1))})]


def _group(step: Step) -> dict[str, Any]:
    group, mask = {"observation": step.observation}, step.mask
    if step.spec.turn_based:
        waiting = (~step.deciding & (step.turn.outcome == 0)[:, None])[..., None]
        group = {"observation": np.where(waiting, 0, step.observation), "deciding": step.deciding[..., None].copy()}
        mask = None if mask is None else np.where(waiting, np.arange(step.spec.action_size) == 0, mask)
    return group if mask is None else group | {"action_mask": mask}
