"""The jobs of a study: a trial, which may prune itself, and one run of a finalist.

They never touch the study's storage. A trial is handed the curves of the complete trials, and hands back its own.
"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import optuna
from optuna.pruners import MedianPruner, PatientPruner

from robosoccer.core.errors import RobosoccerError
from robosoccer.evaluation.evaluate import evaluate
from robosoccer.jobs.training import finish_run, sole_job, with_seed
from robosoccer.learning.config import Config
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_folder import Run, is_run, read_run
from robosoccer.tuning.space import scratch_study
from robosoccer.tuning.study import TuneSettings

# The first seeds of runs and of their scoring episodes: apart from each other, and from those of reported results.
TRIAL_SEEDS, FINAL_SEEDS = 1_000_000, 2_000_000
PATIENCE = 15  # percent of its budget for which a new best validation spares a run
_SAG = 1e-9  # PatientPruner waits for a fall, and would never stop a run that stays at 0

Curve = dict[int, float]  # the best validation so far, by percent of the trial's budget


class Result(NamedTuple):
    value: float | None  # None if pruned
    capped: float | None  # the share of the scoring episodes that a time cap cut short
    curve: Curve


class _Pruned(Exception):
    pass


def _as_trial(curve: Curve, end: int) -> optuna.trial.FrozenTrial:
    """With a value at every percent, since runs validate at different ones and Optuna compares equal steps."""
    values, held = {}, 0.0
    for percent in range(min(curve, default=end), end):
        held = curve.get(percent, held)
        values[percent] = held - _SAG * percent
    return optuna.trial.create_trial(value=held, intermediate_values=values)


class Pruning:
    """Follows the validations of a trial's runs, one run after another."""

    def __init__(self, complete: Sequence[Curve], tune: TuneSettings) -> None:
        self.curve: Curve = {}
        self._tune = tune
        self._bests: dict[int, float] = {}  # of each run so far
        self._study = scratch_study([_as_trial(curve, 100) for curve in complete])
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            self._pruner = PatientPruner(MedianPruner(0, n_min_trials=tune.prune_trials), (PATIENCE - 1) // tune.seeds)

    def hopeless(self, run: int, share: float, score: float) -> bool:
        """Take the validation at `share` of run number `run`, and say whether to stop there."""
        self._bests[run] = max(self._bests.get(run, score), score)
        first, percent = (int(100 * (run + part) / self._tune.seeds) for part in (0, min(share, 1.0)))
        self.curve[percent] = fmean(self._bests.values())
        own = _as_trial({at: value for at, value in self.curve.items() if at > first}, percent + 1)
        return self._tune.prune_after <= share < 1.0 and self._pruner.prune(self._study, own)


def run_trial(config: Config, folder: Path, tune: TuneSettings, complete: Sequence[Curve]) -> Result:
    pruning = Pruning(complete, tune)
    try:
        with sole_job(folder):
            scores = [_trial_run(config, folder, index, tune, pruning) for index in range(tune.seeds)]
    except _Pruned:
        return Result(None, None, pruning.curve)
    values, capped = zip(*scores, strict=True)
    return Result(fmean(values), fmean(capped), pruning.curve)


def _trial_run(config: Config, trial: Path, index: int, tune: TuneSettings, pruning: Pruning) -> tuple[float, float]:
    folder, train = trial / f"seed-{index}", config.train

    def hopeless(row: MetricsRow) -> bool:
        share = row.steps / train.steps if train.steps else row.episodes / train.episodes
        return pruning.hopeless(index, share, row.validation_score)

    earlier = read_run(folder).rows if is_run(folder) else []
    for row in earlier:
        hopeless(row)

    def on_validation(row: MetricsRow) -> None:
        repeated = earlier and row.steps <= earlier[-1].steps  # resuming goes back to the checkpoint
        if not repeated and hopeless(row):
            raise _Pruned

    run = finish_run(with_seed(config, TRIAL_SEEDS + index), folder, on_validation)
    if run.diverged:
        raise RobosoccerError("training diverged")
    return _score(run, config, tune, TRIAL_SEEDS + index * tune.episodes)


def run_final(config: Config, folder: Path, tune: TuneSettings, index: int) -> tuple[float, float]:
    """The score of a finalist's run number `index`, and its capped share. Diverging scores 0."""
    with sole_job(folder):
        run = finish_run(with_seed(config, FINAL_SEEDS + index), folder)
        return (0.0, 0.0) if run.diverged else _score(run, config, tune, FINAL_SEEDS + index * tune.episodes)


def _score(run: Run, config: Config, tune: TuneSettings, seed: int) -> tuple[float, float]:
    """Against the opponents that validate it, or a team that meets a pool would be tuned for only one of them."""
    engine = tune.engine or config.train.validation_engine or config.train.engine
    games = [config.game.model_copy(update={"against": name}) for name in config.train.validation_against]
    found = [
        evaluate(run.policy_path, engine=engine, episodes=tune.episodes, seed=seed, game=game, workers=1)
        for game in games or [config.game]
    ]
    return fmean(one.score for one in found), fmean(one.capped for one in found)
