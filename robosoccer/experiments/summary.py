"""An experiment's tables. The unit of every interval and test is the run: episodes of one run are not independent."""

from statistics import fmean, median, stdev
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.evaluation.statistics import bootstrap_interval, fisher_p, welch_p, wilson_interval
from robosoccer.experiments.pace import PACE, SUCCESS, keepaway_pace, steps_to_success
from robosoccer.experiments.results import Experiment, Result
from robosoccer.jobs.folders import Row

COORDINATION = ("passes_per_goal", "receiver_advance_m", "receiver_gap_m", "receiver_wait_s")

_CURVE_POINTS = 100


def run_rows(experiment: Experiment) -> list[Row]:
    """One for each run and scoring."""
    rows = []
    for result in experiment.results:
        last = result.run.rows[-1] if result.run and result.run.rows else None
        training = {name: getattr(last, name, None) for name in ("steps", "updates", "episodes")}
        for scoring in experiment.record.scorings:
            score = result.scores.get(scoring.name)
            row: Row = {"variant": result.variant, "seed": result.seed, "status": result.status}
            row |= {"scoring": scoring.name, "engine": scoring.engine, "score": None}
            row |= {f"training_{name}": count for name, count in training.items()}
            if experiment.scores_goals:
                row["steps_to_success"] = steps_to_success(result)
            else:
                row |= keepaway_pace(result)
            if score and score.first_episode is not None:
                row |= {"first_episode": score.first_episode, "episodes": scoring.episodes}
            rows.append(row | (score.measures if score else {}))
    return rows


def cpu_rows(experiment: Experiment) -> list[Row]:
    """Apart from the results, which are the same wherever and however they were computed."""
    trained = ((result, result.run) for result in experiment.results if result.run)
    return [{"variant": result.variant, "seed": result.seed, "cpu_seconds": run.cpu_seconds} for result, run in trained]


def summary_rows(experiment: Experiment) -> list[Row]:
    """One for each scoring and variant. The papers' figures stand beside the first scoring."""
    rows = []
    for scoring in experiment.record.scorings:
        for variant in experiment.record.variants:
            results = experiment.of(variant.name)
            row: Row = {"scoring": scoring.name, "variant": variant.name, "runs": _scored(results, scoring.name)}
            row["diverged"] = sum(result.status == "diverged" for result in results)
            row |= _estimate(experiment.values(variant.name, scoring.name))
            if experiment.scores_goals and row["runs"]:
                wins, total = _successes(experiment, variant.name, scoring.name)
                low, high = wilson_interval(wins, total)
                steps = _steps(results)
                row |= {"successes": wins, "success_low": low, "success_high": high, "reached_success": len(steps)}
                row["median_steps_to_success"] = median(steps) if steps else None
            for measure in COORDINATION:
                if values := experiment.values(variant.name, scoring.name, measure):
                    estimate = _estimate(values)
                    row |= {measure: estimate["mean"]} | {f"{measure}_{end}": estimate[end] for end in ("low", "high")}
            if scoring is experiment.record.scorings[0]:
                row |= {name: fmean(values) for name in PACE if (values := _pace(experiment, variant.name, name))}
                if variant.paper:
                    row |= {f"paper_{name}": value for name, value in variant.paper.model_dump().items()}
            rows.append(row)
    return rows


def _scored(results: list[Result], scoring: str) -> int:
    return sum(scoring in result.scores for result in results)


def _successes(experiment: Experiment, variant: str, scoring: str) -> tuple[int, int]:
    """A run that diverged before it had a policy has no score, but counts as a failure."""
    wins = sum(score >= SUCCESS for score in experiment.values(variant, scoring))
    return wins, _scored(experiment.of(variant), scoring)


def _steps(results: list[Result]) -> list[float]:
    ended = (result for result in results if result.status != "unfinished")
    return [steps for result in ended if (steps := steps_to_success(result)) is not None]


def _pace(experiment: Experiment, variant: str, measure: str) -> list[float]:
    paces = [] if experiment.scores_goals else map(keepaway_pace, experiment.of(variant))
    return [pace[measure] for pace in paces if pace]


def _estimate(values: list[float]) -> Row:
    estimate: Row = dict.fromkeys(("mean", "low", "high", "sd", "median"))
    if values:
        estimate |= {"mean": fmean(values), "median": median(values)}
    if len(values) > 1:
        low, high = bootstrap_interval(values)
        estimate |= {"low": float(low), "high": float(high), "sd": stdev(values)}
    return estimate


def comparison_rows(experiment: Experiment) -> list[Row]:
    """Each variant against the first: Welch's test for means, and Fisher's for counts of successful runs."""
    baseline, *others = (variant.name for variant in experiment.record.variants)
    rows = []

    def add(row: Row, measure: str, ours: list[float], theirs: list[float]) -> None:
        if (p := welch_p(ours, theirs)) is not None:
            rows.append(row | {"measure": measure, "difference": fmean(ours) - fmean(theirs), "test": "Welch", "p": p})

    for scoring in (scoring.name for scoring in experiment.record.scorings):
        for variant in others:
            row, pair = {"scoring": scoring, "variant": variant, "baseline": baseline}, (variant, baseline)
            for measure in ("score", *COORDINATION):
                add(row, measure, *(experiment.values(name, scoring, measure) for name in pair))
            ours, theirs = (_successes(experiment, name, scoring) for name in pair)
            if experiment.scores_goals and min(ours[1], theirs[1]) > 1:
                difference, p = ours[0] / ours[1] - theirs[0] / theirs[1], fisher_p(ours, theirs)
                rows.append(row | {"measure": "successes", "difference": difference, "test": "Fisher", "p": p})
            if scoring != experiment.record.scorings[0].name:
                continue  # training is the same under every scoring
            if experiment.scores_goals:
                add(row, "steps_to_success", *(_steps(experiment.of(name)) for name in pair))
            for measure in ("early_score", "late_score"):
                add(row, measure, *(_pace(experiment, name, measure) for name in pair))
    return rows


class Curve(NamedTuple):
    """A variant's validation score during training, over its runs."""

    variant: str
    runs: int
    x: Floats  # [points] steps or episodes, as `curve_unit` says
    mean: Floats  # [points]
    low: Floats  # [points] the bootstrap interval of the mean; the mean itself for one run
    high: Floats


def curve_unit(experiment: Experiment) -> str:
    """Episodes, if that is what every run's budget counts."""
    budgets = [result.run.config.train.episodes for result in experiment.results if result.run]
    return "episodes" if budgets and all(budgets) else "steps"


def curves(experiment: Experiment) -> list[Curve]:
    """Runs still training are left out where others have ended; one that diverged stays at its last score."""
    unit, found = curve_unit(experiment), []
    for variant in experiment.record.variants:
        started = [result.run for result in experiment.of(variant.name) if result.run and result.run.rows]
        if not (runs := [run for run in started if run.finished or run.diverged] or started):
            continue
        lines = [np.array([(getattr(row, unit), row.validation_score) for row in run.rows]).T for run in runs]
        end = (max if runs[0].finished or runs[0].diverged else min)(line[0, -1] for line in lines)
        points = min(_CURVE_POINTS, max(line.shape[1] for line in lines))
        x = np.linspace(min(end, max(line[0, 0] for line in lines)), end, points)
        scores = np.array([np.interp(x, *line) for line in lines])
        mean = scores.mean(axis=0)
        found.append(
            Curve(variant.name, len(runs), x, mean, *(bootstrap_interval(scores) if runs[1:] else (mean, mean)))
        )
    return found


def curve_rows(experiment: Experiment) -> list[Row]:
    unit = curve_unit(experiment)
    return [
        {"variant": curve.variant, "runs": curve.runs, unit: round(x), "mean": mean, "low": low, "high": high}
        for curve in curves(experiment)
        for x, mean, low, high in np.column_stack([curve.x, curve.mean, curve.low, curve.high]).tolist()
    ]
