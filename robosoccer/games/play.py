"""Playing whole episodes with a team that does not learn."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.games.game import CAUSES, ENDINGS, Actions, Game, Outcome, Spec, Turn
from robosoccer.games.metrics import GOAL_SHARE, Metric

GOALS = GOAL_SHARE.per  # the counts of goals for and against; a game that has both plays matches
MATCH_RESULTS = ("won", "drew", "lost")


class Policy(Protocol):
    """A team's way of playing. What it does in a world depends on that world's episode alone."""

    def join(self, game: Game) -> None:
        """Get ready for this game's worlds, or raise RobosoccerError if it cannot play them."""

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        """New episodes begin in `worlds` [n], from `seeds` [n]."""

    def act(self, turn: Turn) -> Actions:
        """Actions for the whole batch. Only the deciding players' are read."""


class Episode(NamedTuple):
    seed: int
    outcome: str  # goal, lost, taken, out or timeout
    duration_s: float
    passes: int
    falls: int
    counts: Mapping[str, float] = {}  # the task's own tallies, by the names in `Spec.counts`
    cause: str = ""  # of a ball that was lost or taken: save, tackle or interception

    def tally(self, name: str) -> float:
        """What a `Metric` means by `name`."""
        if name in ENDINGS:
            return float(self.outcome == name)
        return float(self.counts[name] if name in self.counts else getattr(self, name))

    @property
    def result(self) -> str:
        """Its outcome or, of a match, one of MATCH_RESULTS."""
        if not self.is_match:
            return self.outcome
        own, other = map(self.tally, GOALS)
        return MATCH_RESULTS[(own <= other) + (own < other)]

    def ends_in(self, name: str) -> bool:
        """Whether that is its `result` or its `cause`."""
        return bool(name) and name in (self.result, self.cause)

    @property
    def is_match(self) -> bool:
        return {*GOALS} <= {*self.counts}

    def to_table(self) -> dict[str, Any]:
        """With the counts beside the rest, for JSON."""
        table = self._asdict()
        return table | dict(table.pop("counts"))


def play(
    game: Game, policy: Policy, seeds: Sequence[int], on_episode: Callable[[Episode], None] | None = None
) -> list[Episode]:
    """One episode for each seed, in the order of `seeds`, spread over the game's worlds."""
    policy.join(game)
    episodes: dict[int, Episode] = {}
    playing = np.full(game.worlds, -1)  # the index into `seeds` of each world's episode
    started = 0
    while len(episodes) < len(seeds):
        free = np.flatnonzero(playing < 0)[: len(seeds) - started]
        if len(free):
            playing[free] = np.arange(started, started + len(free))
            fresh = np.array(seeds[started : started + len(free)])
            started += len(free)
            turn = game.reset(free, fresh)
            policy.reset(free, fresh)
        if turn.deciding.any():
            turn = game.step(policy.act(turn))
        for world in np.flatnonzero((playing >= 0) & (turn.outcome != Outcome.PLAYING)):
            index, playing[world] = int(playing[world]), -1
            episodes[index] = finished_episode(turn, game.spec, int(world), int(seeds[index]))
            if on_episode:
                on_episode(episodes[index])
    return [episodes[index] for index in range(len(seeds))]


def finished_episode(turn: Turn, spec: Spec, world: int, seed: int) -> Episode:
    outcome, time = ENDINGS[turn.outcome[world] - 1], round(float(turn.time[world]), 6)
    counts = {} if turn.counts is None else dict(zip(spec.counts, turn.counts[world].tolist(), strict=True))
    cause = "" if turn.cause is None else ("", *CAUSES)[turn.cause[world]]
    return Episode(seed, outcome, time, int(turn.passes[world]), int(turn.falls[world]), counts, cause)


def metric_parts(episodes: Sequence[Episode], metric: Metric) -> tuple[Floats, Floats]:
    """[episodes] twice: what each adds to the metric's numerator, and to its denominator."""

    def summed(names: Sequence[str]) -> Floats:
        return np.array([sum(map(episode.tally, names)) for episode in episodes], float)

    return summed(metric.of), summed(metric.per) if metric.per else np.ones(len(episodes))


def score(episodes: Sequence[Episode], metric: Metric) -> float:
    of, per = metric_parts(episodes, metric)
    return float(of.sum() / per.sum()) if per.sum() else metric.otherwise


def scores(episodes: Sequence[Episode], spec: Spec) -> Floats:
    """[episodes] such as 1 for a goal and 0 otherwise, or seconds of possession. A policy's `score` is their mean."""
    of, per = metric_parts(episodes, spec.metric)
    return of / per.mean() if per.any() else np.full(len(episodes), spec.metric.otherwise)
