"""What a report's page says of an experiment, a study or a league."""

import base64
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from robosoccer.core.text import settings_text
from robosoccer.evaluation.text import TextTable, heading, provenance_text
from robosoccer.experiments import summary
from robosoccer.experiments.results import Experiment
from robosoccer.games.registry import changed_settings, game_settings
from robosoccer.jobs.folders import Row
from robosoccer.leagues.standings import League
from robosoccer.reports import exports, plots, style, tables
from robosoccer.reports.loose_runs import VALIDATED
from robosoccer.tuning.study import Study


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes
    for_paper: dict[str, bytes]  # by suffix
    note: str = ""

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


class Section(NamedTuple):
    title: str
    facts: list[str]
    paragraphs: list[str]
    command: str
    blocks: list[Picture | TextTable]
    details: list[TextTable]  # folded away at first, if they are long
    tables: dict[str, list[Row]]  # for CSV files, by name
    files: dict[str, str]  # any others, by name


def _picture(name: str, title: str, plot: Callable[..., bytes], *subjects: Any, note: str = "") -> Picture:
    return Picture(name, title, plot(*subjects), style.for_paper(plot, *subjects), note)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def experiment_section(experiment: Experiment) -> Section:
    record, metric = experiment.record, experiment.record.metric
    results, curves = summary.run_rows(experiment), summary.curve_rows(experiment)
    means, tests = summary.summary_rows(record, results), summary.comparison_rows(record, results)
    scored = sum(len(result.scores) == len(record.scorings) for result in experiment.results)
    runs = {variant.folder or variant.name: variant.runs(record.seeds) for variant in record.variants}
    planned = max(len(experiment.results), sum(runs.values()))
    facts = [record.variants[0].game["name"], _counted(len(record.variants), "variant"), _counted(scored, "run")]
    facts += [f"{planned - scored} not finished"] if planned > scored else []
    method = "The unit of every interval and test is the run, and means have Student's 95% interval."
    if any(variant.policy and not variant.policies for variant in record.variants):
        method += " A fixed policy's runs are blocks of episodes; with one block, the interval is over its episodes."
    if metric.success is not None:
        method += (
            f" A run is successful from a {metric.name} of {metric.text(metric.success)}; that share has Wilson's"
            " interval. Steps to success is the median first validation at that score, over the runs that had one."
        )
    made_by = "; or ".join(dict.fromkeys(row["made_by"] for row in results if "made_by" in row))
    paragraphs = [record.description, record.source and f"Published figures: {record.source}", method]
    blocks: list[Picture | TextTable] = [*tables.score_tables(record, means)]
    colours = style.colours_of(variant.name for variant in record.variants)
    if scored:
        blocks.append(_picture("scores", "Final scores", plots.final_scores, means, results, colours, metric))
    if curves:
        note = "The mean over runs, and its 95% interval."
        blocks.append(_picture("curves", "Learning curves", plots.learning_curves, curves, colours, metric, note=note))
    references = [[reference.name, str(reference)] for reference in record.references]
    blocks.append(tables.comparison_table(record, tests))
    blocks.append(TextTable("Other published results", ["Method", heading(metric.label)], references))
    files = {"summary": means, "results": results, "comparisons": tests, "curves": curves}
    every = tables.run_table(record, results, summary.cpu_rows(experiment))
    # marl-eval takes the final scores for those of fresh episodes.
    marl, lacking = ("", "") if record.scorings[0].name == VALIDATED else exports.marl_eval(experiment)
    others = {"table.tex": exports.latex(tables.overview(record, means)) if scored else "", "marl-eval.json": marl}
    paragraphs += [made_by and f"Scored by {made_by}.", lacking]
    return Section(record.title, facts, paragraphs, record.command, blocks, [every], files, others)


def study_section(study: Study) -> Section:
    record, game = study.record, game_settings(study.record.config["game"])
    states = Counter(trial.state.replace("fail", "failed") for trial in record.trials)
    facts = [game.name, settings_text(changed_settings(game)), *(f"{count} {state}" for state, count in states.items())]
    runs = _counted(record.tune.seeds, "run")
    method = f"A trial's value is the mean score of {runs}, over {record.tune.episodes:,} episodes each."
    if record.used_up:
        method += " Every point of the search space has been tried."
    paragraphs = [method, f"Trained on {provenance_text(study.provenance)}."]
    blocks: list[Picture | TextTable] = [tables.finalist_table(study)]
    if study.finished:
        rough = "A rough guide until there are dozens of trials."
        blocks.append(_picture("history", "History", plots.history, study))
        blocks.append(_picture("importance", "What mattered", plots.importance, study, note=rough))
        blocks.append(_picture("curves", "Learning curves", plots.trial_curves, study))
    title, files = f"Study: {study.folder.resolve().name}", {"trials": study.rows()}
    return Section(title, facts, paragraphs, record.command, blocks, [tables.trial_table(study)], files, {})


def league_section(league: League) -> Section:
    record, standings = league.record, league.standings
    facts = [f"{record.game['name']} on {record.engine}", _counted(len(record.entrants), "entrant")]
    facts += [f"{len(league.matches):,} of {league.planned:,} matches", league.changed]
    table, cross, means = league.tables()
    blocks: list[Picture | TextTable] = [table, cross, means]
    if rated := [row for row in standings if row["rating"] is not None]:
        blocks.insert(1, _picture("ratings", "Ratings", plots.ratings, rated))
    files = {"standings": standings, "pairs": league.pairs, "matches": league.match_rows()}
    title, others = f"League: {league.folder.resolve().name}", {"table.tex": exports.latex(cross)}
    return Section(title, facts, [f"Played by {league.made_by}."], record.command, blocks, [], files, others)
