"""The results in an experiment's folder (docs/formats/experiment.md). Reading them plays and imports nothing."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from robosoccer.core.records import read_record
from robosoccer.core.settings import Settings
from robosoccer.experiments.record import UNNAMED, ExperimentRecord, Scoring, Variant
from robosoccer.games.metrics import POSSESSION
from robosoccer.games.provenance import Provenance, first_release
from robosoccer.games.registry import game_settings, side_entry
from robosoccer.jobs.folders import digest, slug
from robosoccer.learning.run_folder import Run, is_run, read_run

RECORD = "experiment.json"


class Score(Settings):
    """One run under one scoring."""

    first_episode: int | None = None
    """The seed of the first of its episodes."""
    measures: dict[str, float]
    """`score`, and whatever else the game has; empty for a run that diverged before it had a policy."""
    provenance: Provenance
    weights: str = ""
    """A hash of those of a learned policy that the experiment did not train."""
    release: str = "0.1.0"


class _StoredScore(Score):
    provenance: Provenance | None = None  # type: ignore[assignment]  # version 1 has none


class Result(NamedTuple):
    """One seed of one variant."""

    variant: str
    seed: int
    run: Run | None  # None for a policy that is only scored
    scores: dict[str, Score]  # by scoring; those still to be played are missing

    @property
    def status(self) -> str:
        return self.run.record.status if self.run else "finished"


class Experiment(NamedTuple):
    """Build one with `separated`."""

    folder: Path
    record: ExperimentRecord
    results: list[Result]
    notes: dict[str, str]  # by variant: what, other than settings, sets its results apart

    def of(self, variant: str) -> list[Result]:
        return [result for result in self.results if result.variant == variant]

    def values(self, variant: str, scoring: str, measure: str = "score") -> list[float]:
        """One number for each run that has it."""
        scores = (result.scores[scoring] for result in self.of(variant) if scoring in result.scores)
        return [score.measures[measure] for score in scores if measure in score.measures]


def run_folder(folder: Path, variant: Variant, seed: int) -> Path:
    return folder / "runs" / slug(variant.folder or variant.name) / f"seed-{seed}"


def seeds_in(folder: Path, variant: Variant) -> list[int]:
    """Those that have a folder, whichever command made it."""
    names = (re.fullmatch(r"seed-(\d+)", path.name) for path in run_folder(folder, variant, 0).parent.glob("seed-*"))
    return sorted(int(name[1]) for name in names if name)


def latest_score(run: Path, variant: Variant, scoring: Scoring) -> tuple[Score | None, Path]:
    """And where the next would go. Files are named after the settings and numbered, so that none is ever replaced."""
    stem = f"score-{digest([variant.policy, variant.game, scoring.model_dump(exclude={'name'})])}"
    last, free, numbers = None, run / f"{stem}.json", count(2)
    while free.exists():
        last, free = free, run / f"{stem}-{next(numbers)}.json"
    if not last:
        return None, free
    score = read_record(last, "score", _StoredScore)
    made = score.provenance or first_release(scoring.settings(game_settings(variant.game)), scoring.engine)
    return Score(**dict(score) | {"provenance": made}), free


def read_experiment(folder: str | Path) -> Experiment:
    folder = Path(folder)
    record = read_record(folder / RECORD, "experiment", ExperimentRecord)
    results = []
    for variant in record.variants:
        for seed in seeds_in(folder, variant):
            place, own = run_folder(folder, variant, seed), variant.at(seed)
            scores = {one.name: score for one in record.scorings if (score := latest_score(place, own, one)[0])}
            if is_run(place) or scores:
                results.append(Result(variant.name, seed, read_run(place) if is_run(place) else None, scores))
    measured = [score.measures for result in results for score in result.scores.values() if score.measures]
    if record.metric == UNNAMED:  # version 1, where a task could only choose between two
        metric = side_entry(game_settings(record.variants[0].game)).metric
        if any(table.get("task") for table in (one.game for one in (*record.variants, *record.scorings))):  # type: ignore[attr-defined]
            metric = POSSESSION if all(one.get("score") == one.get("duration_s") for one in measured) else UNNAMED
        record = record.model_copy(update={"metric": metric})
    return separated(folder, record, results)


def separated(folder: Path, record: ExperimentRecord, results: Sequence[Result]) -> Experiment:
    """Results of one variant that are unlike each other become the variants `NAME`, `NAME [2]` and so on."""
    variants, kept, notes = [], [], {}
    first: list[Result] = []  # the first row that has results, and the first that was trained
    for variant in record.variants:
        one_policy = not variant.policies
        rows: list[Result] = []  # each stands for its row, with a score of every scoring that the row has
        for result in (result for result in results if result.variant == variant.name):
            place = next((place for place, row in enumerate(rows) if not _unlike(row, result, one_policy)), len(rows))
            result = result._replace(variant=f"{variant.name} [{place + 1}]" if place else variant.name)
            row = rows[place] if place < len(rows) else result
            rows[place : place + 1] = [row._replace(scores=result.scores | row.scores)]
            kept.append(result)
        home = variant.folder or variant.name
        variants += [variant, *(variant.model_copy(update={"name": row.variant, "folder": home}) for row in rows[1:])]
        for row in rows:
            others = {other.variant: _unlike(other, row, False, same_variant=False) for other in first}
            others[variant.name] = _unlike(rows[0], row, one_policy)
            parts = [f"differs from {name} in {' and '.join(found)}" for name, found in others.items() if found]
            if row.run and (resumed := changes(row.run.record.earlier, [row.run.provenance])):
                parts.append(f"resumed after a change in {' and '.join(resumed)}")
            notes[row.variant] = "; ".join(parts)
            if not first or (row.run and not first[-1].run):
                first.append(row)
    return Experiment(folder, record.model_copy(update={"variants": tuple(variants)}), kept, notes)


def history(run: Run) -> tuple[Provenance, ...]:
    """What played a run, from its first step to its last."""
    return (*run.record.earlier, run.provenance)


def changes(ones: Sequence[Provenance], others: Sequence[Provenance]) -> list[str]:
    return list(dict.fromkeys(found for one in ones for other in others for found in one.differences(other)))


def _unlike(one: Result, other: Result, one_policy: bool, same_variant: bool = True) -> list[str]:
    pairs = [(score, other.scores[name]) for name, score in one.scores.items() if name in other.scores]
    made = [(ours.provenance, theirs.provenance) for ours, theirs in pairs]
    if one.run and other.run:
        ours, theirs = history(one.run), history(other.run)
        made += zip(ours, theirs, strict=True) if len(ours) == len(theirs) else [(a, b) for a in ours for b in theirs]
    found = []
    for a, b in made:
        # That only one variant has a plugin is a matter of settings.
        only_one = {} if same_variant else dict.fromkeys(a.plugins.keys() ^ b.plugins.keys(), "")
        a, b = (side.model_copy(update={"plugins": side.plugins | only_one}) for side in (a, b))
        found += a.differences(b)
    if one.run and other.run and one.run.config.train.validation_against != other.run.config.train.validation_against:
        found.append("the opponents of its validation")
    if one_policy and any(a.weights and b.weights and a.weights != b.weights for a, b in pairs):
        found.append("the policy's weights")
    return list(dict.fromkeys(found))
