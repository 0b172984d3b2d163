"""Judging a run's weights against fixed opponents."""

from contextlib import ExitStack, closing
from statistics import fmean

from robosoccer.games.catalog import make_game
from robosoccer.games.play import Episode, Policy, play, score
from robosoccer.learning.config import Config

VALIDATION_SEEDS, TEST_SEEDS = 2**33, 2**34  # far above those that `evaluate` reports on


class Judge:
    """Plays the run's own game, whatever variants and opponents it trains on. `games` closes the games."""

    def __init__(self, config: Config, games: ExitStack) -> None:
        train = config.train
        engine = train.validation_engine or train.engine
        worlds = 1 if engine == "bullet" else min(train.validation_episodes, 1024)
        self.games = [
            games.enter_context(closing(make_game(config.game, engine, worlds, against=opponent)))
            for opponent in train.validation_against or (None,)
        ]

    def score(self, policy: Policy, first_seed: int, episodes: int) -> tuple[float, list[Episode]]:
        """The mean of its scores over this many `episodes` against each opponent, and all the episodes."""
        played = [play(game, policy, range(first_seed, first_seed + episodes)) for game in self.games]
        metric = self.games[0].spec.metric
        return fmean(score(some, metric) for some in played), [episode for some in played for episode in some]
