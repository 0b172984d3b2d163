"""Teams without a plan, and what all scripted soccer teams share."""

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import Purpose, new_streams, seed_streams, uniform
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.soccer.layout import OTHER_SIZE, OWN_SIZE, SKILLS, Own, Skill


class SoccerTeam:
    def join(self, game: Game) -> None:
        spec = game.spec
        if (spec.action_size, spec.observation_size) != (len(SKILLS), OWN_SIZE + (spec.robots - 1) * OTHER_SIZE):
            raise RobosoccerError("scripted soccer teams need soccer's own skills and observations, not a task's")

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        pass


def mask_of(turn: Turn) -> Bools:
    assert turn.mask is not None
    return turn.mask


def watching(turn: Turn) -> Ints:
    return np.full(turn.deciding.shape, Skill.WATCH.value)


class Idle(SoccerTeam):
    """Everybody stands and watches."""

    def act(self, turn: Turn) -> Actions:
        return watching(turn)


@leaf
def _draw(actions: Ints, mask: Bools, deciding: Bools, streams: Ints) -> None:
    for world in range(len(deciding)):
        for player in range(deciding.shape[1] if deciding[world, 0] else 0):
            count = 0
            for skill in range(mask.shape[2]):
                count += mask[world, player, skill]
            left = int(uniform(streams, world, 0.0, count))
            for skill in range(mask.shape[2]):
                left -= mask[world, player, skill]
                if left < 0:
                    actions[world, player] = skill
                    break


class Random(SoccerTeam):
    """Any open skill, all equally likely."""

    def join(self, game: Game) -> None:
        super().join(game)
        self._streams = new_streams(game.worlds)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        seed_streams(self._streams, worlds, seeds, Purpose.POLICY)

    def act(self, turn: Turn) -> Actions:
        actions = watching(turn)
        _draw(actions, mask_of(turn), turn.deciding, self._streams)
        return actions


@leaf
def _chase(actions: Ints, seen: Floats, mask: Bools) -> None:
    for world in range(len(mask)):
        for player in range(mask.shape[1]):
            kick = Skill.SHOOT.value if seen[world, player, Own.SHOT_OPENING.value] > -1 else Skill.CLEAR.value
            for skill in (kick, Skill.QUICK_KICK.value, Skill.MEET.value, Skill.CLOSE_DOWN.value):
                if mask[world, player, skill]:
                    actions[world, player] = skill
                    break


class Chasers(SoccerTeam):
    """Everybody runs at the ball, and shoots at the widest gap or, from too far, kicks it upfield."""

    def act(self, turn: Turn) -> Actions:
        actions = watching(turn)
        _chase(actions, turn.observation, mask_of(turn))
        return actions
