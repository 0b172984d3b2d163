"""Judging a run's weights against fixed opponents."""

from contextlib import ExitStack, closing
from functools import cached_property
from statistics import fmean

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.game import Game
from robosoccer.games.play import Episode, Policy, play, score
from robosoccer.learning.config import Config
from robosoccer.policies.catalog import load_policy

VALIDATION_SEEDS, TEST_SEEDS = 2**33, 2**34  # far above those that `evaluate` reports on


class Judge:
    """Plays the run's own game, whatever variants and opponents it trains on. `stack` closes the games."""

    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._config, self._stack = config, stack
        self._engine = config.train.validation_engine or config.train.engine
        try:
            for name in config.train.validation_against:
                load_policy(name)
        except RobosoccerError as error:
            raise RobosoccerError(f"train.validation_against: {error}") from None
        self.games = self._open(1)  # enough to find a mistake, and the sizes by which a run may be refused

    def _open(self, worlds: int) -> list[Game]:
        return [
            self._stack.enter_context(closing(make_game(self._config.game, self._engine, worlds, against=opponent)))
            for opponent in self._config.train.validation_against or (None,)
        ]

    @cached_property
    def _batches(self) -> list[Game]:
        return self.games if self._engine == "bullet" else self._open(min(self._config.train.validation_episodes, 1024))

    def score(self, policy: Policy, first_seed: int, episodes: int) -> tuple[float, list[Episode]]:
        """The mean of its scores over this many `episodes` against each opponent, and all the episodes."""
        played = [play(game, policy, range(first_seed, first_seed + episodes)) for game in self._batches]
        metric = self.games[0].spec.metric
        return fmean(score(some, metric) for some in played), [episode for some in played for episode in some]
