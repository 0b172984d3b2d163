"""An SB3 replay buffer that takes any number of transitions at once, and draws from its own random stream."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.learning.learners.mlp.replay import REWARD, TERMINAL, Replay, draw, give_max_priority, new_tree


class ReplayMemory(ReplayBuffer):
    """Each transition is one row of one table, so that drawing it touches few cache lines."""

    def __init__(
        self, capacity: int, observation_space: spaces.Space, action_space: spaces.Space, seed: int, prioritized: bool
    ) -> None:
        BaseBuffer.__init__(self, capacity, observation_space, action_space, "cpu")  # without the separate arrays
        size = self.obs_shape[0]
        table = np.zeros((capacity, 2 * size + self.action_dim + 2), np.float32)
        self._columns = (
            slice(size),
            slice(size, size + self.action_dim),
            slice(size + self.action_dim, REWARD),
            slice(TERMINAL, None),
            slice(REWARD, TERMINAL),
        )
        tree = new_tree(capacity) if prioritized else np.zeros(0)
        self.replay = Replay(table, tree, np.array([seed], np.uint64))

    def store(
        self, inputs: Floats, actions: Floats | Ints, rewards: Floats, next_inputs: Floats, terminal: Bools
    ) -> None:
        """Add n transitions in order, over the oldest ones."""
        count = len(inputs)
        parts = (
            inputs,
            np.reshape(actions, (count, self.action_dim)),
            next_inputs,
            rewards[:, None],
            terminal[:, None],
        )
        done = 0
        while done < count:
            room = min(count - done, self.buffer_size - self.pos)
            rows = self.replay.table[self.pos : self.pos + room]
            np.concatenate(parts if room == count else [part[done : done + room] for part in parts], axis=1, out=rows)
            if len(self.replay.tree):
                give_max_priority(self.replay.tree, self.pos, room)
            done += room
            self.full = self.full or self.pos + room == self.buffer_size
            self.pos = (self.pos + room) % self.buffer_size

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: list[dict[str, Any]]) -> None:
        truncated = np.array([info.get("TimeLimit.truncated", False) for info in infos], bool)
        self.store(obs, action, reward, next_obs, np.asarray(done, bool) & ~truncated)

    def sample(self, batch_size: int, env: Any = None) -> ReplayBufferSamples:
        picks = np.empty(batch_size, np.int64)
        draw(self.replay.streams, self.size(), picks)
        return self._get_samples(picks)

    def _get_samples(self, batch_inds: Ints, env: Any = None) -> ReplayBufferSamples:
        rows = torch.from_numpy(self.replay.table[batch_inds])
        return ReplayBufferSamples(*(rows[:, columns].contiguous() for columns in self._columns))
