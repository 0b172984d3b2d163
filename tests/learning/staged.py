"""Toy games, in which every transition or the best policy can be worked out in advance."""

import numpy as np

from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.game import Arena, Outcome, Spec, Turn
from robosoccer.games.keepaway.settings import KeepawaySettings

_ARENA = Arena("square", 4.0, 4.0)
ALL = "all"
# Each event is (time, who decides), and the last is (time, outcome).
RALLY = [(1.0, 0), (1.5, 0), (3.5, 1), (7.5, 0), (8.0, Outcome.TAKEN)]
LONG_RALLY = [(0.5, 2), (2.5, 1), (3.0, 2), (4.0, 2), (4.25, 0), (6.0, 1), (9.0, Outcome.OUT)]


class StagedGame:
    """Episode `seed` follows `scripts[seed]`. Player p sees (time, p, seed), and all earn the elapsed time."""

    settings = KeepawaySettings()

    def __init__(self, scripts, worlds, turn_based=True, truncates=True):
        self.scripts, self.worlds = scripts, worlds
        self.spec = Spec(3, 5, 3, 3, True, turn_based, truncates, "possession", ("time",), _ARENA)
        self.seeds, self.at, self.heard = {}, {}, []

    def reset(self, worlds, seeds):
        for world, seed in zip(worlds, seeds, strict=True):
            self.seeds[world], self.at[world] = seed, 0
        return self._turn(np.zeros(self.worlds))

    def step(self, actions):
        before = self._turn(np.zeros(self.worlds))
        self.heard += actions[before.deciding].tolist()
        for world in np.flatnonzero(before.deciding.any(axis=1)):
            self.at[world] += 1
        return self._turn(self._turn(before.elapsed).time - before.time)

    def global_state(self):
        return self._turn(np.zeros(self.worlds)).time[:, None].astype(np.float32)

    def _turn(self, elapsed):
        seen, deciding = np.zeros((self.worlds, 3, 3), np.float32), np.zeros((self.worlds, 3), bool)
        outcome, time = np.zeros(self.worlds, int), np.zeros(self.worlds)
        for world, seed in self.seeds.items():
            time[world], event = self.scripts[seed][self.at[world]]
            seen[world] = [(time[world], player, seed) for player in range(3)]
            if isinstance(event, Outcome):
                outcome[world] = event
            else:
                deciding[world, slice(None) if event == ALL else event] = True
        reward = elapsed[:, None] * ([1, 1, 1] if self.spec.turn_based else [1, 10, 100])
        turn = Turn(seen, deciding, reward, elapsed, elapsed[:, None], elapsed, outcome, time, outcome * 0, outcome * 0)
        return turn._replace(timeout_truncates=self.spec.timeout_truncates)


class SignalGame:
    """Two players see a sign. The first must repeat it and the second reverse it, for 1 each a decision later.

    The global state alone shows a second sign, which adds or takes away the `windfall`.
    """

    def __init__(self, worlds, discrete, named=True, closed=None, windfall=0.0):
        self.worlds, self.named, self.windfall = worlds, named, windfall
        self.settings = KeepawaySettings() if discrete else FreeKickSettings()
        self.spec = Spec(2, 2, 3, 3 if discrete else 1, discrete, False, False, "possession", ("time",), _ARENA)
        self.mask = None if closed is None else np.tile(np.arange(3) != closed, (worlds, 2, 1))
        self.signs, self.age, self.right = np.ones((worlds, 2)), np.zeros(worlds, int), np.zeros((worlds, 2))

    def reset(self, worlds, seeds):
        self.signs[worlds], self.age[worlds] = (seeds[:, None] >> np.arange(2) & 1) * 2 - 1, 0
        return self._turn()

    def step(self, actions):
        if not self.age.any():
            answers = actions - 1 if self.spec.discrete else np.sign(actions[..., 0])
            self.right = answers == self.signs[:, :1] * [1, -1]
        self.age += 1
        return self._turn()

    def global_state(self):
        return np.c_[self.signs, self.right * self.age[:, None]].astype(np.float32)

    def _turn(self):
        over, seen = self.age == 2, np.zeros((self.worlds, 2, 3), np.float32)
        seen[..., 0], seen[..., 1], seen[..., 2] = self.signs[:, :1], self.age[:, None], [self.named, -1 * self.named]
        reward = (self.right + self.windfall * self.signs[:, 1:]) * over[:, None]
        team, deciding, none = reward.mean(axis=1), np.c_[~over, ~over], self.age * 0
        return Turn(
            seen, deciding, reward, team, team[:, None], none, over * Outcome.OUT, none, none, none, mask=self.mask
        )
