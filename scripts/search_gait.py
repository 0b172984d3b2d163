"""Search the balance controller's numbers for a walk that neither falls nor slips. Needs `pip install cma`.

It takes about 6 CPU minutes. Put what it prints in robosoccer/engines/bullet/tuning.py, then refit the twin.
"""

import cma
import numpy as np

from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.bullet.tuning import TUNING, Tuning
from robosoccer.engines.fitting.slip import walk_about

GENERATIONS, POPULATION, WALKS = 30, 14, 6
SCALES = np.array(
    Tuning(0.004, 0.004, 0.03, 0.015, 0.005, 0.003, 0.3, 0.1, 0.008, 0.008, 0.1, 0.12, 0.04, 0.04, 0.3, 0.3)
)
TOLERATED = np.array([0.005, 0.005, 0.02])  # slip in one step: m forward, m sideways, rad
FALL = 5.0  # the cost of one, against about 1 for the slip of an ordinary walk


def tuning_at(point: np.ndarray) -> Tuning:
    return Tuning(*np.round(np.array(TUNING) + SCALES * point, 4).tolist())


def cost(tuning: Tuning, seed: int) -> float:
    engine, total = BulletEngine(1, 1, (), tuning), 0.0
    for walk in range(WALKS):
        steps, fell = walk_about(engine, np.random.default_rng([seed, walk]))
        total += np.sqrt(np.mean((steps[:, -3:] / TOLERATED) ** 2)) + FALL * fell
    engine.close()
    return total / WALKS


if __name__ == "__main__":
    search = cma.CMAEvolutionStrategy(np.zeros(len(SCALES)), 0.8, {"popsize": POPULATION, "seed": 1, "verbose": -9})
    for generation in range(GENERATIONS):
        points = search.ask()
        costs = [cost(tuning_at(point), generation) for point in points]  # the same walks for all of a generation
        search.tell(points, costs)
        print(f"{generation:3} median cost {np.median(costs):.2f} {tuning_at(search.mean)}", flush=True)
