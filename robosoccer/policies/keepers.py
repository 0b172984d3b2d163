"""The benchmark's scripted keepers, for both keepaway games. Action 0 holds; action i passes to the i-th nearest.

Where every keeper decides, 0 also leaves a keeper without the ball to the benchmark's script.
"""

from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.keepaway.variables import Layout, layout
from robosoccer.games.registry import everybody_decides
from robosoccer.policies.chance import RandomChoices


class Thresholds(NamedTuple):
    """The numbers in the hand-coded rule."""

    hold_distance: float  # m; hold while every taker is further away than this
    clearance_weight: float  # degrees of passing angle that one metre between a teammate and the takers is worth
    pass_score: float  # degrees; pass only to a teammate that scores more


THRESHOLDS = {
    "classic-keepaway": Thresholds(5.0, 4.0, 90.0),  # the benchmark's own
    "keepaway": Thresholds(1.3, 5.0, 30.0),  # found by scripts/tune_hand_coded.py
}


def hand_coded_actions(variables: Floats, where: Layout, thresholds: Thresholds) -> Ints:
    """[...] the hand-coded choice for each state in `variables` [..., 4n + 2m - 3]."""
    state = np.asarray(variables, np.float64)
    openness = thresholds.clearance_weight * state[..., where.teammate_clearances] + state[..., where.passing_angles]
    pressed = state[..., where.holder_to_takers.start] <= thresholds.hold_distance
    return np.where(pressed & (openness.max(axis=-1) > thresholds.pass_score), openness.argmax(axis=-1) + 1, 0)


def _require_keepaway(game: Game) -> None:
    if not (game.spec.discrete and (game.spec.turn_based or everybody_decides(game.settings))):
        raise RobosoccerError(f"scripted keepers play keepaway, not {game.settings.name}")


class HoldKeepers:
    """Never pass."""

    def join(self, game: Game) -> None:
        _require_keepaway(game)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        pass

    def act(self, turn: Turn) -> Actions:
        return np.zeros(turn.deciding.shape, np.int64)


class RandomKeepers(RandomChoices):
    def join(self, game: Game) -> None:
        _require_keepaway(game)
        super().join(game)


class HandCodedKeepers:
    """Hold until a taker is near, then pass to the most open teammate if it is open enough.

    A threshold that is not given is the one in `THRESHOLDS` for the game being played.
    """

    def __init__(
        self, hold_distance: float | None = None, clearance_weight: float | None = None, pass_score: float | None = None
    ) -> None:
        given = zip(Thresholds._fields, (hold_distance, clearance_weight, pass_score), strict=True)
        self._given = {name: value for name, value in given if value is not None}

    def join(self, game: Game) -> None:
        _require_keepaway(game)
        usual = THRESHOLDS.get(game.settings.name)
        chosen = (usual._asdict() if usual else {}) | self._given
        if missing := [name for name in Thresholds._fields if name not in chosen]:
            raise RobosoccerError(f"hand-coded keepers need {', '.join(missing)} to play {game.settings.name}")
        self.thresholds = Thresholds(**chosen)
        self._layout = layout(game.spec.players, game.spec.robots - game.spec.players)
        if game.spec.turn_based and game.spec.observation_size != self._layout.passing_angles.stop:
            raise RobosoccerError("hand-coded keepers need keepaway's state variables, not a task's own")

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        pass

    def act(self, turn: Turn) -> Actions:
        actions = hand_coded_actions(turn.observation, self._layout, self.thresholds)
        return actions if turn.mask is None else actions * turn.mask[..., 1]
