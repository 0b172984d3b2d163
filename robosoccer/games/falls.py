"""The referee's care for fallen robots: they cannot get up by themselves."""

import numpy as np

from robosoccer.behavior.avoidance import GOAL_CLEARANCE
from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Motion, State

_ROOM = 0.45  # m between a robot that is stood up and anything else


@kernel
def count_falls(robots: Records, active: Bools, lying: Ints, falls: Ints, patience: int) -> bool:
    """Update the ticks spent `lying` [W, R] and the `falls` [W]. Returns whether anyone lay longer than `patience`."""
    overdue = False
    for world in range(len(active)):
        for i in range(robots.shape[1] if active[world] else 0):
            if robots[world, i].motion == Motion.FALLEN:
                falls[world] += lying[world, i] == 0
                lying[world, i] += 1
                overdue |= lying[world, i] > patience
    return overdue


def free_spot(state: State, world: int, robot: int, goals: tuple[float, float]) -> Floats:
    """[3] the pose nearest to where the robot lies that is clear of the ball, the goal and the other robots."""
    positions = state.robots["position"][world]
    taken = np.append(np.delete(positions, robot), state.balls["position"][world])
    rings = np.arange(0, _ROOM * (len(taken) + 2), 0.1)[:, None] * np.exp(1j * np.arange(16) * np.pi / 8)
    spots = positions[robot] + rings.ravel()
    clear = abs(spots[:, None] - taken).min(axis=1) > _ROOM
    clear &= (goals[0] + GOAL_CLEARANCE < spots.real) & (spots.real < goals[1] - GOAL_CLEARANCE)
    spot = spots[clear.argmax()]
    return np.array([spot.real, spot.imag, state.poses[world, robot, 2]])
