"""Measures how the articulated robot's steps differ from the planned ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

from robosoccer.core.arrays import Floats
from robosoccer.core.state import TICK, Command, Motion, Placement, Request
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting.drills import TOP_SPEEDS
from robosoccer.engines.planar.calibration import SPREAD_FEATURES, STEP_FEATURES
from robosoccer.engines.planar.walk import describe_step, planned_travel

_WALK_SECONDS = 10
_WINDOW = 4  # steps. The body sways, so the errors of single steps partly cancel; the spread is that of their sum


def walk_about(engine: BulletEngine, rng: np.random.Generator) -> tuple[Floats, bool]:
    """A walk that begins with one kick or more. Returns each step's features and three errors, and if it fell."""
    one, command, state = np.arange(1), Command(1, 1), engine.state
    engine.place(one, one, Placement(np.zeros((1, 1, 3)), rng.uniform((0.2, -0.2), (0.4, 0.2), (1, 2))))
    robot, stride = state.robots[0, 0], engine.strides[0, 0]
    features, rows, began = np.zeros(STEP_FEATURES), [], robot.copy()

    def note_finished_step() -> None:
        nonlocal began
        if stride["frame"] == stride["frames"] and robot["motion"] != Motion.FALLEN:
            move, turn = planned_travel(stride)
            describe_step(stride, move, turn, features)
            slip = (robot["position"] - began["position"]) / began["facing"] - move
            twist = np.angle(robot["facing"] / began["facing"]) - turn
            rows.append([*features, slip.real, stride["side"] * slip.imag, stride["side"] * twist])
            began = robot.copy()

    quick, kicks, hold, fell = rng.random() < 0.5, rng.choice([1, 1, 1, 9]), rng.choice([3, 10, 10]), False
    command.request[:], roll = quick * Request.QUICK_KICK, 0.0 if kicks > 1 else rng.uniform(0, 1.5 if quick else 3.5)
    for tick in range(round(_WALK_SECONDS / TICK)):
        if tick % hold == 0 and rng.random() < 0.7:  # as a policy would: often at a limit, or zero
            command.walk[0, 0] = rng.uniform(-1.4, 1.4, 3).clip(-1, 1) * (rng.random(3) < 0.7) * TOP_SPEEDS
        if tick % 40 == 0:
            command.aim[:] = robot["heading"] + rng.normal(0, 0.8)
        command.kick[0, 0] = roll + 0.01 if robot["kicks"] < kicks else 0.0
        engine.step(command, np.ones(1, bool), note_finished_step)
        note_finished_step()
        if fell := robot["motion"] == Motion.FALLEN:
            break
    return np.array(rows), bool(fell)


def fit_slip(rng: np.random.Generator, walks: int, on_trial: Callable[[], None]) -> dict[str, Any]:
    engine, results = BulletEngine(1, 1, ()), []
    for _ in range(walks):
        results.append(walk_about(engine, rng))
        on_trial()
    engine.close()
    steps = np.concatenate([rows for rows, fell in results if not fell])
    features, errors = steps[:, :STEP_FEATURES], steps[:, STEP_FEATURES:]
    slip = np.linalg.lstsq(features, errors)[0]
    residuals, sizes = errors - features @ slip, abs(features[:, :SPREAD_FEATURES])
    spread = np.array([optimize.nnls(sizes, abs(axis))[0] for axis in residuals.T])
    windows = residuals[: len(steps) // _WINDOW * _WINDOW].reshape(-1, _WINDOW, 3)
    windows[:, 1::2, 1:] *= -1  # the sides alternate
    scale = np.sqrt(windows.sum(axis=1).var(axis=0) / (_WINDOW * ((sizes @ spread.T) ** 2).mean(axis=0)))
    return {
        "slip": slip.T.tolist(),
        "slip_spread": (scale[:, None] * spread).tolist(),
        "stumble_chance": sum(fell for _, fell in results) / features[:, 0].sum(),
    }
