"""Searching for good settings with Optuna."""

import json
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from optuna.storages import BaseStorage

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.records import write_record
from robosoccer.core.settings import checked, overridden, read_toml
from robosoccer.games.catalog import make_game
from robosoccer.games.provenance import UNKNOWN, Provenance, first_release, provenance_of
from robosoccer.games.registry import engine_for
from robosoccer.jobs.folders import adopt, claimed, command_line, table_text
from robosoccer.jobs.runner import check_count, job_runner
from robosoccer.jobs.training import deciding_settings, difference, with_shorthands
from robosoccer.jobs.worker import Failure, Job
from robosoccer.learning.config import Config, load_config
from robosoccer.tuning.rounds import FILES, Rounds, best_text
from robosoccer.tuning.space import Space, default_space, read_space
from robosoccer.tuning.storage import open_study
from robosoccer.tuning.study import BEST, RECORD, Study, StudyRecord, TuneSettings, read_study

MAX_TRIALS = 10_000
_MAY_CHANGE = {"finalists", "final_seeds"}  # they have no bearing on the trials


def tune(
    config: str | Path | Mapping[str, Any] | Config,
    out: str | Path,
    *,
    trials: int,
    steps: int | None = None,
    seeds: int | None = None,
    space: str | Path | Mapping[str, Any] | None = None,
    against: str | Path | None = None,
    overrides: Mapping[str, Any] = {},
    workers: int | None = None,
    scheduler: str | None = None,
    storage: str | Path | BaseStorage | None = None,
    progress: bool = False,
) -> Study:
    """Bring the study in `out` up to `trials` finished trials, and write the best config to `out`/best.toml.

    `config` is a preset, a TOML file or a table, which may have `[search]` and `[tune]` tables. `space` replaces the
    former with a built-in space, a file or a table. `steps` is each run's budget, and `seeds` the runs in a trial.
    `overrides` such as {"learner.batch": 64, "tune.finalists": 2} fix settings. `against` is the other side's policy.
    `storage` is an Optuna storage, its URL or a journal file.
    """
    check_count("trials", trials, 1, MAX_TRIALS)
    shorthands = {"train.steps": steps, "tune.seeds": seeds, "game.against": against and str(against)}
    entries, searched, settings = _plan(config, space, with_shorthands(overrides, shorthands))
    out, base = user_path(out), searched.base
    flags = {"out": out.name, "trials": trials, "steps": steps, "seeds": seeds, "against": against}
    flags |= {"space": "FILE.toml" if isinstance(space, Mapping) else space, **overrides}
    made_by = _provenances(searched, settings)
    with closing(make_game(base.game, base.train.engine)) as game:
        record = StudyRecord(
            name=f"{out.resolve().name}-{uuid.uuid4().hex[:6]}",
            command=command_line(["tune", config if isinstance(config, str | Path) else "FILE.toml"], flags),
            config=base.to_table(),
            search=json.loads(json.dumps(entries)),
            tune=settings,
            metric=game.spec.metric,
            provenance=made_by[0],
            others=made_by[1:],
        )
    with ExitStack() as stack:
        jobs = stack.enter_context(job_runner(workers, scheduler))
        stack.enter_context(claimed(out, "study", FILES))
        stored = read_study(out) if (out / RECORD).exists() else None
        begun = (out / "trials").exists()  # before that, other settings lose nothing
        if stored and begun:
            record = _continued(stored, record, searched)
        write_record(out / RECORD, "study", record)
        history = stack.enter_context(open_study(out, storage, record.name, begun))
        guard = partial(_if_alike, made_by, searched, settings)
        return Rounds(Study(out, record), searched, history, jobs, guard, progress).run(trials)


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


def _provenances(space: Space, tune: TuneSettings, made_by: Any = provenance_of) -> list[Provenance]:
    """Of every game, opponent, engine and plugin that a trial may meet. The first is of the config's own game."""
    played: dict[str, tuple[Any, ...]] = {}
    for config in space.each_choice():
        opponents = config.fixed_teams
        games = [config.game, *config.variants, *(config.game.model_copy(update={"against": one}) for one in opponents)]
        engines = filter(None, (config.train.engine, config.train.validation_engine, tune.engine.lower()))
        played |= {repr((*pair, config.plugins)): (*pair, config.plugins) for pair in product(games, engines)}
    return [made_by(*arguments) for arguments in played.values()]


def _unlike(then: list[Provenance], space: Space, tune: TuneSettings) -> str | None:
    """Words for what has changed since `then`, if anything has."""
    pairs = zip(then, _provenances(space, tune), strict=False)
    changes = dict.fromkeys(change for old, new in pairs for change in old.differences(new))
    unknown = any(UNKNOWN in old.plugins.values() for old in then)
    return f"{' and '.join(changes)} {'may have ' * unknown}changed since it began" if changes else None


def _if_alike(then: list[Provenance], space: Space, tune: TuneSettings, job: Job) -> Any:
    """Run `job`, unless its worker has other code or files than the study began with."""
    change = _unlike(then, space, tune)
    return Failure("system", f"the study cannot go on, as {change}") if change else job()


def _continued(study: Study, asked: StudyRecord, space: Space) -> StudyRecord:
    """The stored record under the new command. Trials with different settings or code would not be comparable."""

    def deciding(record: StudyRecord) -> dict[str, Any]:
        own = {f"tune.{key}": value for key, value in record.tune.model_dump(exclude=_MAY_CHANGE).items()}
        search = {f"search.{key}": entry for key, entry in record.search.items()}
        return deciding_settings(load_config(record.config)) | search | own

    stored = study.record
    if change := difference(deciding(stored), deciding(asked)):
        raise RobosoccerError(f"{study.folder} is a study with other settings: {change}; choose another --out")
    then = [stored.provenance, *stored.others] if stored.provenance else _provenances(space, asked.tune, first_release)
    if change := _unlike(then, space, asked.tune):
        raise RobosoccerError(f"{study.folder} cannot go on, as {change}; choose another --out")
    if not stored.provenance:
        adopt(study.folder / "trials.csv", table_text(study.rows()))
        if best := study.best:
            adopt(study.folder / BEST, best_text(stored.finalists[0], overridden(stored.config, best.params)))
    made = {"metric": asked.metric, "provenance": then[0], "others": tuple(then[1:])}
    return stored.model_copy(update={"command": asked.command, "tune": asked.tune, **made})
