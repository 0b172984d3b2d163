"""Teams without a plan, and what all scripted soccer teams share."""

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.leaf import leaf
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.soccer.layout import OTHER_SIZE, OWN_SIZE, SKILLS, Own, Skill
from robosoccer.policies.chance import RandomChoices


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


class Random(RandomChoices, SoccerTeam):
    def join(self, game: Game) -> None:
        SoccerTeam.join(self, game)
        super().join(game)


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
