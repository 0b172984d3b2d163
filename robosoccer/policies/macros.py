"""A few free-kick actions for learners that pick one from a list."""

import numpy as np

from robosoccer.games.free_kick.layout import ACTION_SIZE, FORWARD, KICK_SELECTOR, LEFT, TURN, WALK_SELECTOR


def _macro(*, kick: bool = False, forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> tuple[float, ...]:
    action = np.zeros(ACTION_SIZE)
    action[[WALK_SELECTOR, KICK_SELECTOR]] = (-1.0, 1.0) if kick else (1.0, -1.0)
    action[[FORWARD, LEFT, TURN]] = forward, left, turn
    return tuple(action.tolist())


MACROS = {
    "stand": _macro(),
    "kick": _macro(kick=True, forward=1.0),  # a refused kick walks on, which brings a ball ahead within reach
    "forward": _macro(forward=1.0),
    "veer left": _macro(forward=1.0, turn=0.35),
    "veer right": _macro(forward=1.0, turn=-0.35),
    "step left": _macro(left=1.0),
    "step right": _macro(left=-1.0),
    "turn left": _macro(turn=0.6),
    "turn right": _macro(turn=-0.6),
    "aim left": _macro(turn=0.15),  # a kick goes along the heading, so aiming takes turns of a few degrees
    "aim right": _macro(turn=-0.15),
}
