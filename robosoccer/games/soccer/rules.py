"""The figures of the rules, after the SPL's, and what the referee has ruled in each world."""

import numpy as np

from robosoccer.core.arrays import Record
from robosoccer.core.field import FREE_KICK_DISTANCE, PENALTY_AREA_DEPTH, PENALTY_AREA_WIDTH
from robosoccer.core.geometry import clip, dot
from robosoccer.core.leaf import leaf
from robosoccer.core.state import TICK
from robosoccer.games.soccer.layout import DECISION_TIME

TICKS_PER_DECISION = round(DECISION_TIME / TICK)
KICK_OFF_TICKS = round(10.0 / TICK)  # for which the ball is the takers' alone, unless they touch it sooner
FREE_KICK_TICKS = round(15.0 / TICK)
STALL_TICKS = round(10.0 / TICK)  # for which a ball may stay within STALL_DISTANCE of one spot with a robot by it
STALL_DISTANCE = 0.3  # m
# After a touch, until a keeper can tell where the ball is going. One that knew at once would save all beyond a metre.
REACTION_TICKS = TICKS_PER_DECISION
CARPET = 0.4  # m beyond the lines that a robot may go
NOBODY = -1

# A team is named by its sign, and 0 is neither.
RULING = np.dtype(
    [
        ("takers", "f8"),  # the team that has a kick-off or a free kick
        ("ticks_left", "i8"),  # of that
        ("spot", "c16"),  # where it is, or was, taken
        ("indirect", "f8"),  # the team that cannot score before the ball is touched away from that spot
        ("stalled", "f8"),  # ticks that count towards STALL_TICKS
        ("blame", "f8"),  # the ticks of those in which a home robot was nearest the ball, less the away team's
        ("free_ticks", "i8"),  # since the ball was last touched
        ("keepers", "i8", (2,)),  # the one robot of each team that may be in its own penalty area, or NOBODY
    ],
    align=True,
)


@leaf
def barred_team(ruling: Record, ball: complex) -> float:
    """The team that could not score with a kick from `ball`."""
    return float(ruling.indirect * (dot(ball - ruling.spot, ball - ruling.spot) < FREE_KICK_DISTANCE**2))


@leaf
def to_own_area(team: Record, position: complex, margin: float) -> complex:
    """The way from `position` into the team's own penalty area, grown by `margin`; zero inside it or its goal."""
    here, side = position * team.sign, PENALTY_AREA_WIDTH / 2 + margin
    front = PENALTY_AREA_DEPTH + margin - team.half_length
    return complex(min(front - here.real, 0.0), clip(here.imag, -side, side) - here.imag) * team.sign
