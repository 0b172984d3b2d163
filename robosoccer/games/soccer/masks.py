"""Which skills are open. It follows from a player's observation alone, so it gives nothing else away."""

from typing import Any

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.leaf import leaf
from robosoccer.games.soccer.layout import PASS_SKILLS, Own, Skill

REACH = 1.2  # m from where the ball will stop within which the skills that play it are open
_ALWAYS, _UP, _SHOT_COMING, _BALL_FREE, _IN_REACH, _MAY_PASS, _MAY_SCORE = range(7)


def _condition_of(skill: Skill) -> int:
    if skill < Skill.SAVE:
        return _ALWAYS if skill == Skill.WATCH else _UP
    if skill < Skill.DRIBBLE:
        return _SHOT_COMING if skill == Skill.SAVE else _BALL_FREE
    return _MAY_SCORE if skill >= Skill.SHOOT else _MAY_PASS if skill in PASS_SKILLS else _IN_REACH


CONDITION_OF = tuple(map(_condition_of, Skill))  # which of the `conditions` opens each skill
_SKILL_COUNT = len(Skill)
# The same the other way round: for each condition, a bit for each skill that it opens.
_OPENS = tuple(sum(1 << skill for skill in Skill if CONDITION_OF[skill] == index) for index in range(_MAY_SCORE + 1))


def condition_of(choices: int) -> tuple[int, ...]:
    return CONDITION_OF


@leaf
def conditions(seen: Any, players: int) -> tuple[bool, ...]:
    """For one player of `players`, who has `seen` this. An exported graph traces it, so it has no `if`."""
    up = seen[Own.DOWN.value] < 0.75
    ball_free = up and seen[Own.RESTART.value] >= 0
    x, y = seen[Own.TO_REST_X.value], seen[Own.TO_REST_Y.value]
    in_reach = ball_free and x * x + y * y <= (REACH / (1 + REACH)) ** 2
    shot_coming, may_score = up and seen[Own.SHOT_COMING.value] > 0, in_reach and seen[Own.INDIRECT.value] < 0.5
    return True, up, shot_coming, ball_free, in_reach, in_reach and players > 1, may_score


@leaf
def open_skills(mask: Bools, seen: Floats, players: int) -> None:
    """Fill one player's `mask` [len(Skill)]."""
    bits, met = 0, conditions(seen, players)
    for index in range(len(_OPENS)):
        bits |= _OPENS[index] * met[index]
    for skill in range(_SKILL_COUNT):
        mask[skill] = bits >> skill & 1
