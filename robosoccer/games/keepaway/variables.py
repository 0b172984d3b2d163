"""The state variables of keepaway (Stone, Kuhlmann, Taylor and Liu 2006), for n keepers and m takers.

K1 is the keeper with the ball. Its teammates K2..Kn and the takers T1..Tm are each sorted by their distance from K1,
and C is the centre of the field, which is the origin. Distances are in metres. Angles are in degrees, as in the
benchmark, so that published thresholds and network sizes carry over.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.geometry import cross, dot, length
from robosoccer.core.kernel import kernel
from robosoccer.games.game import Arena, Spec

Points: TypeAlias = NDArray[np.complex128]
FARTHEST = 1000.0  # m. Nothing stops a player at the lines and sight is noisy, so this is generous for any field


class Layout(NamedTuple):
    """Where each group of variables lies in the state vector."""

    holder_to_centre: slice  # [1] dist(K1, C)
    holder_to_teammates: slice  # [n - 1] dist(K1, Ki)
    holder_to_takers: slice  # [m] dist(K1, Tj)
    teammates_to_centre: slice  # [n - 1] dist(Ki, C)
    takers_to_centre: slice  # [m] dist(Tj, C)
    teammate_clearances: slice  # [n - 1] the smallest dist(Ki, T) over all takers
    passing_angles: slice  # [n - 1] the smallest angle at K1 between Ki and any taker, 0 to 180


def variable_count(keepers: int, takers: int) -> int:
    return 4 * keepers + 2 * takers - 3


def keepaway_spec(keepers: int, takers: int, size: float) -> Spec:
    """The same for both keepaway games, which is what lets them share policies and learners."""
    count = variable_count(keepers, takers)
    high = (FARTHEST,) * (count - keepers + 1) + (180.0,) * (keepers - 1)
    return Spec(
        players=keepers,
        robots=keepers + takers,
        observation_size=count,
        action_size=keepers,
        discrete=True,
        turn_based=True,
        timeout_truncates=True,
        score="possession",
        reward_terms=("possession",),
        arena=Arena("square", size, size),
        outcomes=("taken", "out", "timeout"),
        bounds=((0.0,) * count, high),
    )


def layout(keepers: int, takers: int) -> Layout:
    mates = keepers - 1
    sizes = [1, mates, takers, mates, takers, mates, mates]
    return Layout(*(slice(sum(sizes[:group]), sum(sizes[: group + 1])) for group in range(len(sizes))))


@kernel
def fill_order(keepers: Points, holder: int, order: Ints) -> None:
    """Fill `order` [n] with the indices of K1..Kn in `keepers` [n], so that action i passes to `order[i]`."""
    order[0] = holder
    filled = 1
    for keeper in range(len(keepers)):
        if keeper == holder:
            continue
        distance = length(keepers[keeper] - keepers[holder])
        place = filled
        while place > 1 and length(keepers[order[place - 1]] - keepers[holder]) > distance:
            order[place] = order[place - 1]
            place -= 1
        order[place] = keeper
        filled += 1


@kernel
def fill_variables(keepers: Points, takers: Points, holder: int, variables: Floats, order: Ints) -> None:
    """Fill `variables` [4n + 2m - 3] and `order` [n] (see `fill_order`) from `keepers` [n] and `takers` [m]."""
    fill_order(keepers, holder, order)
    mates, here = len(keepers) - 1, keepers[holder]
    to_takers = 1 + mates
    mates_to_centre = to_takers + len(takers)
    takers_to_centre = mates_to_centre + mates
    clearances = takers_to_centre + len(takers)
    angles = clearances + mates

    variables[0] = length(here)
    for rank in range(mates):
        mate = keepers[order[rank + 1]]
        clearance, angle = math.inf, math.pi
        for taker in takers:
            clearance = min(clearance, length(taker - mate))
            angle = min(angle, math.atan2(abs(cross(mate - here, taker - here)), dot(mate - here, taker - here)))
        variables[1 + rank] = length(mate - here)
        variables[mates_to_centre + rank] = length(mate)
        variables[clearances + rank] = clearance
        variables[angles + rank] = math.degrees(angle)
    for filled in range(len(takers)):
        distance = length(takers[filled] - here)
        place = filled
        while place > 0 and variables[to_takers + place - 1] > distance:
            variables[to_takers + place] = variables[to_takers + place - 1]
            variables[takers_to_centre + place] = variables[takers_to_centre + place - 1]
            place -= 1
        variables[to_takers + place] = distance
        variables[takers_to_centre + place] = length(takers[filled])
