"""Print a soccer team's goal shares for docs/self-play.md: by opponent, by team size, and with passing masked out."""

from argparse import ArgumentParser

import robosoccer
from robosoccer.games.soccer.layout import PASS_SKILLS

LARGE = {"home": 5, "away": 5, "pitch_length": 9, "pitch_width": 6}


class WithoutPasses:
    """A policy for which the skills that pass are always closed."""

    def __init__(self, source):
        self._team = robosoccer.load_policy(source)
        self.name, self.game, self.join, self.reset = source, self._team.game, self._team.join, self._team.reset

    def act(self, turn):
        mask = turn.mask.copy()
        mask[..., PASS_SKILLS] = False
        return self._team.act(turn._replace(mask=mask))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("policy", nargs="?", default="soccer/champion")
    parser.add_argument("--engine", default="planar")
    parser.add_argument("--episodes", type=int, default=1000)
    options = parser.parse_args()

    rows = [(name, options.policy, name, {}) for name in ("idle", "random", "chasers", "roles", "counter")]
    rows += [
        ("roles, 3 v 3", options.policy, "roles", {"home": 3, "away": 3}),
        ("roles, 5 v 5", options.policy, "roles", LARGE),
        ("roles, with passing masked out", WithoutPasses(options.policy), "roles", {}),
    ]
    for label, team, opponent, game in rows:
        found = robosoccer.evaluate(
            team, against=f"soccer/{opponent}", engine=options.engine, episodes=options.episodes, game=game
        )
        low, high = found.interval
        goals = f"{found.mean('goals_for'):.1f} to {found.mean('goals_against'):.1f}"
        print(f"| {label} | {found.score:.2f} ({low:.2f} to {high:.2f}) | {goals} | {found.mean('passes_made'):.1f} |")


if __name__ == "__main__":
    main()
