"""Training several variants on several seeds."""

import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.progress import progress_bar
from robosoccer.core.records import read_record, write_record
from robosoccer.experiments.design import Design, ExperimentRecord, read_design
from robosoccer.experiments.results import (
    RECORD,
    Experiment,
    read_experiment,
    run_folder,
    score_path,
    seeds_in,
)
from robosoccer.experiments.scoring import train_and_score
from robosoccer.experiments.summary import cpu_rows, run_rows, summary_rows
from robosoccer.jobs.folders import claimed, command_line, write_table
from robosoccer.jobs.runner import Jobs, job_runner
from robosoccer.jobs.training import deciding_settings, refuse_if_changed, settings_of, with_seed
from robosoccer.jobs.worker import Failure
from robosoccer.learning import run_folder as runs


def experiment(
    experiment: str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    seeds: int | None = None,
    steps: int | None = None,
    episodes: int | None = None,
    overrides: Mapping[str, Any] = {},
    reuse: Sequence[str | Path] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Experiment:
    """Train and score whatever the folder `out` still lacks of a built-in experiment, a TOML file or a table.

    `seeds`, `steps` (each run's budget) and `episodes` (of each scoring) replace the experiment's own, and `overrides`
    such as {"game.size": 25} change every variant. A finished run with the very same config that is found under a
    folder in `reuse` is copied, not trained again.
    """
    design = read_design(
        experiment, seeds, episodes, {**overrides, **({} if steps is None else {"train.steps": steps})}
    )
    out = user_path(out)
    source = "FILE.toml" if isinstance(experiment, Mapping) else experiment
    flags = {"out": out.name, "seeds": design.record.seeds, "steps": steps, "episodes": episodes, **overrides}
    record = design.record.model_copy(update={"command": command_line(["experiment", source], flags)})
    spare = _finished_runs([reuse] if isinstance(reuse, str | Path) else reuse)
    with job_runner(workers, scheduler) as jobs, claimed(out, "experiment"):
        _refuse_changes(design, out)
        write_record(out / RECORD, "experiment", record)
        _add_jobs(design, out.resolve(), spare, jobs)
        total, failures = record.seeds * len(record.variants), []
        try:
            with progress_bar("runs", total, progress, total - len(jobs)) as advance:
                for label, result in jobs.results():
                    if not isinstance(result, Failure):
                        advance(1, f"{label}: done")
                    elif result.kind == "system":
                        raise result.error()
                    else:
                        failures.append(f"{label}: {result.message}")
                        advance(1, f"{label} failed: {result.message}\n{result.trace}".strip())
        except KeyboardInterrupt:
            raise KeyboardInterrupt("interrupted; the same command continues the experiment") from None
        results = read_experiment(out)
        for name, rows in (("results", run_rows), ("summary", summary_rows), ("cpu", cpu_rows)):
            write_table(out / f"{name}.csv", [row | {"command": record.command} for row in rows(results)])
    if failures:
        raise RobosoccerError(f"{len(failures)} of {total} runs failed, and the others are kept. {failures[0]}")
    return results


def _refuse_changes(design: Design, out: Path) -> None:
    """Variants, seeds and scorings may be added, but runs that share a name must share their settings."""
    if (out / RECORD).exists():
        stored = read_record(out / RECORD, "experiment", ExperimentRecord)
        old, new = ({(one.game.get("name"), one.name) for one in record.variants} for record in (stored, design.record))
        if not old & new and any(seeds_in(out, variant) for variant in stored.variants):
            raise RobosoccerError(f"{out} holds another experiment, {stored.title!r}; choose another --out")
    for variant in design.record.variants:
        for seed in seeds_in(out, variant):
            folder, config = run_folder(out, variant, seed), design.configs.get(variant.name)
            if config and runs.is_run(folder):
                refuse_if_changed(runs.read_run(folder), with_seed(config, seed))
            elif runs.is_run(folder) or (config and any(folder.glob("score-*.json"))):
                raise RobosoccerError(f"{folder} holds another kind of variant; rename {variant.name!r}")


def _add_jobs(design: Design, out: Path, spare: Sequence[runs.Run], jobs: Jobs) -> None:
    record = design.record
    for index in range(record.seeds):  # seed by seed, so that an unfinished experiment is still a fair comparison
        for variant in record.variants:
            seed = variant.first_seed + index
            folder = run_folder(out, variant, seed)
            if all(score_path(folder, variant, scoring).exists() for scoring in record.scorings):
                continue
            config = None if variant.policy else with_seed(design.configs[variant.name], seed)
            if config and not folder.exists():
                wanted = deciding_settings(config)
                if twin := next((run for run in spare if settings_of(run) == wanted), None):
                    _copy_run(twin.folder, folder)
            job = partial(train_and_score, variant, config, seed, folder, record.scorings)
            jobs.add(f"{variant.name}, seed {seed}", job)


def _finished_runs(folders: Sequence[str | Path]) -> list[runs.Run]:
    found = []
    for folder in (user_path(folder) for folder in folders):
        if not folder.is_dir():
            raise RobosoccerError(f"cannot reuse {folder}: there is no such folder")
        found += [runs.read_run(path.parent) for path in sorted(folder.rglob(runs.RECORD)) if runs.is_run(path.parent)]
    # A run that began from a policy is more than its config.
    return [run for run in found if run.finished and not (run.folder / runs.INIT).exists()]


def _copy_run(source: Path, folder: Path) -> None:
    scratch = folder.with_name(f".{folder.name}.copying")
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(source, scratch, ignore=shutil.ignore_patterns(runs.CHECKPOINT, ".*"))
    scratch.rename(folder)
