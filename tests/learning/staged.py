"""A game that follows a script, so that every transition can be worked out in advance."""

import numpy as np

from robosoccer.games.game import Arena, Outcome, Spec, Turn
from robosoccer.games.keepaway.settings import KeepawaySettings

ALL = "all"
# Each event is (time, who decides), and the last is (time, outcome).
RALLY = [(1.0, 0), (1.5, 0), (3.5, 1), (7.5, 0), (8.0, Outcome.TAKEN)]
LONG_RALLY = [(0.5, 2), (2.5, 1), (3.0, 2), (4.0, 2), (4.25, 0), (6.0, 1), (9.0, Outcome.OUT)]


class StagedGame:
    """Episode `seed` follows `scripts[seed]`. Player p sees (time, p, seed), and all earn the elapsed time."""

    settings = KeepawaySettings()

    def __init__(self, scripts, worlds, turn_based=True, truncates=True):
        self.scripts, self.worlds = scripts, worlds
        arena = Arena("square", 4.0, 4.0)
        self.spec = Spec(3, 5, 3, 3, True, turn_based, truncates, "possession", ("time",), arena)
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
