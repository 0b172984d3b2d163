"""What a keeper's network sees."""

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.features import Context, Features, View


class _Scaled(Features):
    """Distances as shares of the training field's size, and degrees as shares of 180."""

    def size(self, observation_size: int, players: int) -> int:
        if observation_size < 4 * players - 1:
            raise RobosoccerError("scaled features need keepaway's state variables; use 'raw'")
        return observation_size

    def view(self, seen: Floats, context: Context) -> View:
        scales = np.full(seen.shape[1], 1.0 / context.trained_length, np.float32)
        scales[len(scales) - (context.players - 1) :] = 1.0 / 180.0
        return View(seen * scales)


SCALED = _Scaled()
