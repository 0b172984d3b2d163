"""Search the tactics of `soccer/roles` with CMA-ES on the planar engine, so that it is a fair rival.

Each candidate plays `chasers` and the tactics in use, in the line-ups below, on seeds that no report uses. `counter`
takes no part, since it is kept as an opponent that nobody has prepared for. The defaults take about five CPU minutes.
Put what it prints in `Tactics` in robosoccer/policies/soccer/roles.py, and run it again when the physics or skills change.
"""

import argparse

import cma
import numpy as np

from robosoccer.games.catalog import make_game
from robosoccer.games.game import Game
from robosoccer.games.play import metric_parts, play
from robosoccer.policies.soccer.roles import ROLES, Roles, Tactics

FIRST_SEED = 1_000_000
# Players a side, the opponent, and its share of the matches.
FIXTURES = ((2, "chasers", 0.3), (2, "roles", 0.5), (3, "chasers", 0.05), (3, "roles", 0.15))
# A first guess at how far each tactic may be from its best value. The others stay as they are.
SPREADS = {}


def goals(games: list[Game], tactics: Tactics, first_seed: int) -> np.ndarray:
    """[fixtures, 2] goals for, and all goals."""
    played = (play(game, Roles(tactics), range(first_seed, first_seed + game.worlds)) for game in games)
    return np.array([np.sum(metric_parts(episodes, games[0].spec.metric), axis=1) for episodes in played])


def tactics_at(point: np.ndarray) -> Tactics:
    moved = zip(SPREADS.items(), point.tolist(), strict=True)
    return ROLES._replace(**{name: round(getattr(ROLES, name) + spread * x, 3) for (name, spread), x in moved})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=25)
    parser.add_argument("--matches", type=int, default=240, help="for each candidate")
    given = parser.parse_args()
    games = [
        make_game("soccer", "planar", max(round(share * given.matches), 1), home=size, away=size, against=f"soccer/{name}")
        for size, name, share in FIXTURES
    ]
    search = cma.CMAEvolutionStrategy(np.zeros(len(SPREADS)), 1.0, {"popsize": 16, "seed": 1, "verbose": -9})
    for generation in range(given.generations):
        points = search.ask()
        scored = np.array([goals(games, tactics_at(x), FIRST_SEED + generation * given.matches) for x in points])
        # The goal difference, with a goal against counted twice: a share alone would be content with one goal.
        search.tell(points, (2 * scored[..., 1] - 3 * scored[..., 0]).sum(axis=1).tolist())
        shares = scored[..., 0].sum(axis=0) / np.maximum(scored[..., 1].sum(axis=0), 1)
        print(f"generation {generation + 1}: goal shares {shares.round(2)}", flush=True)
    print(tactics_at(search.result.xfavorite))
