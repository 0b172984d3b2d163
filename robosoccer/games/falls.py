"""The referee's care for fallen robots. They get up by themselves, so it only helps those that have given up."""

import numpy as np

from robosoccer.behavior.avoidance import GOAL_CLEARANCE
from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Motion, State, is_down
from robosoccer.engines.motions import MAX_TRIES

_ROOM = 0.45  # m between a robot that is stood up and anything else


@leaf
def count_falls(robots: Records, active: Bools, down: Bools, waited: Ints, falls: Ints, patience: int) -> bool:
    """Update who is `down` [W, R], the ticks `waited` [W, R] since giving up, and the `falls` [W]; a dive is none.

    Returns whether anyone has waited longer than `patience`.
    """
    overdue = False
    for world in range(len(active)):
        for i in range(robots.shape[1] if active[world] else 0):
            robot = robots[world, i]
            falls[world] += robot.motion == Motion.FALLEN and not down[world, i]
            down[world, i] = is_down(robot)
            waited[world, i] = waited[world, i] + 1 if robot.failed_tries >= MAX_TRIES else 0
            overdue |= waited[world, i] > patience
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
