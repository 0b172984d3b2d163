"""What a keepaway player's network sees."""

import math

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.kernel import kernel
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


@kernel
def _centre(seen: Floats, length: float, mates: int, takers: int) -> Floats:
    count, others = seen.shape[1], mates + takers
    features = np.empty((len(seen), count + others + mates + 1), np.float32)
    for i in range(len(seen)):
        row, found, in_view = seen[i], features[i], True
        for j in range(count):
            found[j] = row[j] / (0.25 * length if j < count - mates else 60.0)
        # How near the takers are: to the holder, to its teammates and to the lanes.
        for j in range(others + mates):
            variable = 1 + mates + j if j < takers else count - others - mates + j
            found[count + j] = 0.75 * math.log(found[variable] + 0.06)
        for j in range(count):
            found[j] = found[j] - (1.4 if j < count - mates else 0.6)
        # The 2D server reports distances in whole tenths of a metre, and a blind cycle's guesses fall between them.
        for j in range(1, 1 + others):
            in_view = in_view and math.cos(20.0 * math.pi * row[j]) > 0.998
        found[-1] = 0.5 if in_view else -0.5
    return features


def _takers(observation_size: int, players: int) -> int:
    count, left_over = divmod(observation_size - variable_count(players, 0), 2)
    if left_over or count < 1:
        raise RobosoccerError("centred features need keepaway's state variables; use 'raw'")
    return count


class _Centred(Features):
    """The variables about their usual values, logarithms of those that matter when small, and whether they are seen."""

    def size(self, observation_size: int, players: int) -> int:
        return observation_size + _takers(observation_size, players) + 2 * (players - 1) + 1

    def view(self, seen: Floats, context: Context) -> View:
        takers = _takers(seen.shape[1], context.players)
        return View(_centre(seen, context.trained_length, context.players - 1, takers))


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


SCALED, CENTRED, SCALED_VIEWS = _Scaled(), _Centred(), _ScaledViews()
