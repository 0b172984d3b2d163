"""Runs the drills on the bullet engine, and finds the planar parameters that reproduce them."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from scipy import optimize

from robosoccer.core.geometry import stopping_place
from robosoccer.core.state import TICK, Motion
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting import drills
from robosoccer.engines.fitting.clips import ClipRecorder, shove_over
from robosoccer.engines.fitting.drills import Drill, Trace, run_drill, run_one_by_one
from robosoccer.engines.fitting.fingerprint import fingerprint
from robosoccer.engines.fitting.slip import fit_slip
from robosoccer.engines.footsteps import stance
from robosoccer.engines.planar.calibration import KICK_RANGES, QUICK_KICK_RANGES, Calibration
from robosoccer.engines.planar.engine import PlanarEngine

# Trials of each kind in a full fit.
TRIALS = {
    "walks": 160,
    "kicks": 390,
    "quick_kicks": 300,
    "shoves": 100,
    "blocks": 100,
    "dives": 160,
    "rebounds": 300,
    "dribbles": 200,
    "posts": 60,
    "bumps": 160,
    "brushes": 160,
    "trips": 70,
}
_FEWEST = 26  # trials, so that every range and clip turns up
# The parameters that are found by search: a first guess, a first step, and the highest that makes sense.
_GUESSES = {
    "foot_rebound": (0.2, 0.1, 1.0),
    "foot_push": (1.1, 0.2, 2.5),
    "foot_drag": (0.1, 0.1, 1.0),
    "body_rebound": (0.1, 0.1, 1.0),
    "body_push": (1.0, 0.2, 2.5),
    "body_drag": (0.2, 0.1, 1.0),
    "rebound_spread": (0.1, 0.1, 1.0),
    "post_rebound": (0.3, 0.2, 1.0),
    "half_depth": (0.09, 0.015, 0.2),
    "half_breadth": (0.13, 0.015, 0.2),
    "topple_chance": (0.1, 0.1, 2.5),
    "topple_power": (1.5, 0.5, 4.0),
    "trip_chance": (0.02, 0.02, 2.5),
    "jostle_chance": (0.02, 0.02, 2.5),
}
_REPEATS, _EVALUATIONS = 4, 20  # planar runs of each trial; tries for each parameter
_FALL = 0.3  # m that a fall on one engine alone counts as
_WEAKEST_KICK = 0.2  # m/s
_SKID_TICKS = 4  # after a kick, before the ball surely rolls


def run_on_twin(drill: Drill, fit: Calibration, first_seed: int = 0) -> Trace:
    trials, robots = drill.orders.shape
    return run_drill(drill, PlanarEngine(trials, robots, (drills.GOAL_LINE,), fit), first_seed)


def _strikes(drill: Drill, trace: Trace) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """For each clean kick the range asked for, and the ball's velocity before and after; and the ball's slowing.

    The velocities are along the kicking foot, and mirrored to the left one.
    """
    struck = (trace.robots["kicks"][:, :, 0] > 0).argmax(axis=1)
    trials = np.flatnonzero((struck > 0) & (struck + _SKID_TICKS + 2 < trace.balls.shape[1]))
    struck = struck[trials]
    robot, stride, before = (
        trace.robots[trials, struck, 0],
        trace.strides[trials, struck, 0],
        trace.balls[trials, struck - 1],
    )
    rolling, later = trace.balls[trials, struck + _SKID_TICKS], trace.balls[trials, struck + _SKID_TICKS + 2]
    slowing = float(np.median(abs(rolling["velocity"]) - abs(later["velocity"])) / (2 * TICK))
    # The speed at which a ball that rolled from the start would have gone equally far.
    speed = np.sqrt(abs(rolling["velocity"]) ** 2 + 2 * slowing * abs(rolling["position"] - before["position"]))
    line = robot["facing"] * np.exp(1j * (stride["landing_yaw"] - [stance(one)[1] for one in stride]))
    velocities = np.array([before["velocity"], speed * np.exp(1j * np.angle(rolling["velocity"]))]) / line
    velocities.imag *= stride["side"]
    hit = velocities[1].real > _WEAKEST_KICK  # a miss is the twin's to find by geometry
    return drill.orders["kick"][trials[hit], 0], velocities[0, hit], velocities[1, hit], slowing


def _fit_kicks(full: tuple[Drill, Trace], quick: tuple[Drill, Trace]) -> dict[str, Any]:
    asked, before, after, _ = strikes = _strikes(*quick)
    by_range = asked[:, None] == QUICK_KICK_RANGES
    along = np.linalg.lstsq(np.column_stack([before.real, by_range]), after.real)[0][0]
    across = np.linalg.lstsq(np.column_stack([before.imag, by_range]), after.imag)[0][0]
    fit: dict[str, Any] = {"kick_carry": (along, across)}
    for name, ranges, (asked, before, after, slowing) in (
        ("quick_kick", QUICK_KICK_RANGES, strikes),
        ("kick", KICK_RANGES, _strikes(*full)),
    ):
        after = after - along * before.real - 1j * across * before.imag
        speeds = [abs(after[asked == roll]) for roll in ranges]
        fit[name] = [[one.mean() for one in speeds], [one.std() for one in speeds]]
        fit[f"{name}_aim"], fit["ball_slowing"] = (0.0, 0.0), slowing
    return fit


def _aim_errors(drill: Drill, trace: Trace) -> np.ndarray:
    """Of each clean kick, in rad from the order towards the kicking foot's side."""
    struck = (trace.robots["kicks"][:, :, 0] > 0).argmax(axis=1)
    trials = np.flatnonzero((struck > 0) & (struck + _SKID_TICKS < trace.balls.shape[1]))
    velocity, side = (
        trace.balls["velocity"][trials, struck[trials] + 2],
        trace.strides["side"][trials, struck[trials], 0],
    )
    errors = side * np.angle(velocity * np.exp(-1j * drill.orders["aim"][trials, 0]))
    return np.asarray(errors[abs(velocity) > _WEAKEST_KICK])


def _aimed(fit: Calibration, name: str, drill: Drill, truth: Trace) -> Calibration:
    """The twin's slipping steps spoil a kick's aim already, so only the rest of the error is added to it."""
    real, twin = _aim_errors(drill, truth), _aim_errors(drill, run_on_twin(drill, fit))
    return fit.model_copy(update={name: (real.mean() - twin.mean(), max(real.var() - twin.var(), 0.0) ** 0.5)})


def resting_places(trace: Trace) -> np.ndarray:
    """[n, 1] where the ball stops."""
    return np.asarray(stopping_place(trace.balls["position"][:, -1:], trace.balls["velocity"][:, -1:]))


def _falls(trace: Trace) -> np.ndarray:
    """[n, R] a distance that stands for each robot's fall."""
    return np.asarray(_FALL * (trace.robots["motion"] == Motion.FALLEN).any(axis=1))


def _places_and_falls(trace: Trace) -> np.ndarray:
    return np.hstack([trace.robots["position"][:, -1], _falls(trace)])


def _tuned(
    fit: Calibration, names: Sequence[str], outcome: Callable[[Trace], np.ndarray], *results: tuple[Drill, Trace]
) -> Calibration:
    """Adjust the parameters with these `names` until the planar drills have the `outcome` of the bullet ones.

    The energy distance is least when planar runs scatter round the truth as they do round each other, so it fits
    spreads and chances too.
    """
    truths = [outcome(trace) for _, trace in results]
    repeated = [drill.only(np.tile(np.arange(len(drill.cues)), _REPEATS)) for drill, _ in results]

    def changed(values: np.ndarray) -> Calibration:
        return fit.model_copy(update=dict(zip(names, values.tolist(), strict=True)))

    def energy_distance(values: np.ndarray) -> float:
        total = 0.0
        for drill, truth in zip(repeated, truths, strict=True):
            runs = outcome(run_on_twin(drill, changed(values))).reshape(_REPEATS, *truth.shape)
            total += 2 * abs(runs - truth).mean() - abs(runs - np.roll(runs, 1, axis=0)).mean()
        return total

    start, steps, highest = np.transpose([_GUESSES[name] for name in names])
    options = {"initial_simplex": np.vstack([start, start + np.diag(steps)]), "maxfev": _EVALUATIONS * len(names)}
    bounds = [(0.0, high) for high in highest]
    return changed(optimize.minimize(energy_distance, start, method="Nelder-Mead", bounds=bounds, options=options).x)


def fit_planar(share: float = 1.0, on_trial: Callable[[], None] = lambda: None) -> Calibration:
    """A fresh fit from this `share` of the `TRIALS`. The same physics gives the same fit."""
    rng = np.random.default_rng(0)
    trials = {name: max(round(share * count), _FEWEST) for name, count in TRIALS.items()}
    with closing(BulletEngine(1, 1, (drills.GOAL_LINE,))) as one, closing(BulletEngine(1, 2, ())) as two:
        recorder, saves = ClipRecorder(one), (drills.blocks, drills.dives)

        def on_bullet(stage: Callable[[np.random.Generator, int], Drill]) -> tuple[Drill, Trace]:
            drill = stage(rng, trials[stage.__name__])
            engine, on_frame = two if drill.orders.shape[1] == 2 else one, recorder if stage in saves else None
            return drill, run_one_by_one(drill, engine, on_trial, on_frame)

        for _ in range(trials["shoves"]):
            shove_over(one, rng, recorder)
            on_trial()
        saved = [on_bullet(stage) for stage in saves]
        kicks, quick_kicks = on_bullet(drills.kicks), on_bullet(drills.quick_kicks)
        fit = Calibration(
            physics=fingerprint(),
            **fit_slip(rng, trials["walks"], on_trial),
            **_fit_kicks(kicks, quick_kicks),
            **recorder.fit(),
            **{name: guess for name, (guess, _, _) in _GUESSES.items()},
        )
        fit = _aimed(_aimed(fit, "kick_aim", *kicks), "quick_kick_aim", *quick_kicks)
        touches = [name for name in _GUESSES if name.startswith(("foot", "body", "rebound"))]
        fit = _tuned(fit, touches, resting_places, on_bullet(drills.rebounds), on_bullet(drills.dribbles), *saved)
        fit = _tuned(fit, ["post_rebound"], resting_places, on_bullet(drills.posts))
        bumps = [name for name in _GUESSES if name.startswith(("half", "topple"))]
        fit = _tuned(fit, bumps, _places_and_falls, on_bullet(drills.bumps), on_bullet(drills.brushes))
        return _tuned(fit, ["trip_chance", "jostle_chance"], _falls, on_bullet(drills.trips))
