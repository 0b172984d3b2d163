"""An experiment's tables. The unit of every interval and test is the run: episodes of one run are not independent.

Summaries and tests are worked out from the rows of results.csv alone, so a stored table is enough to repeat them.
"""

import math
from collections.abc import Sequence
from statistics import fmean, median, stdev

import numpy as np

from robosoccer.core.text import settings_text
from robosoccer.evaluation.statistics import (
    IQM_RUNS,
    fisher_p,
    interquartile_mean,
    is_length,
    run_interval,
    welch,
    wilson_interval,
)
from robosoccer.evaluation.text import provenance_text
from robosoccer.experiments.record import UNNAMED, ExperimentRecord, Scoring
from robosoccer.experiments.results import Experiment
from robosoccer.games.metrics import Metric
from robosoccer.games.registry import changed_settings, game_settings, settings_table
from robosoccer.jobs.folders import Row
from robosoccer.learning.run_folder import Run

COORDINATION = ("passes_per_goal", "receiver_advance_m", "receiver_gap_m", "receiver_wait_s")
PACE = ("early_score", "early_capped", "late_score", "late_capped", "training_hours")
CAPPED = {"score": "capped", "early_score": "early_capped", "late_score": "late_capped"}  # the share beside each mean

CURVE_POINTS = 100
_AMOUNT = Metric(name="never negative", of=("passes",))
_SIGNED = ("receiver_advance_m",)


def games(record: ExperimentRecord, scoring: Scoring) -> dict[str, str]:
    """By variant, in words: the settings that it was scored with, of those that any variant has changed."""
    trained = {variant.name: game_settings(variant.game) for variant in record.variants}
    played = {name: scoring.settings(game) for name, game in trained.items()}
    keys = {*scoring.game, *(key for game in played.values() for key in changed_settings(game))}
    learned = {variant.name: settings_table(trained[variant.name]) for variant in record.variants if not variant.policy}
    hidden = [key for key in scoring.game if len({str(table.get(key)) for table in learned.values()}) > 1]
    return {
        name: settings_text({key: value for key, value in settings_table(game).items() if key in keys})
        + "".join(f", trained with {settings_text({key: learned[name].get(key)})}" for key in hidden if name in learned)
        for name, game in played.items()
    }


def _pace(run: Run | None, metric: Metric) -> Row:
    """How fast a run learned: when it first succeeded or, if the metric knows no success, how it began and ended."""
    rows = run.rows if run else []
    if metric.success is not None:
        return {"steps_to_success": next((row.steps for row in rows if row.validation_score >= metric.success), None)}
    if not (run and run.finished and rows):  # one that stopped short has no last quarter
        return {}
    pace, quarter = {}, math.ceil(len(rows) / 4)
    for when, part in (("early", rows[:quarter]), ("late", rows[-quarter:])):
        pace[f"{when}_score"] = fmean(row.validation_score for row in part)
        if is_length(metric):
            pace[f"{when}_capped"] = fmean(row.outcomes.get("timeout", 0.0) for row in part)
    if is_length(metric):
        episodes = np.diff([0, *(row.episodes for row in rows)])
        pace["training_hours"] = float(episodes @ [row.training_score or 0.0 for row in rows]) / 3600
    return pace


def run_rows(experiment: Experiment) -> list[Row]:
    """One for each run and scoring."""
    record, rows = experiment.record, []
    played = {scoring.name: games(record, scoring) for scoring in record.scorings}
    for result in experiment.results:
        last = result.run.rows[-1] if result.run and result.run.rows else None
        for scoring in record.scorings:
            row: Row = {"variant": result.variant, "seed": result.seed, "status": result.status}
            row |= {"scoring": scoring.name, "engine": scoring.engine, "score": None}
            row |= {f"training_{name}": getattr(last, name, None) for name in ("steps", "updates", "episodes")}
            row |= _pace(result.run, record.metric)
            if score := result.scores.get(scoring.name):
                row |= {"first_episode": score.first_episode, "episodes": scoring.episodes, **score.measures}
                row["made_by"] = f"robosoccer {score.release}, {provenance_text(score.provenance)}"
            rows.append(row | {"game": played[scoring.name][result.variant], "note": experiment.notes[result.variant]})
    return rows


def cpu_rows(experiment: Experiment) -> list[Row]:
    """Apart from the results, which are the same wherever and however they were computed."""
    trained = ((result, result.run) for result in experiment.results if result.run)
    return [{"variant": result.variant, "seed": result.seed, "cpu_seconds": run.cpu_seconds} for result, run in trained]


def runs_of(rows: Sequence[Row], variant: str, scoring: str) -> list[Row]:
    """Those that have been scored."""
    return [row for row in rows if (row["variant"], row["scoring"]) == (variant, scoring) and row.get("episodes")]


def values(runs: Sequence[Row], measure: str = "score") -> list[float]:
    return [run[measure] for run in runs if run.get(measure) is not None]


def _interval(found: Sequence[float], metric: Metric, episodes: int, prefix: str = "") -> Row:
    return dict(
        zip((f"{prefix}low", f"{prefix}high"), run_interval(found, metric, episodes) or (None, None), strict=True)
    )


def summary_rows(record: ExperimentRecord, results: Sequence[Row]) -> list[Row]:
    """One for each scoring and variant. The pace and the papers' figures stand beside the first scoring."""
    rows, metric = [], record.metric
    for scoring in record.scorings:
        played, first = games(record, scoring), scoring is record.scorings[0]
        for variant in record.variants:
            scores = values(runs := runs_of(results, variant.name, scoring.name))
            row: Row = {"scoring": scoring.name, "variant": variant.name, "runs": len(runs)}
            row |= {"diverged": values(runs, "status").count("diverged"), "mean": fmean(scores) if scores else None}  # type: ignore[arg-type]
            row |= _interval(scores, metric, scoring.episodes)
            if row["low"] is None and (scores[1:] or (variant.policy and not variant.policies)):
                # The runs tie, or there is one fixed policy. The luck of the episodes remains.
                row["low"] = min(values(runs, "episodes_low"), default=None)
                row["high"] = max(values(runs, "episodes_high"), default=None)
            row |= {"sd": stdev(scores) if scores[1:] else None, "median": median(scores) if scores else None}
            if len(scores) >= IQM_RUNS:
                row["iqm"], interval = interquartile_mean(scores, metric)
                row["iqm_low"], row["iqm_high"] = interval or (None, None)
            if metric.success is not None and runs:  # a run that diverged before it had a policy counts as a failure
                wins, steps = sum(score >= metric.success for score in scores), values(runs, "steps_to_success")
                low, high = wilson_interval(wins, len(runs))
                row |= {"successes": wins, "success_low": low, "success_high": high, "reached_success": len(steps)}
                row["median_steps_to_success"] = median(steps) if steps else None
            if cut := values(runs, "share_timeout" if is_length(metric) else "capped"):
                row["capped"] = fmean(cut)
            for measure in (*COORDINATION, *PACE * first):
                if found := values(runs, measure):
                    row[measure] = fmean(found)
                    if measure in COORDINATION:
                        row |= _interval(found, UNNAMED if measure in _SIGNED else _AMOUNT, 0, f"{measure}_")
            if first and variant.paper:
                row |= {f"paper_{name}": value for name, value in variant.paper.model_dump().items()}
            if trained := {key: was for key, was in variant.trained_with.items() if key not in scoring.game}:
                row["trained_with"] = settings_text(trained)
            note = runs[0].get("note") if runs else ""
            rows.append(row | {"metric": metric.label, "game": played[variant.name], "note": note})
    return rows


def comparison_rows(record: ExperimentRecord, results: Sequence[Row]) -> list[Row]:
    """Each variant against the first: Welch's test for means, and Fisher's for counts of successful runs."""
    rows, summary = [], summary_rows(record, results)
    for scoring in record.scorings:
        base, *others = (row for row in summary if row["scoring"] == scoring.name)
        paces = ("steps_to_success", "early_score", "late_score") if scoring is record.scorings[0] else ()
        for own in others:
            game = f"{own['game']} against {base['game']}" if own["game"] != base["game"] else ""
            differs = "; ".join(filter(None, [game, own["note"], base["note"] and f"{base['variant']} {base['note']}"]))
            row = {"scoring": scoring.name, "variant": own["variant"], "baseline": base["variant"], "differs": differs}
            for measure in ("score", *COORDINATION, *paces):
                ours, theirs = (values(runs_of(results, one["variant"], scoring.name), measure) for one in (own, base))
                if test := welch(ours, theirs):
                    shares = values([own, base], CAPPED.get(measure, ""))
                    capped = {"capped": max(shares)} if shares else {}
                    rows.append(row | {"measure": measure, "test": "Welch", **test._asdict(), **capped})
            if "successes" in own and "successes" in base and min(own["runs"], base["runs"]) > 1:
                p = fisher_p(*((one["successes"], one["runs"]) for one in (own, base)))
                difference = own["successes"] / own["runs"] - base["successes"] / base["runs"]
                rows.append(row | {"measure": "successes", "test": "Fisher", "difference": difference, "p": p})
    return rows


def curve_rows(experiment: Experiment) -> list[Row]:
    """Each variant's validation score during training, by episodes if every run's budget counts those, else by steps.

    Runs still training are left out where others have ended; one that diverged stays at its last score.
    """
    unit = "episodes" if all(one.run.config.train.episodes for one in experiment.results if one.run) else "steps"
    record, rows = experiment.record, []
    for name, game in games(record, Scoring()).items():
        started = [result.run for result in experiment.of(name) if result.run and result.run.rows]
        ended = [run for run in started if run.finished or run.diverged]
        if not (runs := ended or started):
            continue
        points = [
            [(getattr(row, unit), row.validation_score, row.outcomes.get("timeout", 0)) for row in run.rows]
            for run in runs
        ]
        lines = [np.array(line).T for line in points]
        end = (max if ended else min)(line[0, -1] for line in lines)
        count = min(CURVE_POINTS, max(map(len, points)))
        for x in np.linspace(min(end, max(line[0, 0] for line in lines)), end, count).tolist():
            scores, cut = ([float(np.interp(x, line[0], line[part])) for line in lines] for part in (1, 2))
            row = {"variant": name, "runs": len(runs), unit: round(x), "mean": fmean(scores)}
            row |= _interval(scores, record.metric, runs[0].config.train.validation_episodes)
            row |= {"capped": fmean(cut)} if is_length(record.metric) else {}
            rows.append(row | {"game": game, "note": experiment.notes[name]})
    return rows
