"""Kernels do not check bounds or numbers, so what a user's task declares and returns is checked here."""

import math

import numpy as np

from robosoccer.core.arrays import Bools, Floats
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Placement
from robosoccer.games.game import TALLIES
from robosoccer.games.task import Task

_TASK_MEMBERS = ("spec", "start", "act", "control", "judge", "observe", "activities")
_OVERLAP = 0.1  # m between two robots' positions within which their legs are inside each other


@leaf
def finite_spots(move_ball: Bools, ball_spot: Floats, move_robot: Bools, robot_spot: Floats) -> bool:
    total = 0.0
    for world in range(len(move_ball)):
        if move_ball[world]:
            total += ball_spot[world, 0] + ball_spot[world, 1]
        for i in range(move_robot.shape[1]):
            if move_robot[world, i]:
                total += robot_spot[world, i, 0] + robot_spot[world, i, 1] + robot_spot[world, i, 2]
    return math.isfinite(total)


def require_shape(what: str, array: Floats, shape: tuple[int, ...]) -> None:
    if getattr(array, "shape", None) != shape and np.shape(array) != shape:
        raise RobosoccerError(f"game.task: {what} must have shape {shape}, not {np.shape(array)}")


@leaf
def _overlap(poses: Floats) -> tuple[int, int]:
    """Two robots that start on one spot in `poses` [n, R, 3], or (0, 0)."""
    for start in poses:
        for i in range(len(start)):
            for j in range(i):
                if (start[i, 0] - start[j, 0]) ** 2 + (start[i, 1] - start[j, 1]) ** 2 < _OVERLAP**2:
                    return j, i
    return 0, 0


def check_placement(placement: Placement, worlds: int, robots: int) -> None:
    require_shape("start's poses", placement.poses, (worlds, robots, 3))
    require_shape("start's ball", placement.ball, (worlds, 2))
    if placement.ball_velocity is not None:
        require_shape("start's ball_velocity", placement.ball_velocity, (worlds, 2))
    if not all(part is None or np.isfinite(part).all() for part in placement):
        raise RobosoccerError("game.task: start placed a robot or the ball with NaN or infinity")
    first, second = _overlap(np.ascontiguousarray(placement.poses, float))
    if second:
        raise RobosoccerError(f"game.task: start put robots {first} and {second} on one spot")


def check_task(task: Task, name: str) -> None:
    if missing := [member for member in _TASK_MEMBERS if not hasattr(task, member)]:
        raise RobosoccerError(f"game.task {name!r} is not a task: it lacks {', '.join(missing)}")
    tallies = (*TALLIES, *task.spec.counts)
    for tally in (*task.spec.metric.of, *task.spec.metric.per):
        if tally not in tallies:
            raise unknown_name("tally in the task's metric:", tally, tallies)
