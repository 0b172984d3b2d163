"""Search the thresholds of NAO keepaway's hand-coded rule on the planar engine, so that it is a fair rival.

Every point of a grid plays the same few episodes, and the best fifth go on to three times as many fresh ones, until
one is left. It takes about a CPU minute. Put what it prints in THRESHOLDS in robosoccer/policies/keepers.py. Run it
again whenever the physics, the calibration or the skills change.
"""

import argparse
import itertools
import math

import numpy as np

from robosoccer.evaluation.statistics import mean_interval
from robosoccer.games.catalog import make_game
from robosoccer.games.game import Game
from robosoccer.games.play import play, scores
from robosoccer.policies.keepers import THRESHOLDS, HandCodedKeepers, Thresholds

FIRST_SEED = 1_000_000  # far from those that `evaluate` reports on
HOLD_DISTANCES = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.5, 1.8, 2.2, 100.0)  # m; the last never waits for a taker
CLEARANCE_WEIGHTS = (0.0, 5.0, 15.0, 40.0, 120.0)  # degrees per metre
# The least open teammate that still gets a pass, as (degrees, metres), so that the score keeps step with the weight.
LEAST_OPEN = ((0.0, 0.0), (15.0, 0.6), (25.0, 1.0), (35.0, 1.4), (45.0, 1.8))
SURVIVORS, MORE_EPISODES = 0.2, 3


def possession(game: Game, thresholds: Thresholds, seeds: range) -> np.ndarray:
    return scores(play(game, HandCodedKeepers(*thresholds), seeds), game.spec)


def search(game: Game, episodes: int) -> tuple[Thresholds, range]:
    """The best thresholds, and seeds that had no part in choosing them."""
    grid = itertools.product(HOLD_DISTANCES, CLEARANCE_WEIGHTS, LEAST_OPEN)
    totals = {Thresholds(hold, weight, angle + weight * room): 0.0 for hold, weight, (angle, room) in grid}
    seeds = range(FIRST_SEED, FIRST_SEED + episodes)
    while len(totals) > 1:
        for thresholds in totals:
            totals[thresholds] += possession(game, thresholds, seeds).sum()
        ranked, played = sorted(totals, key=totals.__getitem__, reverse=True), seeds.stop - FIRST_SEED
        best = ", ".join(f"{tuple(point)} {totals[point] / played:.1f} s" for point in ranked[:3])
        print(f"best of {len(totals)} after {played} episodes: {best}", flush=True)
        totals = {point: totals[point] for point in ranked[: math.ceil(SURVIVORS * len(ranked))]}
        seeds = range(seeds.stop, seeds.stop + MORE_EPISODES * len(seeds))
    return next(iter(totals)), seeds[: 40 * episodes]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=40, help="for each point in the first round")
    if (episodes := parser.parse_args().episodes) < 1:
        parser.error("--episodes must be at least 1")
    game = make_game("keepaway", "planar", worlds=512)
    found, fresh = search(game, episodes)
    for name, thresholds in (("in use", THRESHOLDS["keepaway"]), ("found", found)):
        seconds = possession(game, thresholds, fresh)
        low, high = mean_interval(seconds)
        print(f"{name}: {thresholds} keeps the ball {seconds.mean():.1f} s ({low:.1f} to {high:.1f})")
