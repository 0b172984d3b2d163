"""A task with the free kick's sizes that never looks at the robots, so no change to an engine moves what it teaches."""

import numpy as np

from robosoccer import Outcome
from robosoccer.core.state import Placement
from robosoccer.games.game import Arena, Spec


class Drift:
    """Each action pushes a row of numbers, and is paid for bringing them nearer to zero."""

    spec = Spec(2, 2, 18, 5, False, False, True, "goal rate", ("nearer",), Arena("pitch", 9.0, 6.0))

    def __init__(self, settings, worlds):
        self.seen, self.push, self.ticks = np.zeros((worlds, 2, 18)), np.zeros((worlds, 2, 5)), np.zeros(worlds, int)

    def start(self, worlds, seeds):
        for world, seed in zip(worlds, seeds, strict=True):
            self.seen[world] = np.random.RandomState(seed % 2**32).uniform(-1, 1, (2, 18))
        self.push[worlds], self.ticks[worlds] = 0.0, -1
        poses = np.tile([[1.0, 1.0, 0.0], [1.0, -1.0, 0.0]], (len(seeds), 1, 1))
        return Placement(poses, np.zeros((len(seeds), 2)))

    def act(self, state, actions, deciding):
        self.push[deciding] = 0.2 * actions[deciding]

    def control(self, state, active, command):
        pass

    def judge(self, state, active, verdict):
        before = abs(self.seen[..., :5]).sum(axis=2)
        self.seen[active, :, :5] += self.push[active]
        nearer = before - abs(self.seen[..., :5]).sum(axis=2)
        verdict.reward += nearer
        verdict.terms[:, 0] += nearer.sum(axis=1)
        self.ticks += active
        verdict.deciding[active] = True
        verdict.outcome[active & (self.ticks >= 8)] = Outcome.TIMEOUT
        verdict.outcome[active & (self.ticks >= 5) & (self.seen[:, 0, 17] > 0)] = Outcome.GOAL

    def observe(self, state):
        return self.seen.astype(np.float32)

    def activities(self, state, world):
        return ["stand"] * 2
