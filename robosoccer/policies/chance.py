"""A team that picks its choices at random, in any game that has discrete ones."""

import numpy as np

from robosoccer.core.arrays import Bools, Ints
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import Purpose, new_streams, roll, seed_streams, uniform
from robosoccer.games.game import Actions, Game, Turn


@leaf
def _draw_open(actions: Ints, mask: Bools, worlds: Ints, streams: Ints) -> None:
    for world in worlds:
        for player in range(mask.shape[1]):
            count = 0
            for choice in range(mask.shape[2]):
                count += mask[world, player, choice]
            left = int(uniform(streams, world, 0.0, count))
            for choice in range(mask.shape[2]):
                left -= mask[world, player, choice]
                if left < 0:
                    actions[world, player] = choice
                    break


class RandomChoices:
    """Any open choice, all equally likely."""

    def join(self, game: Game) -> None:
        self._choices, self._streams = game.spec.action_size, new_streams(game.worlds)
        self._draws = 1 if game.spec.turn_based else game.spec.players

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        seed_streams(self._streams, worlds, seeds, Purpose.POLICY)

    def act(self, turn: Turn) -> Actions:
        actions = np.zeros(turn.deciding.shape, np.int64)
        worlds = np.flatnonzero(turn.deciding.any(axis=1))
        if turn.mask is None:
            actions[worlds] = roll(self._streams, worlds, self._draws) * self._choices
        else:
            _draw_open(actions, turn.mask, worlds, self._streams)
        return actions
