"""Searching for good settings with Optuna."""

import json
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path, write_atomically
from robosoccer.core.progress import progress_bar
from robosoccer.core.records import write_record
from robosoccer.core.settings import checked, overridden, read_toml
from robosoccer.games.registry import engine_for
from robosoccer.jobs.folders import claimed, command_line, write_table
from robosoccer.jobs.runner import Jobs, check_count, job_runner
from robosoccer.jobs.training import deciding_settings, difference
from robosoccer.jobs.worker import Failure
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.run_folder import CHECKPOINT
from robosoccer.reports import plots
from robosoccer.tuning.space import Space, default_space, read_space
from robosoccer.tuning.storage import Ledger, open_ledger, open_storage
from robosoccer.tuning.study import RECORD, Finalist, Study, StudyRecord, TuneSettings, read_study
from robosoccer.tuning.trial import pruning_bar, run_final, run_trial

MAX_TRIALS = 10_000
MOST_FAILURES = 10  # in a row; by then the fault is hardly in the trials' values

_MAY_CHANGE = {"finalists", "final_seeds"}  # they have no bearing on the trials


def tune(
    config: str | Path | Mapping[str, Any] | Config,
    out: str | Path,
    *,
    trials: int,
    steps: int | None = None,
    seeds: int | None = None,
    space: str | Path | Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] = {},
    workers: int | None = None,
    scheduler: str | None = None,
    storage: str | None = None,
    progress: bool = False,
) -> Study:
    """Bring the study in `out` up to `trials` finished trials, and write the best config to `out`/best.toml.

    `config` is a preset, a TOML file or a table, which may have `[search]` and `[tune]` tables. `space` replaces the
    former with a built-in space, a file or a table. `steps` is each run's budget, and `seeds` the runs in a trial.
    `overrides` such as {"learner.batch": 64, "tune.finalists": 2} fix settings. `storage` is an Optuna storage URL.
    """
    check_count("trials", trials, 1, MAX_TRIALS)
    short = {key: value for key, value in (("train.steps", steps), ("tune.seeds", seeds)) if value is not None}
    entries, searched, settings = _plan(config, space, overridden(overridden({}, overrides), short))
    out = user_path(out)
    source = config if isinstance(config, str | Path) else "FILE.toml"
    flags = {"out": out.name, "trials": trials, "steps": steps, "seeds": seeds}
    flags |= {"space": "FILE.toml" if isinstance(space, Mapping) else space, **overrides}
    record = StudyRecord(
        name=f"{out.resolve().name}-{uuid.uuid4().hex[:6]}",
        command=command_line(["tune", source], flags),
        config=searched.base.to_table(),
        search=json.loads(json.dumps(entries)),
        tune=settings,
    )
    with ExitStack() as stack:
        jobs = stack.enter_context(job_runner(workers, scheduler))
        stack.enter_context(claimed(out, "study"))
        if (out / RECORD).exists():
            record = _continued(read_study(out), record)
        write_record(out / RECORD, "study", record)
        database = stack.enter_context(open_storage(out, storage))
        begun = (out / "trials").exists()
        ledger = stack.enter_context(open_ledger(database, record.name, searched, settings, begun=begun))
        search = _Search(Study(out, record), searched, ledger, jobs, progress)
        try:
            search.run_trials(trials)
            search.run_finals()
        except KeyboardInterrupt:
            with suppress(RobosoccerError):
                ledger.shelve_running()
                search.save()
            raise KeyboardInterrupt("interrupted; the same command continues the study") from None
        return search.study


def _plan(source: Any, space: Any, overrides: dict[str, Any]) -> tuple[dict[str, Any], Space, TuneSettings]:
    """Everything that can be refused before training."""
    own: dict[str, Any] = {}
    if isinstance(source, str | Path) and user_path(source).is_file():
        source = read_toml(user_path(source))
    if isinstance(source, Mapping):
        source = overridden({}, source)
        own = {name: source.pop(name) for name in ("search", "tune") if name in source}
    own = overridden(own, {"tune": overrides.pop("tune", {})} if "tune" in overrides else {})
    settings = checked(TuneSettings, own.get("tune", {}), "tune")
    base = load_config(source, overrides)
    engine_for(base.game, settings.engine or None)
    chosen = own.get("search") if space is None else space
    entries = default_space(base) if chosen is None else read_space(chosen)
    fixed = {f"{section}.{key}" for section, table in overrides.items() for key in table}
    entries = {key: entry for key, entry in entries.items() if key not in fixed}
    return entries, Space(entries, base), settings


def _continued(study: Study, asked: StudyRecord) -> StudyRecord:
    """The stored record under the new command. Trials with different settings would not be comparable."""

    def deciding(record: StudyRecord) -> dict[str, Any]:
        own = {f"tune.{key}": value for key, value in record.tune.model_dump(exclude=_MAY_CHANGE).items()}
        search = {f"search.{key}": entry for key, entry in record.search.items()}
        return deciding_settings(load_config(record.config)) | search | own

    if not (study.folder / "trials").exists():  # nothing was trained, so nothing is lost
        return asked
    if change := difference(deciding(study.record), deciding(asked)):
        raise RobosoccerError(f"{study.folder} is a study with other settings: {change}; choose another --out")
    return study.record.model_copy(update={"command": asked.command, "tune": asked.tune})


class _Search:
    def __init__(self, study: Study, space: Space, ledger: Ledger, jobs: Jobs, progress: bool) -> None:
        self.study = study
        self._folder = study.folder.resolve()
        self._tune = study.record.tune
        self._space = space
        self._ledger = ledger
        self._jobs = jobs
        self._progress = progress

    def save(self, **changes: Any) -> None:
        changes |= {"trials": tuple(self._ledger.trials()), "importances": self._ledger.importances()}
        self.study = self.study._replace(record=self.study.record.model_copy(update=changes))
        write_record(self._folder / RECORD, "study", self.study.record)
        write_table(self._folder / "trials.csv", self.study.rows())

    def run_trials(self, budget: int) -> None:
        (self._folder / "trials").mkdir(exist_ok=True)
        self.save()
        failures = 0
        with progress_bar("trials", budget, self._progress, len(self.study.finished)) as advance:
            self._start_trials(budget)
            for number, result in self._jobs.results():
                if not isinstance(result, Failure):
                    self._ledger.finish(number, result)
                    failures = 0
                    advance(1, f"trial {number}: " + ("pruned" if result.value is None else f"{result.value:.3f}"))
                elif result.kind == "system":
                    raise result.error()
                else:
                    self._ledger.fail(number, result.message)
                    failures += 1
                    advance(0, f"trial {number} failed: {result.message}\n{result.trace}".strip())
                _drop_checkpoints(self._folder / "trials" / str(number))
                self.save()
                if failures == MOST_FAILURES:
                    raise RobosoccerError(f"{failures} trials in a row failed, the last with: {result.message}")
                self._start_trials(budget)

    def _start_trials(self, budget: int) -> None:
        """Only as many as can run now, so that each is chosen with all that is known by then."""
        finished, used_up = self.study.finished, False
        bar = pruning_bar([trial.curve for trial in finished if trial.state == "complete"], self._tune)
        while len(self._jobs) < min(self._jobs.slots(), budget - len(finished)):
            if (started := self._ledger.start()) is None:
                used_up = True
                break
            number, params = started
            if problem := self._space.problem(params):  # a trial that the user enqueued
                self._ledger.fail(number, problem)
                continue
            folder = self._folder / "trials" / str(number)
            self._jobs.add(number, partial(run_trial, self._space.config(params), folder, self._tune, bar))
        self.save(used_up=used_up)

    def run_finals(self) -> None:
        """The best of many noisy scores flatters itself, so the leaders are trained and scored again."""
        complete = [trial for trial in self.study.finished if trial.state == "complete"]
        if not complete:
            raise RobosoccerError(f"no trial completed; the last failed with: {self.study.record.trials[-1].note}")
        leaders = sorted(complete, key=lambda trial: -(trial.value or 0.0))[: self._tune.finalists]
        configs = {trial.number: load_config(self._space.base, trial.params) for trial in leaders}
        indices = range(self._tune.final_seeds)
        known = {finalist.number: finalist.scores for finalist in self.study.record.finalists}
        scores = {(number, index): score for number in known for index, score in enumerate(known[number])}
        for number, config in configs.items():
            for index in (index for index in indices if (number, index) not in scores):
                folder = self._folder / "finalists" / str(number) / f"seed-{index}"
                self._jobs.add((number, index), partial(run_final, config, folder, self._tune, index))
        with progress_bar("finalists", len(self._jobs), self._progress) as advance:
            for (number, index), result in self._jobs.results():
                if isinstance(result, Failure):
                    raise result.error()
                scores[number, index] = result
                advance(1, f"trial {number} on fresh seed {index}: {result:.3f}")
        _drop_checkpoints(self._folder / "finalists")
        finalists = [Finalist(number=number, scores=[scores[number, index] for index in indices]) for number in configs]
        finalists.sort(key=lambda finalist: -finalist.score)
        best = finalists[0]
        heading = f"# Trial {best.number} of its study: {best.score:.3f} on fresh seeds.\n\n"
        write_atomically(self.study.best_path, heading + configs[best.number].to_toml())
        self.save(finalists=tuple(finalists))
        write_atomically(self._folder / "history.png", plots.history(self.study))
        write_atomically(self._folder / "importance.png", plots.importance(self.study))


def _drop_checkpoints(folder: Path) -> None:
    """They hold the replay memory, and runs that are over have no use for them."""
    for checkpoint in list(folder.rglob(CHECKPOINT)):
        checkpoint.unlink()
