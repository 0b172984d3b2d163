"""How an episode of keepaway ends."""

from robosoccer.behavior.pressing import TAKING_DISTANCE
from robosoccer.core.arrays import Records
from robosoccer.core.geometry import clip, direction, dot, length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import is_down
from robosoccer.games.game import Outcome


@kernel
def call(takers: Records, before: complex, after: complex, size: float) -> int:
    """The Outcome of a tick in which the ball went from `before` to `after`."""
    # A pass covers up to 0.2 m in a tick, so the whole of its way counts.
    line, distance = direction(after - before), length(after - before)
    for i in range(len(takers)):
        offset = takers[i].position - before
        gap = length(offset - line * clip(dot(offset, line), 0.0, distance))
        if gap < TAKING_DISTANCE and not is_down(takers[i]):
            return Outcome.TAKEN.value
    if max(abs(after.real), abs(after.imag)) > size / 2:
        return Outcome.OUT.value
    return Outcome.PLAYING.value
