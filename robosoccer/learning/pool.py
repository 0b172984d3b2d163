"""Whom each group of worlds plays, and in which variant of the game: the learner itself, its past, or fixed teams."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.games.both_sides import BothSides
from robosoccer.games.catalog import load_opponent, make_game, make_match
from robosoccer.games.game import Game
from robosoccer.games.metrics import Metric
from robosoccer.games.play import Episode, Policy, metric_parts
from robosoccer.games.settings import NaoGameSettings
from robosoccer.learning.algorithm import Arrays, prefixed, under
from robosoccer.learning.config import Config
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.network import Weights
from robosoccer.policies.wiring import Wiring

ITSELF = ""  # as an opponent's name. A past version's is "@" and the step at which it was taken
_MEMORY = 0.5  # the share of the old score that a round against an opponent leaves
_FLOOR = 0.02  # of the weights: an opponent that is always beaten is still met now and then


@dataclass
class Round:
    """A group meets one opponent in one variant, until each of its worlds has played an episode on average."""

    opponent: str
    variant: int
    episodes: int = 0
    of: float = 0.0  # the parts of the learner's score
    per: float = 0.0


class Pool:
    def __init__(self, config: Config, wiring: Wiring, rng: np.random.Generator) -> None:
        self._config, self._settings, self._wiring, self._rng = config, config.pool, wiring, rng
        self._variants = config.variants
        # Read once: a run folder that serves as an opponent may still be training, or be moved.
        self._fixed: dict[str, Policy] = {name: load_policy(name) for name in config.pool.opponents}
        if config.game.against:
            self._fixed[ITSELF] = load_opponent(config.game)
        self._past: dict[str, Weights] = {}
        self._scores = dict.fromkeys(config.pool.opponents, 0.5)  # the learner's against each, lately
        self._taken_at = 0
        self.rounds = [self._draw(group) for group in range(config.train.groups)]

    def _draw(self, group: int) -> Round:
        variant = int(self._rng.integers(len(self._variants))) if len(self._variants) > 1 else 0
        if group < self._settings.mirror_groups or not self._scores:
            return Round(ITSELF, variant)
        weights = 1.0 - np.clip(list(self._scores.values()), 0.0, 1.0) + _FLOOR
        # All past versions together count as one fixed team, however many there are.
        weights[[name in self._past for name in self._scores]] /= max(len(self._past), 1)
        return Round(list(self._scores)[self._rng.choice(len(weights), p=weights / weights.sum())], variant)

    def game(self, group: int) -> Game:
        """The game of a group's present round."""
        train, current = self._config.train, self.rounds[group]
        settings, worlds = self._variants[current.variant], len(range(group, train.worlds, train.groups))
        if current.opponent in self._past:
            past = LearnedPolicy(self._config.game, self._wiring, **self._past[current.opponent]._asdict())
            return make_game(settings, train.engine, worlds, against=past)
        if current.opponent == ITSELF and (self._settings.mirror_groups or self._settings.past_versions):
            assert isinstance(settings, NaoGameSettings)
            match = make_match(settings, train.engine, max(worlds // 2, 1))
            if match.specs[0].players == match.specs[1].players and not settings.reward:
                return BothSides(match)
            match.close()  # the sides see or earn different things, so one of them meets the game's own opponent
        return make_game(settings, train.engine, worlds, against=self._fixed.get(current.opponent))

    def every_game(self) -> Iterator[Game]:
        """One world of each variant, and against each fixed opponent."""
        pairs = [(variant, None) for variant in self._variants if self._settings.variants]
        for settings, opponent in [*pairs, *((self._variants[0], team) for team in self._fixed.values())]:
            yield make_game(settings, self._config.train.engine, against=opponent)

    def note(self, group: int, episodes: Sequence[Episode], metric: Metric) -> None:
        current, (of, per) = self.rounds[group], metric_parts(episodes, metric)
        current.episodes += len(of)
        current.of += of.sum()
        current.per += per.sum()

    def move_on(self, group: int, worlds: int) -> bool:
        """Draw the group's next round if this one is over. Returns whether its game changes."""
        old = self.rounds[group]
        if old.episodes < worlds:
            return False
        if old.opponent in self._scores and old.per:
            self._scores[old.opponent] += (1 - _MEMORY) * (old.of / old.per - self._scores[old.opponent])
        new = self.rounds[group] = self._draw(group)
        return (new.opponent, new.variant) != (old.opponent, old.variant)

    def version_due(self, steps: int) -> bool:
        return bool(self._settings.past_versions) and steps - self._taken_at >= self._settings.version_every

    def add_version(self, steps: int, weights: Weights) -> None:
        """Once the pool is full, it takes the place of the version that is easiest to beat and is not being played."""
        idle = [name for name in self._past if all(name != current.opponent for current in self.rounds)]
        surplus = max(len(self._past) + 1 - self._settings.past_versions, 0)  # over 1 if all were being played before
        for easiest in sorted(idle, key=self._scores.__getitem__, reverse=True)[:surplus]:
            del self._past[easiest], self._scores[easiest]
        self._past[f"@{steps}"], self._scores[f"@{steps}"], self._taken_at = weights, 0.5, steps

    def state(self) -> tuple[dict[str, Any], Arrays]:
        table = {"scores": self._scores, "past": list(self._past), "taken_at": self._taken_at}
        arrays: Arrays = {}
        for name, weights in self._past.items():
            arrays |= prefixed(name, weights.arrays)
        return table | {"rounds": [asdict(current) for current in self.rounds]}, arrays

    def restore(self, table: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]], like: Weights) -> None:
        self._scores, self._taken_at = dict(table["scores"]), table["taken_at"]
        self._past = {name: like.with_arrays(under(name, arrays)) for name in table["past"]}
        self.rounds = [Round(**current) for current in table["rounds"]]
