"""What a keepaway player's network sees."""

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.features import Context, Features, View
from robosoccer.games.keepaway.variables import variable_count
from robosoccer.games.keepaway.views import view_size


def _scales(count: int, context: Context) -> Floats:
    scales = np.full(count, 1.0 / context.trained_length, np.float32)
    scales[count - (context.players - 1) :] = 1.0 / 180.0
    return scales


def _opponents(observation_size: int, players: int) -> int:
    alone = view_size(players, 0)
    count, left_over = divmod(observation_size - alone, view_size(players, 1) - alone)
    if left_over or count < 1:
        raise RobosoccerError("scaled features need keepaway's observations; use 'raw'")
    return count


class _Scaled(Features):
    """Distances as shares of the training field's size, and degrees as shares of 180."""

    def size(self, observation_size: int, players: int) -> int:
        if observation_size < 4 * players - 1:
            raise RobosoccerError("scaled features need keepaway's state variables; use 'raw'")
        return observation_size

    def view(self, seen: Floats, context: Context) -> View:
        return View(seen * _scales(seen.shape[1], context))


class _ScaledViews(Features):
    """The same where every player decides. What follows the variables is in shares already."""

    def size(self, observation_size: int, players: int) -> int:
        _opponents(observation_size, players)
        return observation_size

    def view(self, seen: Floats, context: Context) -> View:
        count = variable_count(context.players, _opponents(seen.shape[1], context.players))
        scales = np.ones(seen.shape[1], np.float32)
        scales[:count] = _scales(count, context)
        return View(seen * scales)


SCALED, SCALED_VIEWS = _Scaled(), _ScaledViews()
