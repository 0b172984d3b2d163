"""What the keeper on the ball sees."""

import numpy as np

from robosoccer.core.arrays import Floats, Ints, Records
from robosoccer.core.geometry import length
from robosoccer.core.kernel import kernel
from robosoccer.core.streams import bell
from robosoccer.games.keepaway.variables import fill_variables


@kernel
def look(robots: Records, me: int, noise: float, streams: Ints, world: int, variables: Floats, ranking: Ints) -> None:
    """Fill the state `variables`, and the `ranking` [n] of the keepers by distance, as keeper `me` sees `robots` [R].

    It knows its own place. The others' are off by `noise` times their distance, along each axis.
    """
    places = np.empty(len(robots), np.complex128)
    for i in range(len(robots)):
        error = complex(bell(streams, world), bell(streams, world))
        places[i] = robots[i].position + error * (noise * length(robots[i].position - robots[me].position))
    fill_variables(places[: len(ranking)], places[len(ranking) :], me, variables, ranking)
