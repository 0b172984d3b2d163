"""A study's trials in Optuna's storage.

The command that holds the study's folder is the only writer. So SQLite is safe, workers need no database, and a trial
found RUNNING at the start can only have been left by a command that was killed.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.exceptions import OptunaError
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from robosoccer.core.errors import RobosoccerError
from robosoccer.tuning.space import Params, Space
from robosoccer.tuning.study import Trial, TuneSettings
from robosoccer.tuning.trial import Verdict

DATABASE = "study.db"

_TPE_DRAWS = 5  # that may repeat a trial before a random point is taken instead
_MOST_UNUSABLE = 10_000


class Ledger:
    def __init__(self, study: optuna.Study, storage: optuna.storages.RDBStorage, space: Space, tune: TuneSettings):
        self._study = study
        self._storage = storage
        self._space = space
        self._tune = tune
        self._running: dict[int, optuna.Trial] = {}
        self._unusable: set[tuple[Any, ...]] = set()  # points whose values do not go together

    def trials(self) -> list[Trial]:
        return [
            Trial(
                number=trial.number,
                state=trial.state.name.lower(),
                value=trial.value,
                params=self._space.overrides(trial.params),
                curve=trial.intermediate_values,
                note=trial.user_attrs.get("failure", ""),
            )
            for trial in self._study.get_trials(deepcopy=False)
        ]

    def start(self) -> tuple[int, Params] | None:
        """The number and values of an interrupted trial or else a new one; None if the space is used up."""
        if not self._study.get_trials(deepcopy=False, states=[TrialState.WAITING]):
            if (params := self._propose()) is None:
                return None
            # Stored whole in one transaction, where asking would store one value at a time.
            waiting = optuna.trial.create_trial(
                state=TrialState.WAITING, params=params, distributions=self._space.distributions
            )
            self._study.add_trial(waiting)
        trial = self._study.ask(self._space.distributions)
        self._running[trial.number] = trial
        return trial.number, trial.params

    def _propose(self) -> Params | None:
        """A point that no trial has had. TPE draws in a copy of the study, so that its repeats leave no trace."""
        space, trials = self._space, self._study.get_trials(deepcopy=False)
        if not trials and (own := space.own_point()):  # so that a short study has the config to beat
            return own
        taken = {space.identity(trial.params) for trial in trials} | self._unusable
        rng = np.random.default_rng([self._tune.seed, len(trials)])  # a sampler's state is not stored with its study
        sampler = optuna.samplers.TPESampler(n_startup_trials=self._tune.random_trials, seed=int(rng.integers(2**32)))
        copy = optuna.create_study(sampler=sampler, direction="maximize")
        copy.add_trials(trials)
        draws = refused = 0
        while len(taken) < space.size:
            params = copy.ask(space.distributions).params if (draws := draws + 1) <= _TPE_DRAWS else space.draw(rng)
            if (point := space.identity(params)) in taken:
                continue
            if not (problem := space.problem(params)):
                return params
            if (refused := refused + 1) == _MOST_UNUSABLE:
                raise RobosoccerError(f"hardly any values of the search space go together; for example, {problem}")
            taken.add(point)
            self._unusable.add(point)
        return None

    def finish(self, number: int, verdict: Verdict) -> None:
        trial = self._running.pop(number)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about steps that a command reported just before it was killed
            for percent, value in verdict.curve.items():
                trial.report(value, percent)
        self._study.tell(trial, verdict.value, TrialState.PRUNED if verdict.value is None else TrialState.COMPLETE)

    def fail(self, number: int, cause: str) -> None:
        trial = self._running.pop(number)
        trial.set_user_attr("failure", cause)
        self._study.tell(trial, state=TrialState.FAIL)

    def shelve_running(self) -> None:
        """Put trials that nobody runs back in the queue. They go on from their checkpoints."""
        study_id = self._storage.get_study_id_from_name(self._study.study_name)
        running: list[FrozenTrial] = self._study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
        for trial in running:
            trial_id = self._storage.get_trial_id_from_study_id_trial_number(study_id, trial.number)
            self._storage.set_trial_state_values(trial_id, TrialState.WAITING)

    def importances(self) -> dict[str, float]:
        """PED-ANOVA's, which sum to 1; none until complete trials differ in value."""
        complete = self._study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        if len({trial.value for trial in complete}) < 2:
            return {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return {key: float(share) for key, share in optuna.importance.get_param_importances(self._study).items()}


@contextmanager
def open_storage(folder: Path, url: str | None) -> Iterator[optuna.storages.RDBStorage]:
    """The storage at `url`, or in `folder`. Inside the block Optuna is quiet, and its errors are one line."""
    where = "the study's storage" if url else str(folder / DATABASE)  # a URL may hold a password
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        try:
            local = URL.create("sqlite", database=str(folder.resolve() / DATABASE)).render_as_string()
            storage = optuna.storages.RDBStorage(url or local)
        except (ImportError, RuntimeError, ValueError) as error:
            raise RobosoccerError(f"cannot open {where}: {error.__cause__ or error}") from None
        try:
            yield storage
        finally:
            storage.remove_session()
            storage.engine.dispose()
    except (SQLAlchemyError, OptunaError) as error:
        cause = error.__cause__ or error
        raise RobosoccerError(f"cannot use {where}: {getattr(cause, 'orig', cause)}") from None
    finally:
        optuna.logging.set_verbosity(verbosity)


@contextmanager
def open_ledger(
    storage: optuna.storages.RDBStorage, name: str, space: Space, tune: TuneSettings, *, begun: bool
) -> Iterator[Ledger]:
    """The study `name`, which must be there if it has `begun`. No trial is RUNNING after the block, however it ends."""
    if begun and name not in optuna.get_all_study_names(storage):
        raise RobosoccerError(f"study {name!r} is not in this storage; give the --storage that it began with")
    sampler = optuna.samplers.RandomSampler()  # only fills in trials that a user has enqueued in part
    study = optuna.create_study(
        storage=storage, sampler=sampler, study_name=name, direction="maximize", load_if_exists=True
    )
    ledger = Ledger(study, storage, space, tune)
    ledger.shelve_running()
    try:
        yield ledger
    finally:
        with suppress(SQLAlchemyError, OptunaError):  # a full disk is reported once, and the next start mends this
            ledger.shelve_running()
