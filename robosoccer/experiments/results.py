"""The results in an experiment's folder (docs/formats/experiment.md). Reading them plays and imports nothing."""

import re
from pathlib import Path
from typing import NamedTuple

from robosoccer.core.records import read_record
from robosoccer.core.settings import Settings
from robosoccer.experiments.design import ExperimentRecord, Scoring, Variant
from robosoccer.jobs.folders import digest, slug
from robosoccer.learning.run_folder import Run, is_run, read_run

RECORD = "experiment.json"


class Score(Settings):
    """One run under one scoring."""

    first_episode: int | None = None
    """The seed of the first of its episodes."""
    measures: dict[str, float]
    """`score`, and whatever else the game has; empty for a run that diverged before it had a policy."""


class Result(NamedTuple):
    """One seed of one variant."""

    variant: str
    seed: int
    run: Run | None  # None for a built-in policy
    scores: dict[str, Score]  # by scoring; those still to be played are missing

    @property
    def status(self) -> str:
        return self.run.record.status if self.run else "finished"


class Experiment(NamedTuple):
    folder: Path
    record: ExperimentRecord
    results: list[Result]

    @property
    def game(self) -> str:
        return str(self.record.variants[0].game.get("name"))

    @property
    def scores_goals(self) -> bool:
        """Whether its score is a goal rate, and not possession in seconds."""
        return self.game == "free-kick"

    def of(self, variant: str) -> list[Result]:
        return [result for result in self.results if result.variant == variant]

    def values(self, variant: str, scoring: str, measure: str = "score") -> list[float]:
        """One number for each run that has it."""
        scores = (result.scores[scoring] for result in self.of(variant) if scoring in result.scores)
        return [score.measures[measure] for score in scores if measure in score.measures]


def run_folder(folder: Path, variant: Variant, seed: int) -> Path:
    return folder / "runs" / slug(variant.name) / f"seed-{seed}"


def seeds_in(folder: Path, variant: Variant) -> list[int]:
    """Those that have a folder, whichever command made it."""
    names = (re.fullmatch(r"seed-(\d+)", path.name) for path in run_folder(folder, variant, 0).parent.glob("seed-*"))
    return sorted(int(name[1]) for name in names if name)


def score_path(run: Path, variant: Variant, scoring: Scoring) -> Path:
    """Named after all that decides the score, so that a changed scoring is played anew and replaces nothing."""
    return run / f"score-{digest([variant.policy, variant.game, scoring.model_dump(exclude={'name'})])}.json"


def read_experiment(folder: str | Path) -> Experiment:
    folder = Path(folder)
    record = read_record(folder / RECORD, "experiment", ExperimentRecord)
    results = []
    for variant in record.variants:
        for seed in seeds_in(folder, variant):
            place = run_folder(folder, variant, seed)
            paths = {scoring.name: score_path(place, variant, scoring) for scoring in record.scorings}
            scores = {name: read_record(path, "score", Score) for name, path in paths.items() if path.exists()}
            if is_run(place) or scores:
                results.append(Result(variant.name, seed, read_run(place) if is_run(place) else None, scores))
    return Experiment(folder, record, results)
