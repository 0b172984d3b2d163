"""The rules of a game played by NAOs. A task never sees an engine, so it runs on both."""

from typing import Protocol

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.state import Command, Placement, State
from robosoccer.games.game import Actions, Spec


class Verdict:
    """What a task decides, for every world. The match zeroes the rewards at each step, and the rest at a reset."""

    def __init__(self, worlds: int, spec: Spec) -> None:
        self.deciding: Bools = np.zeros((worlds, spec.players), bool)  # [W, P] who must decide now
        self.outcome: Ints = np.zeros(worlds, np.int64)  # [W] an Outcome
        self.reward: Floats = np.zeros((worlds, spec.players))  # [W, P] each player's own
        self.terms: Floats = np.zeros((worlds, len(spec.reward_terms)))  # [W, terms] their sum is the team's reward
        self.passes: Ints = np.zeros(worlds, np.int64)  # [W] completed so far


class Task(Protocol):
    """Built as `Task(settings, worlds)`. It must leave worlds that are not `active` [W] as they are."""

    spec: Spec

    def start(self, worlds: Ints, seeds: Ints) -> Placement:
        """Forget the last episodes of `worlds` [n], and lay out new ones from `seeds` [n] alone."""

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        """Remember the macro actions of the `deciding` [W, P] players."""

    def control(self, state: State, active: Bools, command: Command) -> None:
        """Before each tick: fill in every robot's order, from the macro actions and the scripted opponents."""

    def judge(self, state: State, active: Bools, verdict: Verdict) -> None:
        """After each tick, and once at time 0: add rewards, end episodes, and say who decides."""

    def observe(self, state: State) -> Floats:
        """A new [W, P, observation_size] float32 array."""

    def activities(self, state: State, world: int) -> list[str]:
        """[R] what each robot is doing, in a word or two."""
