"""The two rounds of a study: trials that Optuna is asked for and told of, and then the leaders on fresh seeds."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import optuna
import tomli_w
from optuna.trial import TrialState

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.progress import progress_bar
from robosoccer.core.records import write_record
from robosoccer.jobs.folders import write_output, write_table
from robosoccer.jobs.runner import Jobs
from robosoccer.jobs.worker import Failure, Job
from robosoccer.learning.config import load_config
from robosoccer.learning.run_folder import CHECKPOINT
from robosoccer.reports import plots
from robosoccer.tuning.space import Space
from robosoccer.tuning.storage import importances, shelve_running
from robosoccer.tuning.study import BEST, RECORD, Finalist, Study, Trial
from robosoccer.tuning.trial import run_final, run_trial

FILES = (BEST, "trials.csv", "history.png", "importance.png")
MOST_FAILURES = 10  # in a row; by then the fault is hardly in the trials' values


@dataclass
class Rounds:
    study: Study
    space: Space
    stored: optuna.Study
    jobs: Jobs
    guard: Callable[[Job], Any]  # runs each job in its worker
    progress: bool

    def run(self, budget: int) -> Study:
        try:
            self._run_trials(budget)
            self._run_finals()
        except (KeyboardInterrupt, RobosoccerError) as error:
            with suppress(RobosoccerError):
                shelve_running(self.stored)
                self._save()
            if isinstance(error, KeyboardInterrupt):
                error.args = ("interrupted; the same command continues the study",)
            raise
        return self.study

    def _folder(self, *parts: object) -> Path:
        return self.study.folder.resolve().joinpath(*map(str, parts))

    def _save(self, **changes: Any) -> None:
        trials = tuple(
            Trial(
                number=trial.number,
                state=trial.state.name.lower(),
                value=trial.value,
                params=self.space.overrides(trial.params),
                curve=trial.intermediate_values,
                note=trial.user_attrs.get("failure", ""),
                capped=trial.user_attrs.get("capped"),
            )
            for trial in self.stored.get_trials(deepcopy=False)
        )
        changes |= {"trials": trials, "importances": importances(self.stored)}
        self.study = self.study._replace(record=self.study.record.model_copy(update=changes))
        write_record(self._folder(RECORD), "study", self.study.record)
        write_table(self._folder("trials.csv"), self.study.rows())

    def _run_trials(self, budget: int) -> None:
        self._folder("trials").mkdir(exist_ok=True)
        self._save()
        failures = 0
        with progress_bar("trials", budget, self.progress, len(self.study.finished)) as advance:
            self._ask(budget)
            for trial, result in self.jobs.results():
                failed = isinstance(result, Failure)
                if failed and result.kind == "system":
                    raise result.error()
                advance(0 if failed else 1, f"trial {trial.number}{self._tell(trial, result)}")
                _drop_checkpoints(self._folder("trials", trial.number))
                self._save()
                if (failures := failures + 1 if failed else 0) == MOST_FAILURES:
                    raise RobosoccerError(f"{failures} trials in a row failed, the last with: {result.message}")
                self._ask(budget)

    def _ask(self, budget: int) -> None:
        """Start only as many trials as can run now, so that each is chosen with all that is known by then."""
        finished, tune, distributions = self.study.finished, self.study.record.tune, self.space.distributions
        curves = [trial.curve for trial in finished if trial.state == "complete"]
        while len(self.jobs) < min(self.jobs.slots(), budget - len(finished)):
            if not self.stored.get_trials(deepcopy=False, states=[TrialState.WAITING]):
                params = self.space.propose(self.stored.get_trials(deepcopy=False), tune.seed, tune.random_trials)
                if params is None:
                    return self._save(used_up=True)
                # Stored whole in one transaction, where asking would store one value at a time.
                waiting = optuna.create_trial(state=TrialState.WAITING, params=params, distributions=distributions)
                self.stored.add_trial(waiting)
            trial = self.stored.ask(distributions)
            if problem := self.space.problem(trial.params):  # a trial that the user enqueued
                self._tell(trial, Failure("refused", problem))
                continue
            job = partial(
                run_trial, self.space.config(trial.params), self._folder("trials", trial.number), tune, curves
            )
            self.jobs.add(trial, partial(self.guard, job))
        return self._save()

    def _tell(self, trial: optuna.Trial, result: Any) -> str:
        """Store a trial's result or Failure, and give words for it."""
        if isinstance(result, Failure):
            trial.set_user_attr("failure", result.message)
            self.stored.tell(trial, state=TrialState.FAIL)
            return f" failed: {result.message}\n{result.trace}".rstrip()
        with warnings.catch_warnings(action="ignore"):  # of steps that a command reported just before it was killed
            for percent, value in result.curve.items():
                trial.report(value, percent)
        trial.set_user_attr("capped", result.capped)
        self.stored.tell(trial, result.value, TrialState.PRUNED if result.value is None else TrialState.COMPLETE)
        return ": pruned" if result.value is None else f": {result.value:.3f}"

    def _run_finals(self) -> None:
        """The best of many noisy scores flatters itself, so the leaders are trained and scored again."""
        record, tune = self.study.record, self.study.record.tune
        if not (complete := [trial for trial in record.trials if trial.state == "complete"]):
            raise RobosoccerError(f"no trial completed; the last failed with: {record.trials[-1].note}")
        leaders = sorted(complete, key=lambda trial: -(trial.value or 0.0))[: tune.finalists]
        configs = {trial.number: load_config(self.space.base, trial.params) for trial in leaders}
        finalists = [one for one in record.finalists if one.number in configs and len(one.scores) == tune.final_seeds]
        known = {one.number for one in finalists}
        fresh: dict[int, list[Any]] = {number: [None] * tune.final_seeds for number in configs if number not in known}
        for number in fresh:
            for index in range(tune.final_seeds):
                job = partial(
                    run_final, configs[number], self._folder("finalists", number, f"seed-{index}"), tune, index
                )
                self.jobs.add((number, index), partial(self.guard, job))
        with progress_bar("finalists", len(self.jobs), self.progress) as advance:
            for (number, index), result in self.jobs.results():
                if isinstance(result, Failure):
                    raise result.error()
                fresh[number][index] = result
                advance(1, f"trial {number} on fresh seed {index}: {result[0]:.3f}")
        for number, results in fresh.items():
            _drop_checkpoints(self._folder("finalists", number))
            scores, capped = zip(*results, strict=True)
            finalists.append(Finalist(number=number, scores=scores, capped=fmean(capped)))
        finalists.sort(key=lambda one: (-one.score, list(configs).index(one.number)))
        best = write_output(self._folder(BEST), best_text(finalists[0], configs[finalists[0].number].to_table()))
        self._save(finalists=tuple(finalists), best_file=best.name)
        write_output(self._folder("history.png"), plots.history(self.study))
        write_output(self._folder("importance.png"), plots.importance(self.study))


def best_text(best: Finalist, config: dict[str, Any]) -> str:
    return f"# Trial {best.number} of its study: {best.score:.3f} on fresh seeds.\n\n{tomli_w.dumps(config)}"


def _drop_checkpoints(trial: Path) -> None:
    """They hold the replay memory, and runs that are over have no use for them."""
    for checkpoint in list(trial.glob(f"seed-*/{CHECKPOINT}")):
        checkpoint.unlink()
