"""Runs that belong to no experiment, arranged as one for a report."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robosoccer.experiments.design import ExperimentRecord, Scoring, Variant
from robosoccer.experiments.results import Experiment, Result, Score
from robosoccer.jobs.folders import digest
from robosoccer.jobs.training import settings_of
from robosoccer.learning.run_folder import INIT, Run
from robosoccer.tuning.study import shown

_MOST_NAMED = 2  # settings in a variant's name, beyond which its folder names it


def as_experiments(runs: Sequence[Run]) -> list[Experiment]:
    """One for each game. Runs that differ in their seed alone are one variant."""
    games = dict.fromkeys(run.config.game.name for run in runs)
    return [_experiment(game, [run for run in runs if run.config.game.name == game]) for game in games]


def _experiment(game: str, runs: Sequence[Run]) -> Experiment:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        key = digest([_settings(run), _start(run)])
        if any(other.config.train.seed == run.config.train.seed for other in groups.get(key, [])):
            key += str(run.folder)  # the same seed again is no further evidence, so it stands apart
        groups.setdefault(key, []).append(run)
    ended = [run for run in runs if run.finished or run.diverged]
    tested = bool(ended) and all(run.record.test_score is not None for run in ended)
    scoring = Scoring(name="Final test" if tested else "Validation of the kept policy")
    variants, results = [], []
    for name, group in zip(_names(list(groups.values())), groups.values(), strict=True):
        variants.append(Variant(name=name, game={"name": game}))
        for run in group:
            score = run.record.test_score if tested else _kept_validation(run)
            scores = {scoring.name: Score(measures={} if score is None else {"score": score})}
            results.append(Result(name, run.config.train.seed, run, scores if run.finished or run.diverged else {}))
    engines = sorted({run.config.train.validation_engine or run.config.train.engine for run in runs})
    description = f"Scores are those that training recorded, on {' and '.join(engines)}."
    if not tested:
        description += " A validation that chose the policy flatters it; robosoccer evaluate scores it on unseen seeds."
    record = ExperimentRecord(
        title=f"Runs of {game}", description=description, seeds=0, variants=variants, scorings=[scoring]
    )
    return Experiment(Path(), record, results)


def _settings(run: Run) -> dict[str, Any]:
    return {key: value for key, value in settings_of(run).items() if key != "train.seed"}


def _start(run: Run) -> str:
    """Tells apart the policies that runs began from."""
    init = run.folder / INIT
    return hashlib.sha256(init.read_bytes()).hexdigest() if init.exists() else ""


def _kept_validation(run: Run) -> float | None:
    return next((row.validation_score for row in reversed(run.rows) if row.steps == run.record.policy_steps), None)


def _names(groups: Sequence[Sequence[Run]]) -> list[str]:
    """A single run has its folder's name. Several have the settings that set them apart, if those are few."""
    settings = [_settings(group[0]) for group in groups]
    keys = dict.fromkeys(key for own in settings for key in own)
    varied = [key for key in keys if any(own.get(key) != settings[0].get(key) for own in settings)]
    names = []
    for group, own in zip(groups, settings, strict=True):
        folder = group[0].folder.resolve().name
        if not group[1:]:
            names.append(folder)
        elif 0 < len(varied) <= _MOST_NAMED:
            names.append(", ".join(f"{key} {shown(own[key])}" for key in varied if key in own) or folder)
        else:
            names.append(f"{folder} and {len(group) - 1} more")
    names = [name[:180] for name in names]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} #{place}" for place, name in enumerate(names, 1)]
