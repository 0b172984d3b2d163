"""What a soccer player's network sees: its observation, mirrored so that the ball is always on the left."""

import numpy as np

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.kernel import kernel
from robosoccer.games.features import Context, Features, View
from robosoccer.games.soccer.layout import BALL_Y, MIRRORED_SKILLS, OTHER_MIRROR, OTHER_SIZE, OWN_MIRROR, OWN_SIZE


@kernel
def _mirror(seen: Floats, signs: Floats) -> Bools:
    mirrored = np.empty(len(seen), np.bool_)
    for i in range(len(seen)):
        row = seen[i]
        flip = mirrored[i] = row[BALL_Y] < 0
        for j in range(len(row)):
            row[j] = row[j] * signs[j] if flip else row[j]
    return mirrored


class _Mirrored(Features):
    mirrored_choices = MIRRORED_SKILLS
    blocks = OWN_SIZE, OTHER_SIZE

    def size(self, observation_size: int, players: int) -> int:
        others, left_over = divmod(observation_size - OWN_SIZE, OTHER_SIZE)
        if left_over or others < players:
            raise RobosoccerError("mirrored features need soccer's observations; use 'raw'")
        return observation_size

    def view(self, seen: Floats, context: Context) -> View:
        signs = np.array(OWN_MIRROR + OTHER_MIRROR * ((seen.shape[1] - OWN_SIZE) // OTHER_SIZE), np.float32)
        return View(seen, _mirror(seen, signs))


MIRRORED = _Mirrored()
