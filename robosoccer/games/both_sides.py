"""A team against itself, as a game with twice the worlds: world 2w is the home side of match w, and 2w + 1 the away."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot, Turn, checked_starts
from robosoccer.games.match import Match
from robosoccer.games.one_side import OneSide
from robosoccer.games.settings import GameSettings


def _interleaved(home: Any, away: Any) -> Any:
    if not isinstance(home, np.ndarray):
        return home
    both = np.empty((2 * len(home), *home.shape[1:]), home.dtype)
    both[::2], both[1::2] = home, away
    return both


class BothSides:
    """For a `match` whose sides are alike. Both halves of one are reset together, by the home side's seed."""

    def __init__(self, match: Match) -> None:
        self._match, self._sides = match, (OneSide(match, 0), OneSide(match, 1))
        self.settings: GameSettings = match.settings
        self.spec, self.engine_name, self.worlds = match.specs[0], match.engine_name, 2 * match.worlds
        self.on_frame: Callable[[], None] | None = None

    def reset(self, worlds: ArrayLike, seeds: ArrayLike) -> Turn:
        worlds, seeds = checked_starts(worlds, seeds, self.worlds)
        self._match.reset(worlds[worlds % 2 == 0] // 2, seeds[worlds % 2 == 0])
        return self._turn()

    def step(self, actions: ArrayLike) -> Turn:
        self._match.step([np.asarray(actions)[side::2] for side in (0, 1)])
        return self._turn()

    def _turn(self) -> Turn:
        return Turn._make(map(_interleaved, self._match.turn(0), self._match.turn(1)))

    def global_state(self) -> Floats:
        return _interleaved(*(side.global_state() for side in self._sides))

    def snapshot(self, world: int) -> Snapshot:
        return self._match.snapshot(world // 2)

    def close(self) -> None:
        self._match.close()
