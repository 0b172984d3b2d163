"""Runs the drills on the bullet engine, and finds the planar parameters that reproduce them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

from robosoccer.core.state import TICK, Motion
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting import drills
from robosoccer.engines.fitting.drills import Drill, Trace, run_drill, run_one_by_one
from robosoccer.engines.fitting.slip import fit_slip
from robosoccer.engines.planar.calibration import KICK_RANGES, Calibration, physics_hash
from robosoccer.engines.planar.engine import PlanarEngine

# Trials of each kind in a full fit.
TRIALS = {"walks": 80, "kicks": 390, "rebounds": 200, "dribbles": 200, "posts": 60, "bumps": 100}
_SKID_TICKS = 4  # after a kick, before the ball surely rolls


def _fit_kicks(drill: Drill, trace: Trace) -> dict[str, Any]:
    struck = (trace.robots["kicks"][:, :, 0] > 0).argmax(axis=1)
    trials = np.flatnonzero((struck > 0) & (struck + _SKID_TICKS + 5 < trace.balls.shape[1]))
    struck = struck[trials]
    robot, spot = trace.robots[trials, struck - 1, 0], trace.balls["position"][trials, struck - 1]
    rolling, later = trace.balls[trials, struck + _SKID_TICKS], trace.balls[trials, struck + _SKID_TICKS + 5]
    slowing = np.median(abs(rolling["velocity"]) - abs(later["velocity"])) / (5 * TICK)
    # The speed at which a ball that rolled from the start would have gone equally far.
    speed = np.sqrt(abs(rolling["velocity"]) ** 2 + 2 * slowing * abs(rolling["position"] - spot))
    by_range = [speed[drill.kick[trials, 0] == asked] for asked in KICK_RANGES]
    side = np.sign(((spot - robot["position"]) / robot["facing"]).imag)
    off_line = side * np.angle(rolling["velocity"] / robot["facing"])
    return {
        "ball_slowing": slowing,
        "kick_speeds": [speeds.mean() for speeds in by_range],
        "kick_speed_spreads": [speeds.std() for speeds in by_range],
        "kick_bias": off_line.mean(),
        "kick_aim_spread": off_line.std(),
    }


def _fit_bumps(trace: Trace) -> dict[str, Any]:
    distance = abs(trace.robots["position"][:, :, 0] - trace.robots["position"][:, :, 1])
    fallen = trace.robots["motion"] == Motion.FALLEN
    # Contact shows as the moment at which the standing robot is first shoved.
    shoved = abs(trace.robots["position"][:, :, 1] - trace.robots["position"][:, :1, 1]) > 0.01
    met = shoved.any(axis=1)
    contact = np.median(distance[met, shoved[met].argmax(axis=1)])
    upright_ticks = (np.logical_or.accumulate(shoved, axis=1)[..., None] & ~fallen).sum()
    return {"contact_distance": contact, "topple_chance": fallen[:, -1].sum() / upright_ticks}


def _energy_distance(truth: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """Least when two planar runs scatter round the bullet result as they do round each other, so it fits spread too."""
    return float(np.mean(abs(first - truth) + abs(second - truth) - abs(first - second)))


def _fit_touches(fit: Calibration, guesses: dict[str, float], results: list[tuple[Drill, Trace]]) -> Calibration:
    """Adjust the parameters in `guesses` until the planar ball comes to rest where the bullet one does."""

    def resting_place(trace: Trace) -> np.ndarray:
        last = trace.balls[:, -1]
        return last["position"] + last["velocity"] * abs(last["velocity"]) / (2 * fit.ball_slowing)

    def changed(values: np.ndarray) -> Calibration:
        return fit.model_copy(update=dict(zip(guesses, values.tolist(), strict=True)))

    def mismatch(values: np.ndarray) -> float:
        total = 0.0
        for drill, truth in results:
            engine = PlanarEngine(len(drill.walk), 1, (drills.GOAL_LINE,), changed(values))
            runs = (resting_place(run_drill(drill, engine, seed)) for seed in (0, len(drill.walk)))
            total += _energy_distance(resting_place(truth), *runs)
        return total

    start = np.array(list(guesses.values()))
    options = {"initial_simplex": np.vstack([start, start + 0.2 * np.eye(len(start))]), "xatol": 0.005}
    bounds = [(0.0, 2.5)] * len(start)
    return changed(optimize.minimize(mismatch, start, method="Nelder-Mead", bounds=bounds, options=options).x)


def fit_planar(share: float = 1.0, on_trial: Callable[[], None] = lambda: None) -> Calibration:
    """A fresh fit from this `share` of the `TRIALS`. The same physics gives the same fit."""
    rng = np.random.default_rng(0)

    def on_bullet(stage: Callable[[np.random.Generator, int], Drill]) -> tuple[Drill, Trace]:
        drill = stage(rng, round(share * TRIALS[stage.__name__]))
        engine = BulletEngine(1, drill.kick.shape[1], (drills.GOAL_LINE,))
        trace = run_one_by_one(drill, engine, on_trial)
        engine.close()
        return drill, trace

    feet, post = {"foot_rebound": 0.2, "foot_push": 1.0, "foot_drag": 0.1, "rebound_spread": 0.1}, {"post_rebound": 0.2}
    fit = Calibration(
        physics=physics_hash(),
        **fit_slip(rng, round(share * TRIALS["walks"]), on_trial),
        **_fit_kicks(*on_bullet(drills.kicks)),
        **_fit_bumps(on_bullet(drills.bumps)[1]),
        **feet,
        **post,
    )
    fit = _fit_touches(fit, feet, [on_bullet(drills.rebounds), on_bullet(drills.dribbles)])
    return _fit_touches(fit, post, [on_bullet(drills.posts)])
