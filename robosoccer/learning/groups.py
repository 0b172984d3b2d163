"""A group of worlds in training. Groups share nothing, so they can play on any number of threads with one result."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import MAX_SEED, TRAINING_SEEDS, Game
from robosoccer.games.play import Policy
from robosoccer.learning.algorithm import Algorithm, Rollout, Transitions
from robosoccer.learning.collector import Collector, Endings
from robosoccer.policies.wiring import Agents, Wiring

_MOST_EMPTY_EPISODES = 10_000


class Played(NamedTuple):
    rollout: Rollout | None  # None if no world had anything left to play
    steps: int
    endings: list[Endings]


class _Tape:
    """Transitions end to end. Its memory is used again for each rollout: fresh pages cost more than the copying."""

    def __init__(self) -> None:
        self._memory: dict[int, NDArray[np.uint8]] = {}
        self.rewind()

    def rewind(self) -> None:
        self._columns: list[NDArray[Any] | None] = [None] * len(Transitions._fields)
        self._rows = 0

    def _column(self, index: int, like: NDArray[Any], rows: int) -> NDArray[Any]:
        size = rows * like.itemsize * math.prod(like.shape[1:])
        if len(self._memory.get(index, ())) < size:
            self._memory[index] = np.empty(size, np.uint8)
        return self._memory[index][:size].view(like.dtype).reshape(rows, *like.shape[1:])

    def append(self, part: Transitions, most: int) -> None:
        for index, values in enumerate(part):
            if values is not None:
                if (column := self._columns[index]) is None:
                    column = self._columns[index] = self._column(index, values, most)
                column[self._rows : self._rows + len(values)] = values
        self._rows += len(part.agents)

    def transitions(self) -> Transitions:
        return Transitions._make(self._columns).select(slice(self._rows))


class Group:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.collector: Collector
        self._tape = _Tape()

    def open(self, game: Game, wiring: Wiring, with_states: bool, teacher: Policy | None = None) -> None:
        """Play `game` from now on, in place of any other."""
        self.close()
        self.collector = Collector(game, Agents(wiring, game), with_states, teacher)
        if teacher:
            teacher.join(game)

    def close(self) -> None:
        if hasattr(self, "collector"):
            self.collector.game.close()

    def start_episodes(self, left: int | None) -> list[Endings]:
        """In the idle worlds, until `left` more will have ended. Returns those that ended before anyone decided."""
        running, endings, ended = self.collector.running, [], 0
        while len(idle := np.flatnonzero(~running)):
            if left is not None:  # episodes that have begun are played out, or long ones would be under-represented
                idle = idle[: left - ended - np.count_nonzero(running)]
            if not len(idle):
                break
            endings.append(self.collector.start(idle, self.rng.integers(TRAINING_SEEDS, MAX_SEED, len(idle))))
            ended += len(endings[-1].episodes)
            if ended > _MOST_EMPTY_EPISODES and not running.any():
                raise RobosoccerError("every episode ends before anyone decides, so there is nothing to learn from")
        return endings

    def play(self, algorithm: Algorithm, decisions: int, left: int | None) -> Played:
        """This many `decisions` in every world, whose first episodes have been started."""
        collector, steps = self.collector, 0
        self._tape.rewind()
        endings: list[Endings] = []
        for decision in range(decisions):
            if decision:
                endings += self.start_episodes(left and left - sum(len(ending.episodes) for ending in endings))
            if not collector.running.any():
                break
            steps += int(np.count_nonzero(collector.running))
            asked = collector.decisions(self.rng)
            outputs = _checked(algorithm.act(asked), asked.wiring, len(asked.agents))
            # Where players take turns, any transition may be its agent's last of the rollout.
            with_next = algorithm.needs_every_next or asked.wiring.turn_based or decision == decisions - 1
            transitions, ended = collector.step(outputs, asked.log_probs, with_next)
            self._tape.append(transitions, algorithm.horizon * collector.agents.count)
            endings.append(ended)
        return Played(Rollout(collector.agents.wiring, self._tape.transitions()) if steps else None, steps, endings)


def _checked(outputs: Any, wiring: Wiring, count: int) -> NDArray[Any]:
    shape = (count,) if wiring.choices else (count, wiring.output_size)
    if np.shape(outputs) != shape:
        raise RobosoccerError(f"learner.algorithm: act must return shape {shape}, not {np.shape(outputs)}")
    return np.asarray(outputs)
