"""What the bullet engine does in a few short drills. A calibration stores it, so that a stale one is noticed."""

from contextlib import closing

import numpy as np

from robosoccer.core.field import POST_Y
from robosoccer.core.geometry import stopping_place
from robosoccer.core.state import Request
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting.drills import GOAL_LINE, TOP_SPEEDS, Drill, Trace, alone, run_one_by_one

# Processors round differently and contacts magnify that, so each figure is a mean over trials, and has some slack.
_SHARE, _METRES = 0.02, 0.003
_TRIALS = 4


def fingerprint() -> dict[str, float]:
    """Distances in m, by name. It takes under a second."""
    spread = np.linspace(-1, 1, _TRIALS)
    ahead, away = 0.25 + 0.04j * spread, np.full(_TRIALS, -9 + 0j)
    post = complex(GOAL_LINE - 0.2, POST_Y) + 0.01j * spread
    robots = {
        "walk": alone(away, 0j, 2.0, TOP_SPEEDS * (1, 0, 0)),
        "side-step": alone(away, 0j, 2.0, TOP_SPEEDS * (0, 1, 0)),
        "curve": alone(away, 0j, 2.0, TOP_SPEEDS * (0.5, 0, 1)),
        "dive": alone(away, 0j, 1.5, request=Request.DIVE_LEFT),
    }
    balls = {
        "roll": alone(away, 1j, 3.0),
        "kick": alone(ahead, 0j, 2.5, kick=3.0),
        "quick kick": alone(ahead, 0j, 2.0, kick=1.0, request=Request.QUICK_KICK),
        "rebound": alone(ahead, -1.4 + 0j, 0.6),
        "post": alone(post, 1.4 + 0j, 0.6),
    }
    with closing(BulletEngine(1, 1, (GOAL_LINE,))) as engine:
        moved = {name: run_one_by_one(drill, engine).robots["position"][:, -1] for name, drill in robots.items()}
        moved |= {name: _rolled(drill, run_one_by_one(drill, engine)) for name, drill in balls.items()}
    return {name: round(float(abs(way).mean()), 4) for name, way in moved.items()}


def _rolled(drill: Drill, trace: Trace) -> np.ndarray:
    end = trace.balls[:, -1]
    return np.asarray(stopping_place(end["position"], end["velocity"]) - drill.start.ball @ (1, 1j))


def differences(then: dict[str, float], now: dict[str, float]) -> list[str]:
    """The drills that come out differently in two fingerprints."""
    return [name for name in now if not abs(then.get(name, np.inf) - now[name]) <= _METRES + _SHARE * now[name]]
