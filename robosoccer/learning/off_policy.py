"""The learners behind a team's agents: which of them acts, remembers and learns, and how often."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Ints
from robosoccer.learning.collector import Transitions
from robosoccer.learning.config import Config
from robosoccer.learning.learners.learner import Learner
from robosoccer.policies.wiring import Agents, Outputs


class Team:
    """`learners` has one for each of the wiring's models."""

    def __init__(self, agents: Agents, learners: Sequence[Learner], config: Config) -> None:
        wiring = agents.wiring
        self.agents = agents
        self.learners = learners
        self._reward_scale = config.train.reward_scale
        # When several agents decide at once and share a model, their transitions are one decision between them.
        together = 1 if wiring.turn_based else wiring.agents // wiring.models
        self._updates_per_transition = config.train.updates_per_decision / together
        self._owed = [0.0] * len(learners)  # fractions of an update
        # A small memory is fed in portions with updates in between, or most of a batch would pass through unseen.
        self._portion = max(config.learner.memory // 2, 1)

    def act(self, agents: Ints) -> Outputs:
        """The greedy outputs of `agents` [n], from what they saw last."""
        outputs = self.agents.blank_outputs(len(agents))
        for learner, rows in zip(self.learners, self.agents.by_model(agents), strict=True):
            if len(own := agents[rows]):
                outputs[rows] = learner.act(self.agents.inputs[own])
        return outputs

    def learn(self, transitions: Transitions, updating: bool) -> list[tuple[int, dict[str, float]]]:
        """Give each learner its own transitions and the updates they earn. Returns (updates, their mean losses)."""
        scaled = transitions._replace(rewards=transitions.rewards * self._reward_scale)
        done = []
        for model, rows in enumerate(self.agents.by_model(scaled.agents)):
            learner, own = self.learners[model], scaled.select(rows)
            for first in range(0, len(own.agents), self._portion):
                portion = own.select(slice(first, first + self._portion))
                learner.remember(*portion[1:])
                if updating:
                    earned = len(portion.agents) * self._updates_per_transition
                    updates, self._owed[model] = divmod(self._owed[model] + earned, 1.0)
                    if updates:
                        done.append((int(updates), learner.learn(int(updates))))
        return done

    def state(self) -> dict[str, NDArray[Any]]:
        arrays = {"owed": np.array(self._owed)}
        for model, learner in enumerate(self.learners):
            arrays |= prefixed(str(model), learner.state())
        return arrays

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        self._owed = state["owed"].tolist()
        for model, learner in enumerate(self.learners):
            learner.restore(under(str(model), state))


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The inverse of `prefixed`, leaving out the arrays under other prefixes."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}
