"""What a keepaway player's network sees."""

import math
from collections.abc import Callable
from typing import Any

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


def _takers(observation_size: int, players: int, size_for: Callable[[int, int], int]) -> int:
    """How many there are, if an observation of this many `players` and takers has `size_for(players, takers)`."""
    alone = size_for(players, 0)
    count, left_over = divmod(observation_size - alone, size_for(players, 1) - alone)
    if left_over or count < 1:
        raise RobosoccerError("these features need keepaway's own observations; use 'raw'")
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


class _Centred(Features):
    """The variables about their usual values, logarithms of those that matter when small, and whether they are seen."""

    def size(self, observation_size: int, players: int) -> int:
        return observation_size + _takers(observation_size, players, variable_count) + 2 * (players - 1) + 1

    def view(self, seen: Floats, context: Context) -> View:
        takers = _takers(seen.shape[1], context.players, variable_count)
        return View(_centre(seen, context.trained_length, context.players - 1, takers))

    def past(self, now: Any, before: Any, context: Context) -> Any:
        """The changes, as a network hardly finds who is running where in two views that are nearly alike."""
        xp, change = now.__array_namespace__(), now - before
        # During a hold, the ball hardly moves and no taker backs off. Either tells of a pass, and of a new holder.
        moved, freed = xp.abs(change[:, :1]), change[:, context.players : context.players + 1]
        held = xp.astype((moved < 0.09) & (freed < 0.18), now.dtype)
        kept = xp.concat([xp.clip(5.0 * change[:, :-2], -1.0, 1.0), before[:, -1:]], axis=1)
        return xp.concat([kept * held, held - 0.5], axis=1)


class _ScaledViews(Features):
    """The same where every player decides. What follows the variables is in shares already."""

    def size(self, observation_size: int, players: int) -> int:
        _takers(observation_size, players, view_size)
        return observation_size

    def view(self, seen: Floats, context: Context) -> View:
        count = variable_count(context.players, _takers(seen.shape[1], context.players, view_size))
        scales = np.ones(seen.shape[1], np.float32)
        scales[:count] = _scales(count, context)
        return View(seen * scales)


SCALED, CENTRED, SCALED_VIEWS = _Scaled(), _Centred(), _ScaledViews()
