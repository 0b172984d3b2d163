"""Turns a batch of worlds into transitions.

A transition belongs to an agent. It runs from that agent's decision to its own next one, gathering the agent's rewards
on the way, and every open one closes when the episode ends.
"""

from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import Game, Outcome, Turn
from robosoccer.policies.wiring import Agents, Outputs

_PLAYING, _GOAL, _TIMEOUT = int(Outcome.PLAYING), int(Outcome.GOAL), int(Outcome.TIMEOUT)


class Transitions(NamedTuple):
    agents: Ints  # [n] whose they are
    inputs: Floats  # [n, input_size]
    outputs: Outputs
    rewards: Floats  # [n]
    next_inputs: Floats  # [n, input_size]
    terminal: Bools  # [n] false if there is a future to bootstrap from

    def select(self, rows: Ints | slice) -> "Transitions":
        return Transitions._make(column[rows] for column in self)


class Endings(NamedTuple):
    """The episodes that have just ended."""

    scores: Floats  # [n] 1 for a goal, or seconds of possession
    terms: Floats  # [n, len(reward_terms)] the team's whole reward by named term


class Collector:
    """Call `start` for idle worlds, then `step` with an output for each of the `waiting` agents."""

    def __init__(self, game: Game, agents: Agents) -> None:
        self.game = game
        self.agents = agents
        self.running = np.zeros(game.worlds, bool)
        self.waiting: Ints = np.zeros(0, np.int64)  # the agents that decide at the next step
        self._world_of = np.arange(agents.count) // agents.wiring.agents
        # Each agent's open transition. Its input stays in `agents.inputs` until the agent is next shown a turn.
        self._open = np.zeros(agents.count, bool)
        self._outputs = agents.blank_outputs(agents.count)
        self._rewards = np.zeros(agents.count)
        # Each world's episode. Its seed and its outputs are enough to play it again.
        self._terms = np.zeros((game.worlds, len(game.spec.reward_terms)))
        self._seeds = np.zeros(game.worlds, np.int64)
        self._ages = np.zeros(game.worlds, np.int64)
        self._history: deque[Outputs] = deque()

    def start(self, worlds: Ints, seeds: Ints) -> Endings:
        """Begin episodes in the idle `worlds` [n]. One that ends before anyone decides leaves its world idle."""
        turn = self.game.reset(worlds, seeds)
        self.agents.reset(worlds)
        self._seeds[worlds], self._ages[worlds], self._terms[worlds] = seeds, 0, 0.0
        fresh = np.zeros(self.game.worlds, bool)
        fresh[worlds] = True
        self.running |= fresh
        self.waiting = self.agents.deciding(turn)
        self.agents.observe(turn, self.waiting[fresh[self._world_of[self.waiting]]])
        return self._finish(turn, fresh & (turn.outcome != _PLAYING))

    def step(self, outputs: Outputs) -> tuple[Transitions, Endings]:
        """Play every running world to its next decision or its end, and return the transitions that this closes."""
        agents, acting = self.agents, self.waiting
        self._open[acting], self._outputs[acting], self._rewards[acting] = True, outputs, 0.0
        self._log(acting, outputs)

        turn = self.game.step(agents.actions(acting, outputs))
        self._rewards += agents.rewards(turn)
        self._terms += turn.terms
        over = self.running & (turn.outcome != _PLAYING)
        self.waiting = agents.deciding(turn)

        arrived = self._open & over[self._world_of]
        arrived[self.waiting] = True
        closing = np.flatnonzero(arrived & self._open)
        self._open[closing] = False
        inputs = agents.inputs[closing]
        agents.observe(turn, np.flatnonzero(arrived))
        terminal = over & (turn.outcome != _TIMEOUT) if self.game.spec.timeout_truncates else over
        transitions = Transitions(
            closing,
            inputs,
            self._outputs[closing],
            self._rewards[closing],
            agents.inputs[closing],
            terminal[self._world_of[closing]],
        )
        return transitions, self._finish(turn, over)

    def ended(self, agents: Ints) -> Bools:
        """[n] whether the episode of each of `agents` [n] is over."""
        return ~self.running[self._world_of[agents]]

    def _finish(self, turn: Turn, over: Bools) -> Endings:
        self.running &= ~over
        goals = self.game.spec.score == "goal rate"
        return Endings((turn.outcome[over] == _GOAL).astype(float) if goals else turn.time[over], self._terms[over])

    def _log(self, acting: Ints, outputs: Outputs) -> None:
        self._history.append(self.agents.blank_outputs(self.agents.count))
        self._history[-1][acting] = outputs
        self._ages = (self._ages + 1) * self.running
        for _ in range(len(self._history) - self._ages.max()):
            self._history.popleft()

    def state(self) -> dict[str, NDArray[Any]]:
        """The open episodes as seeds and outputs: PyBullet's saved states do not replay exactly, but these do."""
        ages, history = np.where(self.running, self._ages, -1), np.array(self._history)
        for age in range(1, len(history) + 1):
            history[-age, ages[self._world_of] < age] = 0  # what is left of episodes that are over
        return {
            "seeds": self._seeds * self.running,
            "ages": ages,
            "history": history[len(history) - ages.max() :],
            "inputs": self.agents.inputs[self.waiting],
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Play the open episodes of `state` again in a new collector, each starting so that all arrive together."""
        ages, history = state["ages"], state["history"]
        for age in range(ages.max(), -1, -1):
            if len(worlds := np.flatnonzero(ages == age)):
                self.start(worlds, state["seeds"][worlds])
            if age and len(self.waiting):
                self.step(history[-age][self.waiting])
        if not np.array_equal(self.agents.inputs[self.waiting], state["inputs"]):
            raise RobosoccerError("its open episodes no longer play the same, so the game's code or libraries changed")
