"""Runs that belong to no experiment, arranged as one for a report."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robosoccer.core.settings import overridden
from robosoccer.evaluation.statistics import is_length
from robosoccer.experiments.record import UNNAMED, ExperimentRecord, Scoring, Variant
from robosoccer.experiments.results import Experiment, Result, Score, separated
from robosoccer.games.metrics import Metric
from robosoccer.jobs.folders import digest
from robosoccer.jobs.training import settings_of
from robosoccer.learning.run_folder import INIT, Run
from robosoccer.tuning.study import shown

VALIDATED = "Validation of the kept policy"  # the scoring of runs that had no final test
_MOST_NAMED = 2  # settings in a variant's name, beyond which its folder names it


def as_experiments(runs: Sequence[Run]) -> list[Experiment]:
    """One for each game and metric. Runs that differ in their seed alone are one variant."""
    kinds: dict[tuple[str, Metric], list[Run]] = {}
    for run in runs:
        kinds.setdefault((run.config.game.name, run.metric or UNNAMED), []).append(run)
    return [_experiment(game, metric, alike) for (game, metric), alike in kinds.items()]


def _experiment(game: str, metric: Metric, runs: Sequence[Run]) -> Experiment:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        key = digest([_settings(run), _start(run)])
        if any(other.config.train.seed == run.config.train.seed for other in groups.get(key, [])):
            key += str(run.folder)  # the same seed again is no further evidence, so it stands apart
        groups.setdefault(key, []).append(run)
    ended = [run for run in runs if run.finished or run.diverged]
    tested = bool(ended) and all(run.record.test_score is not None for run in ended)
    episodes = min(
        run.config.train.test_episodes if tested else run.config.train.validation_episodes for run in ended or runs
    )
    scoring = Scoring(name="Final test" if tested else VALIDATED, episodes=min(max(episodes, 1), 100_000))
    variants, results = [], []
    for name, group in zip(_names(list(groups.values())), groups.values(), strict=True):
        played = overridden(group[0].config.to_table(), group[0].plugins)["game"]
        variants.append(Variant(name=name, game=played))
        for run in group:
            scores = {scoring.name: _score(run, metric, tested)} if run.finished or run.diverged else {}
            results.append(Result(name, run.config.train.seed, run, scores))
    description = "Scores are those that training recorded."
    judges = dict.fromkeys(" and ".join(run.config.train.validation_against) for run in runs)
    if any(judges):
        description += f" They were played against {', or '.join(names or 'its own opponent' for names in judges)}."
    description += " A capped share is that of the kept policy's validation." * is_length(metric)
    if not tested:
        description += " A validation that chose the policy flatters it; robosoccer evaluate scores it on unseen seeds."
    common = {"title": f"Runs of {game}", "description": description, "seeds": 0, "metric": metric}
    return separated(Path(), ExperimentRecord(variants=variants, scorings=[scoring], **common), results)


def _score(run: Run, metric: Metric, tested: bool) -> Score:
    kept = next((row for row in reversed(run.rows) if row.steps == run.record.policy_steps), None)
    score = run.record.test_score if tested else kept.validation_score if kept else None
    measures = {} if score is None else {"score": score}
    if kept and is_length(metric):
        measures["share_timeout"] = kept.outcomes.get("timeout", 0.0)
    made, engine = run.provenance, run.config.train.validation_engine
    if engine and engine != made.engine:  # the run records only the simulator that it learned on
        made = made.model_copy(update={"engine": engine, "simulator": (), "scripts": {}, "calibration": ""})
    return Score(measures=measures, provenance=made, release=run.record.versions.get("robosoccer", "0.1.0"))


def _settings(run: Run) -> dict[str, Any]:
    return {key: value for key, value in settings_of(run).items() if key != "train.seed"}


def _start(run: Run) -> str:
    """Tells apart the policies that runs began from."""
    init = run.folder / INIT
    return hashlib.sha256(init.read_bytes()).hexdigest() if init.exists() else ""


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
