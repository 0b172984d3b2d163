"""The jobs of a study: a trial, which may prune itself, and one run of a finalist.

They never touch Optuna's storage. A trial is handed the bar that complete trials have set, and hands back its curve.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from robosoccer.core.errors import RobosoccerError
from robosoccer.evaluation.evaluate import evaluate
from robosoccer.jobs.training import finish_run, sole_job, with_seed
from robosoccer.learning.config import Config
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_folder import Run, is_run, read_run
from robosoccer.tuning.study import TuneSettings

# The first seeds of runs and of their scoring episodes: apart from each other, and from those of reported results.
TRIAL_SEEDS, FINAL_SEEDS = 1_000_000, 2_000_000
# A run is still rising, and is spared, if the last PATIENCE of its budget gained it RISE of what it lacks.
PATIENCE, RISE = 0.15, 0.05

Curve = dict[int, float]  # the best validation so far, by percent of the trial's budget


class Verdict(NamedTuple):
    value: float | None  # None if pruned
    curve: Curve


class _Pruned(Exception):
    pass


def pruning_bar(curves: Sequence[Mapping[int, float]], tune: TuneSettings) -> Curve:
    """The median of the complete trials' `curves` at each percent that enough of them have a value for."""
    bar: Curve = {}
    latest: dict[int, float] = {}
    for percent in range(100):
        latest |= {trial: curve[percent] for trial, curve in enumerate(curves) if percent in curve}
        if len(latest) >= tune.prune_trials:
            bar[percent] = median(latest.values())
    return bar


class Pruner:
    """Follows the validations of a trial's runs, one run after another."""

    def __init__(self, bar: Curve, tune: TuneSettings) -> None:
        self.curve: Curve = {}
        self._bar = bar
        self._tune = tune
        self._bests: list[float] = []  # of each run so far
        self._history: list[tuple[float, float]] = []  # the present run's shares, and its best at each

    def hopeless(self, run: int, share: float, score: float) -> bool:
        """Take the validation at `share` of run number `run`, and say whether to stop there."""
        if run == len(self._bests):
            self._bests.append(score)
            self._history = []
        best = self._bests[run] = max(self._bests[run], score)
        self._history.append((share, best))
        percent = int(100 * (run + min(share, 1.0)) / self._tune.seeds)
        value = self.curve[percent] = fmean(self._bests)
        before = next((then for at, then in reversed(self._history) if at <= share - PATIENCE), None)
        if before is None or not self._tune.prune_after <= share < 1.0:
            return False
        return best - before < RISE * (self._bar.get(percent, value) - value)


def run_trial(config: Config, folder: Path, tune: TuneSettings, bar: Curve) -> Verdict:
    pruner = Pruner(bar, tune)
    try:
        with sole_job(folder):
            scores = [_trial_run(config, folder, index, tune, pruner) for index in range(tune.seeds)]
    except _Pruned:
        return Verdict(None, pruner.curve)
    return Verdict(fmean(scores), pruner.curve)


def _trial_run(config: Config, trial_folder: Path, index: int, tune: TuneSettings, pruner: Pruner) -> float:
    folder, train = trial_folder / f"seed-{index}", config.train

    def hopeless(row: MetricsRow) -> bool:
        share = row.steps / train.steps if train.steps else row.episodes / train.episodes
        return pruner.hopeless(index, share, row.validation_score)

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


def run_final(config: Config, folder: Path, tune: TuneSettings, index: int) -> float:
    """The score of a finalist's run number `index`. Diverging scores 0."""
    with sole_job(folder):
        run = finish_run(with_seed(config, FINAL_SEEDS + index), folder)
        return 0.0 if run.diverged else _score(run, config, tune, FINAL_SEEDS + index * tune.episodes)


def _score(run: Run, config: Config, tune: TuneSettings, seed: int) -> float:
    engine = tune.engine or config.train.validation_engine or config.train.engine
    return evaluate(run.policy_path, engine=engine, episodes=tune.episodes, seed=seed, game=config.game).score
