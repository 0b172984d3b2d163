"""What the training loop asks of a learning algorithm. Subclass `Algorithm` to plug in your own (docs/learners.md)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.features import Features
from robosoccer.learning.config import Config
from robosoccer.learning.counters import Counters
from robosoccer.policies.network import Weights
from robosoccer.policies.wiring import Outputs, Wiring

Arrays: TypeAlias = dict[str, NDArray[Any]]
Losses: TypeAlias = list[tuple[int, dict[str, float]]]  # for some number of updates, their mean losses by name


class Setup(NamedTuple):
    """What an algorithm is built from."""

    config: Config
    wiring: Wiring  # the sizes of a network's inputs and outputs, and how many networks the team has
    features: Features
    state_size: int  # of the game's global state
    rng: np.random.Generator  # the run's own, which checkpoints hold: draw from no other
    counters: Counters  # steps and episodes so far
    map: Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]  # like the built-in, on `train.threads` threads


class Decisions(NamedTuple):
    """The n agents of one group of worlds that must act now. Agent s of world w is number `w * wiring.agents + s`."""

    wiring: Wiring  # of that group, whose teams may be of another size than the run's
    agents: Ints  # [n]
    inputs: Floats  # [n, input_size]
    masks: Bools | None  # [n, output_size] the open choices, if the game closes any
    log_probs: Floats  # [n] for the algorithm to fill in, if it wants them back with the transitions
    rng: np.random.Generator  # the group's own; groups play on several threads


def pick(array: NDArray[Any] | None, rows: Ints | slice) -> Any:
    if array is None:
        return None
    return array[rows] if isinstance(rows, slice) else array.take(rows, axis=0)  # several times as fast as indexing


class Transitions(NamedTuple):
    """Each runs from one agent's decision to its own next one, or to the episode's end. They come in order of time."""

    agents: Ints  # [n] whose they are
    inputs: Floats  # [n, input_size]
    outputs: Outputs
    rewards: Floats  # [n]
    next_inputs: Floats  # [n, input_size]
    terminal: Bools  # [n] false if there is a future to bootstrap from
    last: Bools  # [n] it closes its episode, by an ending or by the time cap
    log_probs: Floats | None = None  # [n]
    masks: Bools | None = None  # [n, output_size] at the decision
    states: Floats | None = None  # [n, state_size] the global state at the decision, if the algorithm `needs_state`
    next_states: Floats | None = None
    advice: Outputs | None = None  # what `train.teacher` would have chosen, while it teaches

    def select(self, rows: Ints | slice) -> "Transitions":
        return Transitions._make(pick(column, rows) for column in self)


class Rollout(NamedTuple):
    """What one group of worlds played. The next rollout overwrites its arrays, so copy what must last."""

    wiring: Wiring
    transitions: Transitions


class Algorithm:
    """It owns its networks, its exploration and its memory."""

    horizon = 1  # decisions in every world between two calls of `learn`
    needs_state = False
    # If false, `next_inputs` and `next_states` may be left unfilled where the agent's next transition holds the same.
    needs_every_next = True

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def act(self, decisions: Decisions) -> Outputs:
        """With exploration: choices [n], or numbers [n, output_size]. Several threads may call it at once."""
        raise NotImplementedError

    def learn(self, rollouts: Sequence[Rollout], rate_share: float) -> Losses:
        """Learn from what each group has played, with this share of the learning rates."""
        raise NotImplementedError

    def weights(self) -> Weights:
        """A copy of the acting networks, which validation plays and the policy file holds."""
        raise NotImplementedError

    def state(self) -> Arrays:
        """All that later updates depend on, for a checkpoint."""
        raise NotImplementedError

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        raise NotImplementedError

    def start_from(self, weights: Weights) -> None:
        """Take over the networks of `--init`, or raise RobosoccerError with the reason."""
        raise RobosoccerError(f"{type(self).__name__} has no start_from")

    def drop_episodes(self) -> None:
        """The open episodes will not go on."""

    @property
    def epsilon(self) -> float:
        """The chance of a random action, for the metrics."""
        return 0.0


def require_layers(weights: Weights, layers: Sequence[int]) -> None:
    if (found := [len(bias) for _, bias in weights.models[0][:-1]]) != list(layers):
        raise RobosoccerError(f"it needs learner.layers {found}, not {list(layers)}")


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """The inverse of `prefixed`, leaving out the arrays under other prefixes."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}
