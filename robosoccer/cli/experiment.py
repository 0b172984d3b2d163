"""robosoccer experiment"""

import shlex
from argparse import ArgumentParser, Namespace

from robosoccer.cli.workers import add_worker_arguments, worker_count
from robosoccer.learning.config import SECTIONS as SECTIONS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("experiment", metavar="NAME|FILE.toml", help="a built-in (see `list`) or an experiment file")
    parser.add_argument("--out", required=True, metavar="DIR", help="its folder; an existing experiment continues")
    parser.add_argument("--seeds", type=int, metavar="N", help="runs of each variant")
    parser.add_argument("--steps", type=int, metavar="N", help="each run's budget in decisions")
    parser.add_argument("--episodes", type=int, metavar="N", help="episodes in each scoring of a run")
    parser.add_argument(
        "--reuse", action="append", default=[], metavar="DIR", help="copy finished runs with the same config from here"
    )
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    from robosoccer.experiments.experiment import experiment as run_experiment
    from robosoccer.experiments.summary import run_rows, summary_rows
    from robosoccer.reports.tables import score_tables

    experiment = run_experiment(
        arguments.experiment,
        arguments.out,
        seeds=arguments.seeds,
        steps=arguments.steps,
        episodes=arguments.episodes,
        overrides=arguments.overrides,
        reuse=arguments.reuse,
        workers=worker_count(arguments),
        scheduler=arguments.scheduler,
        progress=True,
    )
    tables = score_tables(experiment.record, summary_rows(experiment.record, run_rows(experiment)))
    print(*tables, f"Next: robosoccer report {shlex.quote(str(experiment.folder))}", sep="\n\n")
