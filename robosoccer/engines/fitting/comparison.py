"""Each motion's drill on both engines, with other trials than the fit's, to show what the twin still gets wrong."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.state import TICK, Motion
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting import drills
from robosoccer.engines.fitting.drills import Trace, run_one_by_one
from robosoccer.engines.fitting.fit import resting_places, run_on_twin
from robosoccer.engines.planar.calibration import Calibration


class Gap(NamedTuple):
    situation: str
    unit: str
    cases: int
    to_bullet: tuple[float, float]  # the median and the 90th percentile
    by_chance: tuple[float, float]  # the same between two planar runs
    ratio: float  # of their means; 1 for a perfect twin, and NaN where the twin leaves nothing to chance
    worst: str  # where to find the largest gap


def summarised(situation: str, unit: str, to_bullet: Floats, by_chance: Floats, labels: Sequence[str]) -> Gap:
    """From the gaps [cases] of both kinds, and a label for each case."""
    ours, chance = ((float(np.median(gaps)), float(np.quantile(gaps, 0.9))) for gaps in (to_bullet, by_chance))
    ratio = to_bullet.mean() / by_chance.mean() if by_chance.mean() > 1e-9 else np.nan
    return Gap(situation, unit, len(labels), ours, chance, float(ratio), labels[int(to_bullet.argmax())])


def _places(trace: Trace) -> np.ndarray:
    return trace.robots["position"][:, -1]


def _facings(trace: Trace) -> np.ndarray:
    return trace.robots["facing"][:, -1]


def _seconds_off_feet(trace: Trace) -> np.ndarray:
    return np.asarray(TICK * (trace.robots["motion"] >= Motion.FALLEN).sum(axis=1))


def _seconds_to_kick(trace: Trace) -> np.ndarray:
    return np.asarray(TICK * (trace.robots["kicks"] == 0).sum(axis=1))


_BALL, _PLACE = ("where the ball stops", "m", resting_places), ("where it ends", "m", _places)
_FACING, _TIME = ("how it faces", "rad", _facings), ("time off its feet", "s", _seconds_off_feet)
DRILLS = {
    "quick kick": (drills.quick_kicks, (_BALL, ("time to the kick", "s", _seconds_to_kick))),
    "block": (drills.blocks, (_BALL, _PLACE, _TIME)),
    "dive, get-up": (drills.dives, (_BALL, _PLACE, _FACING, _TIME)),
    "rebound": (drills.rebounds, (_BALL,)),
    "bump, get-up": (drills.bumps_and_get_ups, (_PLACE, _TIME)),
    "trip": (drills.trips, (_PLACE, _TIME)),
    "duel": (drills.duels, (_BALL, _TIME)),
}
_REPEATS = 8  # planar runs of each trial


def compare_drills(fit: Calibration, trials: int, on_trial: Callable[[], None] = lambda: None) -> list[Gap]:
    gaps = []
    for name, (stage, measures) in DRILLS.items():
        drill = stage(np.random.default_rng(1), trials)
        with closing(BulletEngine(1, drill.orders.shape[1], (drills.GOAL_LINE,))) as engine:
            truth = run_one_by_one(drill, engine, on_trial)
        twins = [run_on_twin(drill, fit, repeat * trials) for repeat in range(_REPEATS)]
        labels = [f"trial {trial}" for trial in range(trials)]
        for what, unit, measure in measures:
            runs = np.array([measure(trace) for trace in twins])
            to_bullet, by_chance = (
                abs(runs - other).mean(axis=(0, 2)) for other in (measure(truth), np.roll(runs, 1, 0))
            )
            gaps.append(summarised(f"{name}: {what}", unit, to_bullet, by_chance, labels))
    return gaps
