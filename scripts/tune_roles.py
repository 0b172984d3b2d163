"""Search the tactics of `soccer/roles` or `soccer/counter` with CMA-ES on planar. Needs `pip install cma`.

Each candidate plays `chasers` and the search's own mean, on seeds that no report uses. `roles` never meets `counter`,
which is kept as an opponent that nobody has prepared for. The defaults take about three CPU minutes. Put what it prints
in robosoccer/policies/soccer/roles.py, and run it again when the physics or the skills change.
"""

import argparse

import cma
import numpy as np

from robosoccer.games.catalog import make_match
from robosoccer.games.one_side import OneSide
from robosoccer.games.play import Policy
from robosoccer.games.soccer.settings import SoccerSettings
from robosoccer.policies.soccer.roles import COUNTER, ROLES, Roles, Tactics
from robosoccer.policies.soccer.simple import Chasers

FIRST_SEED = 1_000_000
CANDIDATES = 48
# Players a side, whether the opponent is `chasers`, and the matches of each candidate.
FIXTURES = ((2, True, 20), (2, False, 16), (3, True, 2), (3, False, 4))
# A first guess at how far each tactic may be from its best value.
SPREADS = Tactics(
    loyalty=0.5,
    keeper_reluctance=1.0,
    keeper_safe_lead=1.5,
    give_up_lead=1.0,
    give_up_slope=0.5,
    press_range=0.0,
    hurry_lead=1.0,
    turning_time=0.8,
    shot_opening=0.03,
    shot_lead=1.0,
    shot_range=0.25,
    guarded_shot_range=0.4,
    shot_loyalty=0.03,
    tap_in_range=0.2,
    pass_worth=0.5,
    hurried_pass_worth=0.5,
    pass_loyalty=0.3,
    clear_range=0.6,
    clear_lead=1.0,
    dribble_range=0.6,
    keeper_out_range=0.7,
    keeper_out_lead=0.2,
    join_range=0.7,
    join_lead=0.25,
    join_loyalty=0.5,
    forward_range=0.7,
    support_lead=1.5,
    defender_out_range=1.0,
)
# Where each search begins, and its spreads. What makes the style of `counter` stays as it is.
STYLE = dict.fromkeys(
    ["clear_range", "clear_lead", "join_range", "join_lead", "join_loyalty", "defender_out_range"], 0.0
)
TEAMS = {"roles": (ROLES, SPREADS), "counter": (COUNTER, SPREADS._replace(press_range=0.5, **STYLE))}


def goals(size: int, candidates: list[Tactics], opponent: Policy, matches: int, first_seed: int) -> np.ndarray:
    """[candidates, 2] goals for and against."""
    worlds = np.arange(matches * len(candidates))
    match = make_match(SoccerSettings(home=size, away=size), "planar", len(worlds))
    teams = Roles(candidates), opponent
    for side, team in enumerate(teams):
        team.join(OneSide(match, side))
    # A candidate keeps its place in each round of matches, so the rounds take the kick-off in turn.
    match.reset(worlds, first_seed + worlds + worlds // len(candidates))
    while (turn := match.turn(0)).deciding.any():
        match.step([teams[0].act(turn), teams[1].act(match.turn(1))])
    return turn.counts[:, :2].reshape(matches, -1, 2).sum(axis=0)


def search(start: Tactics, spreads: Tactics, generations: int, seed: int) -> Tactics:
    def tactics_at(point: np.ndarray) -> Tactics:
        return Tactics(*np.round(start + np.array(spreads) * point, 2).tolist())

    strategy = cma.CMAEvolutionStrategy([0.0] * len(start), 0.8, {"popsize": CANDIDATES, "seed": seed, "verbose": -9})
    means = []
    for generation in range(generations):
        points, first_seed = strategy.ask(), FIRST_SEED * seed + 2000 * generation
        candidates, mean = list(map(tactics_at, points)), Roles([tactics_at(strategy.mean)])
        scored = np.array(
            [goals(size, candidates, Chasers() if chasers else mean, n, first_seed) for size, chasers, n in FIXTURES]
        )
        # A goal share of s rises most when a goal against counts s / (1 - s) times as much as one for.
        against = np.array([[3.0 if chasers else 1.0] for _, chasers, _ in FIXTURES])
        strategy.tell(points, ((against * scored[..., 1] - scored[..., 0]) / np.sqrt(against)).sum(axis=0).tolist())
        means.append(strategy.mean.copy())
        shares = scored[..., 0].sum(axis=1) / np.maximum(scored.sum(axis=(1, 2)), 1)
        print(f"generation {generation + 1}: goal shares {shares.round(2)}", flush=True)
    return tactics_at(np.mean(means[-4:], axis=0))  # which evens out the luck of the last few


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("team", choices=TEAMS)
    parser.add_argument("--generations", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1, help="from 1")
    given = parser.parse_args()
    print(search(*TEAMS[given.team], given.generations, given.seed))
