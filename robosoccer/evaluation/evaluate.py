"""Scoring a policy. Nothing here imports torch or Optuna."""

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.progress import progress_bar
from robosoccer.core.settings import overridden, plain_keys
from robosoccer.evaluation.statistics import Interval, mean_interval, wilson_interval
from robosoccer.games.catalog import make_game
from robosoccer.games.game import MAX_SEED, Game, Outcome, Spec
from robosoccer.games.play import Episode, Policy, play, scores
from robosoccer.games.registry import engine_for, game_settings
from robosoccer.games.settings import GameSettings
from robosoccer.jobs.runner import MAX_WORKERS, check_count, job_runner
from robosoccer.jobs.worker import Failure
from robosoccer.policies.catalog import load_policy

MAX_EPISODES = 1_000_000
# The batched engines play the same batches at any worker count: a network's rounding can depend on its batch.
BATCH_EPISODES = 256
BATCH_WORLDS = 64


@dataclass(frozen=True)
class Evaluation:
    game: str
    engine: str
    policy: str
    score: float  # the goal rate, or the mean possession in seconds
    interval: Interval  # 95%: Wilson's for a goal rate, Student's for possession
    episodes: list[Episode] = field(repr=False)
    spec: Spec = field(repr=False)

    @property
    def outcomes(self) -> dict[str, int]:
        """How many episodes ended in each way that occurred."""
        counts = Counter(episode.outcome for episode in self.episodes)
        return {name: counts[name] for name in (outcome.name.lower() for outcome in Outcome) if counts[name]}

    @property
    def capped(self) -> float:
        """The share of episodes that the time cap cut short. Their possession counts up to the cap."""
        return self.outcomes.get("timeout", 0) / len(self.episodes) if self.spec.timeout_truncates else 0.0

    def mean(self, name: str) -> float:
        """The mean `duration_s`, `passes` or `falls` of an episode."""
        return math.fsum(getattr(episode, name) for episode in self.episodes) / len(self.episodes)

    def to_json(self) -> str:
        head = {name: getattr(self, name) for name in ("game", "engine", "policy", "score", "interval")}
        return json.dumps(head | {"episodes": [episode.to_table() for episode in self.episodes]})

    def __str__(self) -> str:
        count, (low, high) = len(self.episodes), self.interval
        unit = " s" if self.spec.score == "possession" else ""
        interval = f"95% interval {low:.2f} to {high:.2f}" if low < high else "no spread to give an interval"
        rows = {
            "policy": self.policy,
            "game": f"{self.game} on {self.engine}",
            "episodes": f"{count} (seeds {self.episodes[0].seed} to {self.episodes[-1].seed})",
            self.spec.score: f"{self.score:.2f}{unit} ({interval})",
            "outcomes": ", ".join(f"{name} {number}" for name, number in self.outcomes.items()),
        }
        if self.spec.timeout_truncates:
            rows["capped"] = f"{self.capped:.1%} of episodes"
        else:
            rows["duration"] = f"{self.mean('duration_s'):.1f} s an episode"
        rows |= {name: f"{self.mean(name):.2f} an episode" for name in ("passes", "falls")}
        return "\n".join(f"{name:12}{text}" for name, text in rows.items())


def evaluate(
    policy: str | Path | Policy,
    *,
    engine: str | None = None,
    episodes: int = 100,
    seed: int = 0,
    game: str | GameSettings | Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Evaluation:
    """Play the episodes with seeds from `seed` up, and score them.

    `policy` is a run folder, a policy file, a built-in name or a Policy object. `game` changes the settings that the
    policy was made for, as in `{"size": 25}`; an object that has none needs the game's name or settings there.
    `engine` defaults to `bullet` for the NAO games. The episodes do not depend on `workers` or `scheduler`.
    """
    check_count("episodes", episodes, 1, MAX_EPISODES)
    check_count("seed", seed, 0, MAX_SEED - episodes + 1)
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    team = load_policy(policy) if isinstance(policy, str | Path) else policy
    settings = settings_for(team, game)
    engine = engine_for(settings, engine)
    seeds = range(seed, seed + episodes)
    with progress_bar("episodes", episodes, progress) as advance:
        if scheduler is None and (workers in (None, 1) or len(_batches(seeds, engine, 2)) == 1):
            with closing(open_game(settings, engine)) as played:
                return score_in(played, team, seeds, lambda _: advance())
        found: dict[int, Evaluation] = {}
        with job_runner(workers, scheduler) as jobs:
            for batch in _batches(seeds, engine, jobs.slots()):
                jobs.add(batch.start, partial(_score_batch, team, settings, engine, batch))
            for first, result in jobs.results():
                if isinstance(result, Failure):
                    raise result.error()
                found[first] = result
                advance(len(result.episodes))
    joined = [episode for first in sorted(found) for episode in found[first].episodes]
    return _evaluation(team, settings, engine, found[seed].spec, joined)


def settings_for(policy: Policy, game: str | GameSettings | Mapping[str, Any] | None) -> GameSettings:
    """The policy's own game settings, changed by `game`."""
    if isinstance(game, GameSettings):
        return game
    changes = {"name": game} if isinstance(game, str) else plain_keys(game or {})
    own = getattr(policy, "game", None)
    if isinstance(own, GameSettings) and str(changes.get("name", own.name)).lower() == own.name:
        return game_settings(overridden(own.model_dump(), changes))
    if "name" not in changes:
        raise RobosoccerError('this policy does not say which game it plays; name one, as in game="free-kick"')
    return game_settings(overridden({}, changes))


def open_game(settings: GameSettings, engine: str) -> Game:
    return make_game(settings, engine, 1 if engine == "bullet" else BATCH_WORLDS)


def score_in(
    game: Game, policy: Policy, seeds: range, on_episode: Callable[[Episode], None] | None = None
) -> Evaluation:
    """Score `policy` in a game that is already open."""
    with threadpool_limits(1):
        batches = [seeds] if game.worlds == 1 else _batches(seeds, game.engine_name, 1)
        episodes = [episode for batch in batches for episode in play(game, policy, batch, on_episode)]
    return _evaluation(policy, game.settings, game.engine_name, game.spec, episodes)


def _batches(seeds: range, engine: str, slots: int) -> list[range]:
    # On bullet, enough batches to keep every worker busy to the end, but no more: each loads the robots anew.
    size = math.ceil(len(seeds) / (8 * slots)) if engine == "bullet" else BATCH_EPISODES
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def _score_batch(policy: Policy, settings: GameSettings, engine: str, seeds: range) -> Evaluation:
    with closing(open_game(settings, engine)) as game:
        return score_in(game, policy, seeds)


def _evaluation(policy: Policy, settings: GameSettings, engine: str, spec: Spec, episodes: list[Episode]) -> Evaluation:
    values = scores(episodes, spec)
    low, high = wilson_interval(int(values.sum()), len(values)) if spec.score == "goal rate" else mean_interval(values)
    name = str(getattr(policy, "name", type(policy).__name__))
    return Evaluation(settings.name, engine, name, float(values.mean()), (max(low, 0.0), high), episodes, spec)
