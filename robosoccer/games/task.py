"""The rules of a game played by NAOs. A task never sees an engine, so it runs on both, and it holds no opponents."""

from typing import Protocol

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.geometry import length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Command, Placement, State
from robosoccer.games.game import Actions, Cause, Spec

_ROLLING = 0.25  # m/s


@kernel
def loss_to_a_player(velocity: complex) -> int:
    """The Cause when an opponent comes to a ball of this `velocity`."""
    return Cause.INTERCEPTION.value if length(velocity) > _ROLLING else Cause.TACKLE.value


class Verdict:
    """What a task decides, for every world. The match zeroes the rewards at each step, and the rest at a reset."""

    def __init__(self, worlds: int, spec: Spec) -> None:
        self.deciding: Bools = np.zeros((worlds, spec.players), bool)  # [W, P] who must decide now
        self.outcome: Ints = np.zeros(worlds, np.int64)  # [W] an Outcome
        self.cause: Ints = np.zeros(worlds, np.int64)  # [W] a Cause, if the task tells them apart
        self.reward: Floats = np.zeros((worlds, spec.players))  # [W, P] each player's own
        self.terms: Floats = np.zeros((worlds, len(spec.reward_terms)))  # [W, terms] their sum is the team's reward
        self.passes: Ints = np.zeros(worlds, np.int64)  # [W] completed so far
        self.counts: Floats = np.zeros((worlds, len(spec.counts)))  # [W, counts] the task's own tallies so far
        # What the referee places in mid-episode. The match does it right after `judge`, and clears the two flags.
        self.move_ball: Bools = np.zeros(worlds, bool)  # [W] lay the ball, still and untouched,
        self.ball_spot: Floats = np.zeros((worlds, 2))  # [W, 2] here
        self.move_robot: Bools = np.zeros((worlds, spec.robots), bool)  # [W, R] stand these robots
        self.robot_spot: Floats = np.zeros((worlds, spec.robots, 3))  # [W, R, 3] at this x, y and heading


class Side(Protocol):
    """What one team sees and can do. It may also have `mask(state)`, the open choices [W, P, action_size]."""

    spec: Spec

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        """Remember the macro actions of the `deciding` [W, P] players."""

    def control(self, state: State, active: Bools, command: Command) -> None:
        """Before each tick: fill in its robots' orders, from their macro actions."""

    def observe(self, state: State) -> Floats:
        """A new [W, P, observation_size] float32 array."""

    def activities(self, state: State, world: int) -> list[str]:
        """What each of its robots is doing, in a word or two. A task may go on to the others, or give "" for them."""


class AwaySide(Side, Protocol):
    """The second side. All of its players decide whenever one of the first side's does."""

    def results(self, verdict: Verdict) -> tuple[Floats, Floats, Floats]:
        """New arrays of its own rewards [W, P], terms and counts, given the first side's `verdict`."""


class Task(Side, Protocol):
    """The referee and the first side, built as `Task(settings, worlds)`.

    With an attribute `away`, an `AwaySide`, any policy can play the other robots. Without one, its `control` and
    `activities` cover them too. It must leave worlds that are not `active` [W] as they are. It may have
    `stage(worlds, placement, scene)`, which hears when a scene takes the place of what `start` laid out.
    """

    def start(self, worlds: Ints, seeds: Ints) -> Placement:
        """Forget the last episodes of `worlds` [n], and lay out new ones from `seeds` [n] alone."""

    def judge(self, state: State, active: Bools, verdict: Verdict) -> None:
        """After each tick, and once at time 0: add rewards, end episodes, and say who decides."""


class Script(Protocol):
    """A team that gives its robots' orders itself, at every tick, instead of choosing macro actions."""

    def control(self, state: State, active: Bools, command: Command) -> None: ...

    def activities(self, state: State, world: int) -> list[str]: ...
