"""Playing whole episodes with a team that does not learn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.games.game import Actions, Game, Outcome, Spec, Turn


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
            episodes[index] = finished_episode(turn, int(world), int(seeds[index]))
            if on_episode:
                on_episode(episodes[index])
    return [episodes[index] for index in range(len(seeds))]


def finished_episode(turn: Turn, world: int, seed: int) -> Episode:
    outcome = Outcome(turn.outcome[world]).name.lower()
    return Episode(seed, outcome, round(float(turn.time[world]), 6), int(turn.passes[world]), int(turn.falls[world]))


def scores(episodes: Sequence[Episode], spec: Spec) -> Floats:
    """[episodes] 1 for a goal and 0 otherwise, or seconds of possession. A policy's score is their mean."""
    if spec.score == "goal rate":
        return np.array([episode.outcome == "goal" for episode in episodes], float)
    return np.array([episode.duration_s for episode in episodes])
