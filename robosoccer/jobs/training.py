"""Training as a job: it can be called again after any interruption, and goes on from its checkpoint."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.locks import locked
from robosoccer.core.settings import overridden
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_folder import Run, is_run, read_run

HANDOVER = 60.0  # s that a job waits for its own earlier attempt to end


def sole_job(folder: Path) -> AbstractContextManager[None]:
    """Wait until no other job works on `folder`: the worker of a killed command takes a moment to save."""
    return locked(folder, file=folder.with_name(f".{folder.name}.lock"), wait=HANDOVER)


def finish_run(config: Config, folder: Path, on_validation: Callable[[MetricsRow], None] | None = None) -> Run:
    """The run of `config` in `folder`, once it has finished or diverged.

    It may have been made under another simulator, so compare `Run.provenance` and `record.earlier` before pooling it.
    """
    if is_run(folder):
        run = read_run(folder)
        refuse_if_changed(run, config)
        if run.finished or run.diverged:
            return run

    from robosoccer.learning.divergence import Diverged
    from robosoccer.learning.trainer import resume, train

    with suppress(Diverged):
        if is_run(folder):
            resume(folder, plugins=config.plugins, on_validation=on_validation)
        else:
            train(config, folder, on_validation=on_validation)
    return read_run(folder)


def with_shorthands(overrides: Mapping[str, Any], shorthands: Mapping[str, Any]) -> dict[str, Any]:
    """`overrides` as nested tables, with what arguments such as `steps` stand for, by dotted key. None is not given."""
    changes = overridden({}, overrides)
    for key, value in shorthands.items():
        section, _, name = key.partition(".")
        if value is not None:
            if isinstance(given := changes.get(section), Mapping) and given.get(name, value) != value:
                raise RobosoccerError(f"{name} and {key} disagree")
            changes = overridden(changes, {key: value})
    return changes


def with_seed(config: Config, seed: int) -> Config:
    return load_config(config, {"train.seed": seed})


def settings_of(run: Run) -> dict[str, Any]:
    """The settings that decided a run, by dotted key."""
    return deciding_settings(run.config) | run.plugins


def deciding_settings(config: Config) -> dict[str, Any]:
    flat = {f"{section}.{key}": value for section, table in config.to_table().items() for key, value in table.items()}
    del flat["train.checkpoint_seconds"], flat["train.threads"]
    return flat


def difference(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> str | None:
    """Words for the first setting that differs, if any does."""
    for key in {**stored, **asked}:
        if stored.get(key) != asked.get(key):
            return f"{key} was {stored.get(key, 'not set')} and is now {asked.get(key, 'not set')}"
    return None


def refuse_if_changed(run: Run, config: Config) -> None:
    if change := difference(settings_of(run), deciding_settings(config)):
        raise RobosoccerError(f"{run.folder} was made with other settings: {change}; choose another --out")
