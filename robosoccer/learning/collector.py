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
from robosoccer.games.game import Game, Turn
from robosoccer.games.one_side import BY_SCRIPT
from robosoccer.games.play import Episode, Policy, finished_episode
from robosoccer.learning.algorithm import Decisions, Transitions, pick
from robosoccer.policies.wiring import Agents, Outputs, put

SCORING_TERM = "goal"  # the reward term that is left when the shaping has faded


class Endings(NamedTuple):
    """The episodes that have just ended."""

    episodes: list[Episode]
    terms: Floats  # [n, len(reward_terms)] the team's whole reward by named term


class Collector:
    """Call `start` for idle worlds, then `step` with an output for each of the `waiting` agents."""

    def __init__(self, game: Game, agents: Agents, with_states: bool = False, teacher: Policy | None = None) -> None:
        self.game = game
        self.agents = agents
        self.running = np.zeros(game.worlds, bool)
        self.waiting: Ints = np.zeros(0, np.int64)  # the agents that decide at the next step
        self.scoring = self.shaping = 1.0  # the shares that count of the scoring term, and of the other rewards
        self.team_reward = False  # whether every agent earns the team's reward, and not its own
        self.teacher = teacher  # a team that has joined the game, and says at each decision what it would do
        self._turn: Turn
        self._world_of = np.arange(agents.count) // agents.wiring.agents
        # Each agent's open transition. What it saw stays in place until it is next shown a turn.
        self._open = np.zeros(agents.count, bool)
        self._outputs = agents.wiring.blank_outputs(agents.count)
        self._rewards = np.zeros(agents.count)
        self._log_probs = np.zeros(agents.count, np.float32)
        self._advice = agents.wiring.blank_outputs(agents.count)
        self._masks: Bools | None = None
        self._states = np.zeros((agents.count, game.global_state().shape[1]), np.float32) if with_states else None
        # Each world's episode. Its seed and its outputs are enough to play it again.
        self._terms = np.zeros((game.worlds, len(game.spec.reward_terms)))
        self._seeds = np.zeros(game.worlds, np.int64)
        self._ages = np.zeros(game.worlds, np.int64)
        self._history: deque[Outputs] = deque()

    def start(self, worlds: Ints, seeds: Ints) -> Endings:
        """Begin episodes in the idle `worlds` [n]. One that ends before anyone decides leaves its world idle."""
        turn = self._turn = self.game.reset(worlds, seeds)
        if self.teacher:
            self.teacher.reset(worlds, seeds)
        self.agents.reset(worlds)
        self._seeds[worlds], self._ages[worlds], self._terms[worlds] = seeds, 0, 0.0
        fresh = np.zeros(self.game.worlds, bool)
        fresh[worlds] = True
        self.running |= fresh
        self.waiting = self.agents.deciding(turn)
        self._show(turn, self.waiting[fresh[self._world_of[self.waiting]]])
        return self._finish(turn, fresh & (turn.outcome != 0))

    def decisions(self, rng: np.random.Generator) -> Decisions:
        waiting, blank = self.waiting, np.zeros(len(self.waiting), np.float32)
        return Decisions(
            self.agents.wiring, waiting, pick(self.agents.inputs, waiting), pick(self._masks, waiting), blank, rng
        )

    def step(
        self, outputs: Outputs, log_probs: Floats | float = 0.0, with_next: bool = True
    ) -> tuple[Transitions, Endings]:
        """Play every running world to its next decision or its end, and return the transitions that this closes.

        Unless `with_next`, what they lead to is left out if no episode ends.
        """
        agents, acting = self.agents, self.waiting
        self._open[acting], self._outputs[acting], self._rewards[acting] = True, outputs, 0.0
        self._log_probs[acting] = log_probs
        self._log(acting, outputs)
        if self.teacher:
            if (advice := self.teacher.act(self._turn)) is BY_SCRIPT:
                raise RobosoccerError("train.teacher gives its robots orders, not actions, so there is nothing to copy")
            self._advice[acting] = agents.outputs(acting, advice)
        turn = self._turn = self.game.step(agents.actions(acting, outputs))
        self._rewards += self._earned(turn)
        self._terms += turn.terms
        over = self.running & (turn.outcome != 0)
        self.waiting = agents.deciding(turn)

        arrived = self._open & over[self._world_of]
        arrived[self.waiting] = True
        closing = np.flatnonzero(arrived & self._open)
        self._open[closing] = False
        inputs, masks, states = (pick(seen, closing) for seen in (agents.inputs, self._masks, self._states))
        self._show(turn, np.flatnonzero(arrived))
        worlds, with_next = self._world_of[closing], with_next or over.any()
        transitions = Transitions(
            agents=closing,
            inputs=inputs,
            outputs=self._outputs[closing],
            rewards=self._rewards[closing],
            next_inputs=pick(agents.inputs if with_next else None, closing),
            terminal=turn.terminated[worlds],
            last=over[worlds],
            log_probs=self._log_probs[closing],
            masks=masks,
            states=states,
            next_states=pick(self._states if with_next else None, closing),
            advice=self._advice[closing] if self.teacher else None,
        )
        return transitions, self._finish(turn, over)

    def _show(self, turn: Turn, shown: Ints) -> None:
        self.agents.observe(turn, shown)
        if (masks := self.agents.masks(turn, shown)) is not None:
            if self._masks is None:
                self._masks = np.ones((self.agents.count, masks.shape[1]), bool)
            put(self._masks, shown, masks)
        if self._states is not None:
            put(self._states, shown, pick(self.game.global_state(), self._world_of[shown]))

    def _earned(self, turn: Turn) -> Floats:
        rewards = turn.team_reward[self._world_of] if self.team_reward else self.agents.rewards(turn)
        if self.scoring == self.shaping == 1.0:
            return rewards
        scored = turn.terms[self._world_of, self.game.spec.reward_terms.index(SCORING_TERM)]
        return self.scoring * scored + self.shaping * (rewards - scored)

    def _finish(self, turn: Turn, over: Bools) -> Endings:
        self.running &= ~over
        worlds, spec = np.flatnonzero(over).tolist(), self.game.spec
        return Endings(
            [finished_episode(turn, spec, world, int(self._seeds[world])) for world in worlds], self._terms[worlds]
        )

    def _log(self, acting: Ints, outputs: Outputs) -> None:
        self._history.append(self.agents.wiring.blank_outputs(self.agents.count))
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
            "log_probs": self._log_probs * self._open,
            "rewards": self._rewards * self._open,  # the replay knows nothing of how the shaping has faded
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> bool:
        """Play the open episodes of `state` again in a new collector, each starting so that all arrive together.

        Returns whether they went as before.
        """
        ages, history = state["ages"], state["history"]
        for age in range(ages.max(), -1, -1):
            if len(worlds := np.flatnonzero(ages == age)):
                self.start(worlds, state["seeds"][worlds])
            if age and len(self.waiting):
                self.step(history[-age][self.waiting])
        # Version 1 of the checkpoint has neither.
        self._log_probs[:], self._rewards[:] = state.get("log_probs", 0.0), state.get("rewards", self._rewards)
        return np.array_equal(self.agents.inputs[self.waiting], state["inputs"])
