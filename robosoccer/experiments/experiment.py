"""Training several variants on several seeds."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.progress import progress_bar
from robosoccer.core.records import read_record, write_record
from robosoccer.core.text import notice
from robosoccer.experiments.design import Design, read_design
from robosoccer.experiments.record import UNNAMED, ExperimentRecord, Variant
from robosoccer.experiments.results import (
    RECORD,
    Experiment,
    Score,
    changes,
    history,
    latest_score,
    read_experiment,
    run_folder,
    seeds_in,
)
from robosoccer.experiments.scoring import score_provenance, train_and_score
from robosoccer.experiments.summary import cpu_rows, run_rows, summary_rows
from robosoccer.games.provenance import Provenance, policy_hash
from robosoccer.games.registry import game_settings
from robosoccer.jobs.folders import claimed, command_line, set_aside, write_table
from robosoccer.jobs.runner import Jobs, job_runner
from robosoccer.jobs.training import deciding_settings, refuse_if_changed, settings_of, with_seed, with_shorthands
from robosoccer.jobs.worker import Failure
from robosoccer.learning import run_folder as runs
from robosoccer.learning.config import Config
from robosoccer.policies.catalog import load_policy

TABLES = ("results.csv", "summary.csv", "cpu.csv")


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
    such as {"game.size": 25} change every variant. A finished run with the very same config and provenance that
    is found under a folder in `reuse` is copied, not trained again.
    """
    design = read_design(experiment, seeds, episodes, with_shorthands(overrides, {"train.steps": steps}))
    out = user_path(out)
    source = "FILE.toml" if isinstance(experiment, Mapping) else experiment
    flags = {"out": out.name, "seeds": design.record.seeds, "steps": steps, "episodes": episodes, **overrides}
    command = command_line(["experiment", source], flags)
    spare = _finished_runs([reuse] if isinstance(reuse, str | Path) else reuse)
    scored_by = {
        (variant.name, scoring.name): score_provenance(variant, scoring)
        for variant in design.record.variants
        for scoring in design.record.scorings
    }
    with job_runner(workers, scheduler) as jobs, claimed(out, "experiment", TABLES):
        stored = read_record(out / RECORD, "experiment", ExperimentRecord) if (out / RECORD).exists() else None
        variants = tuple(_continued(variant, stored) for variant in design.record.variants)
        record = design.record.model_copy(update={"command": command, "variants": variants})
        _refuse_changes(design := design._replace(record=record), stored, out)
        if stored and stored.metric == UNNAMED:
            set_aside(out, TABLES)
        write_record(out / RECORD, "experiment", record)
        _add_jobs(design, out.resolve(), spare, scored_by, jobs)
        total, failures = sum(variant.runs(record.seeds) for variant in record.variants), []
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
        each = run_rows(results)
        for name, rows in zip(TABLES, (each, summary_rows(results.record, each), cpu_rows(results)), strict=True):
            write_table(out / name, [row | {"command": command} for row in rows])
    for name, note in results.notes.items():
        if note:
            notice(f"{name}: {note}")
    if failures:
        raise RobosoccerError(f"{len(failures)} of {total} runs failed, and the others are kept. {failures[0]}")
    return results


def _continued(variant: Variant, stored: ExperimentRecord | None) -> Variant:
    """Its files are named after its record, which an earlier release spelled otherwise."""
    for old in stored.variants if stored else ():
        if old.name == variant.name:
            same = game_settings(old.game) == game_settings(variant.game)
            return variant.model_copy(update={"folder": old.folder, "game": old.game if same else variant.game})
    return variant


def _refuse_changes(design: Design, stored: ExperimentRecord | None, out: Path) -> None:
    """Variants, seeds and scorings may be added, but runs that share a name must share their settings."""
    if stored:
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


def _add_jobs(
    design: Design, out: Path, spare: Sequence[runs.Run], scored_by: Mapping[tuple[str, str], Provenance], jobs: Jobs
) -> None:
    record, news = design.record, Counter[str]()

    def outdated(run: runs.Run, config: Config) -> str:
        from robosoccer.learning.trainer import run_provenance

        return " and ".join(changes(history(run), [run_provenance(config)]))

    # Seed by seed, so that an unfinished experiment is still a fair comparison.
    for index in range(max(variant.runs(record.seeds) for variant in record.variants)):
        for variant in (one.at(one.first_seed + index) for one in record.variants if index < one.runs(record.seeds)):
            seed, missing = variant.first_seed + index, {}
            folder = run_folder(out, variant, seed)
            config = None if variant.policy else with_seed(design.configs[variant.name], seed)
            if config and runs.is_run(folder) and (unlike := outdated(runs.read_run(folder), config)):
                kept = f"earlier runs differ from today's in {unlike}; they are kept, and never pooled with new ones"
                news[kept] += 1
            elif config and not folder.exists():
                wanted = deciding_settings(config)
                twins = {outdated(run, config): run for run in spare[::-1] if settings_of(run) == wanted}
                if "" in twins:
                    _copy_run(twins[""].folder, folder)
                elif twins:
                    news[f"runs under --reuse differ in {min(twins)}, so they are trained anew"] += 1
            for scoring in record.scorings:
                score, free = latest_score(folder, variant, scoring)
                now = scored_by[variant.name, scoring.name]
                found = [*score.provenance.differences(now), *_other_weights(variant, score)] if score else []
                if found:
                    news[f"earlier scores differ in {' and '.join(found)}; they are kept, and played again"] += 1
                if found or not score:
                    missing[free.name] = scoring
            if missing:
                jobs.add(
                    f"{variant.name}, seed {seed}", partial(train_and_score, variant, config, seed, folder, missing)
                )
    for message, count in news.items():
        notice(f"{message} ({count} of them)")


def _other_weights(variant: Variant, score: Score) -> list[str]:
    if not variant.policy or not (weights := policy_hash(policy := load_policy(variant.policy))):
        return []
    trained_by = getattr(policy, "provenance", {}).get("versions", {}).get("robosoccer")
    same = score.weights == weights if score.weights else trained_by == score.release  # 0.1.0 recorded no weights
    return [] if same else ["the policy's weights"]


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
