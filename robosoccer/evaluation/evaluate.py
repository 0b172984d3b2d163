"""Scoring a policy. Nothing here imports torch or Optuna."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numba
from threadpoolctl import threadpool_limits

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.progress import progress_bar
from robosoccer.evaluation.matchup import GameChanges, described, name_of, opponent_object, settings_for
from robosoccer.evaluation.result import Evaluation
from robosoccer.games.catalog import make_game
from robosoccer.games.game import MAX_SEED, Game
from robosoccer.games.play import Episode, Policy, play
from robosoccer.games.provenance import UNKNOWN, policy_hash, provenance_of
from robosoccer.games.registry import engine_for
from robosoccer.games.settings import PLUGIN_KEYS, GameSettings
from robosoccer.jobs.runner import MAX_WORKERS, check_count, job_runner
from robosoccer.jobs.worker import Failure
from robosoccer.learning.run_folder import read_run
from robosoccer.policies.catalog import load_policy

MAX_EPISODES = 1_000_000
# The batched engines play the same batches at any worker count: a user's network's rounding can depend on its batch.
BATCH_EPISODES = 256
BATCH_WORLDS = 64
_WORKERS_SHARE = 300  # s of time limits on bullet that repay a worker's start
_USUAL_LIMIT = 60  # s; few episodes run to a longer one


def evaluate(
    policy: str | Path | Policy,
    *,
    against: str | Path | Policy | None = None,
    engine: str | None = None,
    episodes: int = 100,
    seed: int = 0,
    game: GameChanges = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Evaluation:
    """Play the episodes with seeds from `seed` up, and score them.

    `policy` and its opponent `against` are each a run folder, a policy file, a built-in name or a Policy object.
    `game` changes the settings that the policy was made for, as in `{"size": 25}`; an object that has none needs the
    game's name or settings there. `engine` defaults to `bullet` for the NAO games. The episodes do not depend on
    `workers` or `scheduler`; given neither, a long job on `bullet` takes every core.
    """
    check_count("episodes", episodes, 1, MAX_EPISODES)
    check_count("seed", seed, 0, MAX_SEED - episodes + 1)
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    team = load_policy(policy) if isinstance(policy, str | Path) else policy
    settings = settings_for(team, game, against)
    engine, seeds = engine_for(settings, engine), range(seed, seed + episodes)
    if workers is scheduler is None and all(isinstance(one, str | Path) for one in (policy, against or "")):
        workers = default_workers(settings, engine, episodes)
    score = partial(evaluation_of, team, settings, engine, opponent=opponent_object(team, against))
    with progress_bar("episodes", episodes, progress) as advance:
        if scheduler is None and (workers in (None, 1) or len(batches(seeds, engine, 2)) == 1):
            parts = [score(seeds, on_episode=lambda _: advance())]
        else:
            parts = []
            with job_runner(workers, scheduler) as jobs:
                for batch in batches(seeds, engine, jobs.slots()):
                    jobs.add(batch.start, partial(score, batch))
                for _, result in jobs.results():
                    if isinstance(result, Failure):
                        raise result.error()
                    parts.append(result)
                    if unlike := result.provenance.differences(parts[0].provenance):
                        raise RobosoccerError(f"the workers differ in {' and '.join(unlike)}, so there is no one score")
                    advance(len(result.episodes))
    joined = sorted((episode for part in parts for episode in part.episodes), key=lambda episode: episode.seed)
    return replace(parts[0], episodes=joined, changed_since_training=_changed_since(team, parts[0]))


def default_workers(settings: GameSettings, engine: str, episodes: int) -> int | None:
    """Up to one a core for a long job on bullet. A user's code stays in this process, where it may keep state."""
    if engine != "bullet" or any(getattr(settings, key, "") for key in PLUGIN_KEYS):
        return None
    seconds = episodes * min(getattr(settings, "time_limit", _USUAL_LIMIT), _USUAL_LIMIT)
    cores = vars(numba.config)["NUMBA_NUM_THREADS"]  # those that this process may use, which in a worker is 1
    count = min(cores, int(seconds / _WORKERS_SHARE), MAX_WORKERS)
    return count if count > 1 else None


def _changed_since(policy: Policy, evaluation: Evaluation) -> list[str]:
    """Of what a run folder records, whatever has changed though the settings have not."""
    try:
        then, now = read_run(name_of(policy)).provenance, evaluation.provenance
    except (RobosoccerError, OSError):  # it is no run
        return []
    other = {f"game.{key}" for key in evaluation.trained_with}
    known = {key: code for key, code in then.plugins.items() if code != UNKNOWN and key not in other}
    before: dict[str, Any] = {"plugins": {key: known.get(key, code) for key, code in now.plugins.items()}}
    if then.engine == now.engine and "game.calibration" not in other:
        before |= {"simulator": then.simulator, "scripts": then.scripts, "calibration": then.calibration}
    if "game.against" not in other and now.opponent not in then.opponent:  # a run lists all its fixed opponents
        before["opponent"] = then.opponent
    return now.differences(now.model_copy(update=before))


def batches(seeds: range, engine: str, slots: int) -> list[range]:
    # On bullet, enough batches to keep every worker busy to the end, but no more: each loads the robots anew.
    size = math.ceil(len(seeds) / (8 * slots)) if engine == "bullet" else BATCH_EPISODES
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def evaluation_of(
    policy: Policy,
    settings: GameSettings,
    engine: str,
    seeds: range,
    *,
    opponent: Policy | None = None,
    on_episode: Callable[[Episode], None] | None = None,
    on_frame: Callable[[Game], None] | None = None,
) -> Evaluation:
    """Play in this process. With `on_frame`, one episode at a time."""
    worlds = 1 if engine == "bullet" or on_frame else BATCH_WORLDS
    with closing(make_game(settings, engine, worlds, against=opponent)) as game, threadpool_limits(1):
        game.on_frame = on_frame and partial(on_frame, game)
        parts = [seeds] if worlds == 1 else batches(seeds, engine, 1)
        episodes = [episode for batch in parts for episode in play(game, policy, batch, on_episode)]
    provenance = provenance_of(game.settings, engine)
    if opponent:
        provenance = provenance.model_copy(update={"opponent": policy_hash(opponent)})
    table, changed, trained = described(policy, game.settings, opponent)
    return Evaluation(engine, name_of(policy), table, changed, trained, [], provenance, episodes, game.spec)
