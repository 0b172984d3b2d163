"""Print the classic keepaway simulator's figures beside the real RoboCup 2D server's and the published ones.

    python scripts/classic_fidelity.py [--episodes 4000] [--seed 0] [--details]

The server's figures were measured on rcssserver 16.0.1 with the keepaway players 0.6; docs/classic-keepaway.md says
how. The exit status is 1 if a mean is more than 6% from the server's or a share of endings more than 12 points.
"""

import argparse
import time
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from robosoccer.games.catalog import make_game
from robosoccer.games.classic.dynamics import REACH
from robosoccer.games.game import Actions, Game, Snapshot, Turn
from robosoccer.games.play import Policy, play
from robosoccer.policies.catalog import load_policy

WORLDS = 128
DETAIL_EPISODES = 500


class Reference(NamedTuple):
    keepers: int
    takers: int
    size: float
    policy: str
    mean: float  # s
    sd: float  # s
    episodes: int
    taken: float  # %
    published: str


REFERENCES = [
    Reference(3, 2, 20, "hold", 2.98, 1.00, 501, 44, "2.9 ± 1.0"),
    Reference(3, 2, 20, "random", 5.60, 1.92, 500, 88, "5.3 ± 1.8"),
    Reference(3, 2, 20, "hand-coded", 15.64, 11.07, 781, 43, "13.3 ± 8.3"),
    Reference(3, 2, 20, "reference", 22.10, 17.6, 612, 47, "-"),  # the SD is worked out from the standard error
    Reference(4, 3, 25, "random", 5.03, 1.54, 200, 87, "-"),
    Reference(4, 3, 25, "hand-coded", 7.69, 4.54, 200, 48, "-"),
]

# On the server, 3 v 2 on 20 m: hold, random, hand-coded.
SERVER_DETAILS = {
    "Duration, 10th percentile, s": (2.2, 3.7, 5.4),
    "Duration, median, s": (2.6, 5.3, 12.6),
    "Duration, 90th percentile, s": (4.5, 8.0, 29.8),
    "Decisions per episode": (20.2, 10.4, 82.7),
    "Passes chosen per episode": (0, 6.9, 12.2),
    "Cycle of the first decision, mean": (5.2, 5.0, 5.1),
    "Cycle at which a taker first reaches the ball, median": (21, 48, 94),
    "Keepers' speed, m per cycle": (0.18, 0.33, 0.41),
    "Takers' speed, m per cycle": (0.65, 0.55, 0.65),
}
SERVER_STATE = (7.66, 10.39, 13.67, 6.21, 7.43, 6.18, 8.22, 4.42, 4.57, 6.27, 10.78, 29.4, 46.8)  # hand-coded, mean


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))


def compare(reference: Reference, seeds: range) -> bool:
    """Print one row of the comparison. True if it is within the tolerances."""
    keepers, takers, size, policy = reference[:4]
    game = make_game("classic-keepaway", worlds=WORLDS, keepers=keepers, takers=takers, size=size)
    play(game, load_policy(f"classic-keepaway/{policy}"), seeds[:1])  # compiling is not part of the speed
    start = time.process_time()
    episodes = play(game, load_policy(f"classic-keepaway/{policy}"), seeds)
    cpu = time.process_time() - start
    durations = np.array([episode.duration_s for episode in episodes])
    taken = 100 * np.mean([episode.outcome == "taken" for episode in episodes])
    error = durations.mean() / reference.mean - 1
    print_row(
        f"{keepers} v {takers}, {size} m",
        policy,
        f"{durations.mean():.2f} ± {durations.std():.2f}",
        f"{reference.mean:.2f} ± {reference.sd:.2f} ({reference.episodes})",
        f"{error:+.1%}",
        reference.published,
        f"{taken:.0f} / {reference.taken}",
        f"{durations.sum() / cpu:,.0f}",
    )
    return bool(abs(error) <= 0.06 and abs(taken - reference.taken) <= 12)


class Logged:
    """A policy that notes the time, state and action of every decision in a single world."""

    def __init__(self, policy: Policy) -> None:
        self.join, self.reset, self._act = policy.join, policy.reset, policy.act
        self.decisions: list[tuple[float, np.ndarray, int]] = []

    def act(self, turn: Turn) -> Actions:
        actions = self._act(turn)
        self.decisions.append((turn.time[0], turn.observation[turn.deciding][0], actions[turn.deciding][0]))
        return actions


def details(game: Game, policy: str, seeds: range) -> tuple[list[float], np.ndarray]:
    """Our figures in the order of SERVER_DETAILS, and the mean state at a decision."""
    frames: list[Snapshot] = []
    game.on_frame = lambda: frames.append(game.snapshot(0))
    seen = defaultdict(list)
    for seed in seeds:
        frames.clear()
        team = Logged(load_policy(f"classic-keepaway/{policy}"))
        seen["duration"].append(play(game, team, [seed])[0].duration_s)
        places = np.array([frame.poses[:, :2] for frame in frames])
        ball = np.array([frame.ball[:2] for frame in frames])
        reached = (np.linalg.norm(places[:, 3:] - ball[:, None], axis=2) <= REACH).any(axis=1)
        seen["reached"].extend(np.flatnonzero(reached)[:1])
        seen["steps"].extend(np.linalg.norm(np.diff(places, axis=0), axis=2))
        seen["first"].extend(10 * when for when, _, _ in team.decisions[:1])
        seen["states"].extend(state for _, state, _ in team.decisions)
        seen["passes"].append(sum(action > 0 for _, _, action in team.decisions))
    steps = np.array(seen["steps"])
    figures = [
        *np.percentile(seen["duration"], [10, 50, 90]),
        len(seen["states"]) / len(seeds),
        np.mean(seen["passes"]),
        np.mean(seen["first"]),
        np.median(seen["reached"]),
        steps[:, :3].mean(),
        steps[:, 3:].mean(),
    ]
    return figures, np.mean(seen["states"], axis=0, dtype=float)


def print_details(seeds: range) -> None:
    game = make_game("classic-keepaway")
    ours = {policy: details(game, policy, seeds) for policy in ("hold", "random", "hand-coded")}
    print()
    print_header("Ours / server", *ours)
    for row, (name, server) in enumerate(SERVER_DETAILS.items()):
        print_row(name, *(f"{ours[policy][0][row]:.3g} / {real}" for policy, real in zip(ours, server, strict=True)))
    print()
    print_header("Mean state, hand-coded", *map(str, range(len(SERVER_STATE))))
    print_row("Ours", *(f"{value:.2f}" for value in ours["hand-coded"][1]))
    print_row("Server", *SERVER_STATE)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--episodes", type=int, default=4000, help="for each row (default: 4000)")
    parser.add_argument("--seed", type=int, default=0, help="of the first episode (default: 0)")
    parser.add_argument("--details", action="store_true", help=f"also trace up to {DETAIL_EPISODES} episodes of 3 v 2")
    options = parser.parse_args(arguments)
    if options.episodes < 1 or options.seed < 0:
        parser.error("--episodes must be at least 1 and --seed at least 0")
    seeds = range(options.seed, options.seed + options.episodes)
    print_header(
        "Game",
        "Keepers",
        "Ours, s",
        "Server, s (episodes)",
        "Difference",
        "Published, s",
        "Taken, %: ours / server",
        "Simulated s per CPU s",
    )
    verdicts = [compare(reference, seeds) for reference in REFERENCES]
    if options.details:
        print_details(seeds[:DETAIL_EPISODES])
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    raise SystemExit(main())
