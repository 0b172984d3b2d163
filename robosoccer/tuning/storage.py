"""A study's trials in Optuna's storage.

The command that holds the study's folder is the only writer. So SQLite is safe, workers need no database, and a trial
found RUNNING at the start can only have been left by a command that was killed.
"""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path

import optuna
from optuna.exceptions import OptunaError
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.tuning.space import quiet_optuna

DATABASE = "study.db"
_JOURNAL_START = b'{"op_code"'


@contextmanager
def open_study(folder: Path, given: str | Path | BaseStorage | None, name: str, begun: bool) -> Iterator[optuna.Study]:
    """The study `name`, in the `given` storage or else in `folder`. It must be there if it has `begun`.

    Inside the block the storage's errors are one line. No trial is RUNNING after it, however it ends.
    """
    where = "the study's storage" if given else str(folder / DATABASE)  # a URL may hold a password
    if begun and not given and not (folder / DATABASE).exists():
        raise RobosoccerError(f"{where} is missing; put it back, or give the --storage that the study began with")
    try:
        with quiet_optuna(), ExitStack() as stack:
            local = URL.create("sqlite", database=str(folder.resolve() / DATABASE)).render_as_string()
            storage = given if isinstance(given, BaseStorage) else _storage(str(given or local), where, stack)
            if begun and name not in optuna.get_all_study_names(storage):
                raise RobosoccerError(f"study {name!r} is not in this storage; give the --storage that it began with")
            sampler = optuna.samplers.RandomSampler()  # only fills in trials that a user has enqueued in part
            study = optuna.create_study(
                storage=storage, sampler=sampler, study_name=name, direction="maximize", load_if_exists=True
            )
            shelve_running(study)
            try:
                yield study
            finally:
                with suppress(SQLAlchemyError, OptunaError, OSError):  # reported once; the next start mends this
                    shelve_running(study)
    except (SQLAlchemyError, OptunaError, JSONDecodeError) as error:
        cause = error.__cause__ or error
        raise RobosoccerError(f"cannot use {where}: {getattr(cause, 'orig', cause)}") from None


def _storage(place: str, where: str, stack: ExitStack) -> BaseStorage:
    if "://" not in place:
        path = user_path(place)
        start = path.read_bytes()[: len(_JOURNAL_START)] if path.is_file() else b""
        if start != _JOURNAL_START and (start or path.suffix.lower() not in (".log", ".journal", ".jsonl")):
            raise RobosoccerError(f"cannot use {where}: give a database URL, an Optuna journal or a new FILE.log")
        return JournalStorage(JournalFileBackend(str(path.resolve())))
    try:
        # A server may drop the connection, which is idle while a trial trains.
        storage = RDBStorage(place, engine_kwargs={"pool_pre_ping": True})
    except (ImportError, RuntimeError, ValueError) as error:
        raise RobosoccerError(f"cannot open {where}: {error.__cause__ or error}") from None
    stack.callback(storage.engine.dispose)
    stack.callback(storage.remove_session)
    return storage


def shelve_running(study: optuna.Study) -> None:
    """Put trials that nobody runs back in the queue. They go on from their checkpoints."""
    for trial in study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
        study._storage.set_trial_state_values(trial._trial_id, TrialState.WAITING)


def importances(study: optuna.Study) -> dict[str, float]:
    """PED-ANOVA's, which sum to 1; none until complete trials differ in value."""
    if len({trial.value for trial in study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])}) < 2:
        return {}
    with warnings.catch_warnings(action="ignore"):
        return {key: float(share) for key, share in optuna.importance.get_param_importances(study).items()}
