"""n-step returns: joins each agent's consecutive transitions, so that news of a goal travels n decisions per update.

SB3's n-step buffer takes neighbouring rows for one trajectory, which is wrong when agents and worlds interleave.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.learning.algorithm import Transitions
from robosoccer.policies.wiring import Wiring


class NStepReturns:
    """The learner must discount the joined transitions by `gamma ** length`."""

    def __init__(self, wiring: Wiring, agents: int, length: int, gamma: float) -> None:
        self._length = length
        self._discounts = gamma ** np.arange(length)
        # A ring for each agent of the decisions whose returns are still being gathered.
        self._inputs = np.zeros((agents, length, wiring.input_size), np.float32)
        self._outputs = np.stack([wiring.blank_outputs(agents)] * length, axis=1)
        self._returns = np.zeros((agents, length))
        self._taken = np.zeros(agents, np.int64)  # decisions so far in the episode

    def join(self, steps: Transitions) -> Transitions:
        """The n-step transitions that these `steps` [n] complete.

        A true ending completes all of an agent's. A time cap drops those that are too short for the discount.
        """
        agents, taken = steps.agents, self._taken[steps.agents]
        newest = agents, taken % self._length
        self._inputs[newest], self._outputs[newest], self._returns[newest] = steps.inputs, steps.outputs, 0.0
        ages = (taken[:, None] - np.arange(self._length)) % self._length
        self._returns[agents] += self._discounts[ages] * steps.rewards[:, None]
        self._taken[agents] = np.where(steps.last, 0, taken + 1)
        rows, slots = np.nonzero((ages <= taken[:, None]) & (steps.terminal[:, None] | (ages == self._length - 1)))
        done = agents[rows], slots
        return Transitions(
            agents[rows],
            self._inputs[done],
            self._outputs[done],
            self._returns[done],
            steps.next_inputs[rows],
            steps.terminal[rows],
            steps.last[rows],
        )

    def drop_episodes(self) -> None:
        self._taken[:] = 0

    def state(self) -> dict[str, NDArray[Any]]:
        return {"inputs": self._inputs, "outputs": self._outputs, "returns": self._returns, "taken": self._taken}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        for name, array in self.state().items():
            array[:] = state[name]
