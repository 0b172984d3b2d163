"""robosoccer tune"""

import shlex
from argparse import ArgumentParser, Namespace

from robosoccer.cli.workers import add_worker_arguments, worker_count
from robosoccer.learning import config

SECTIONS = (*config.SECTIONS, "tune")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("config", metavar="PRESET|FILE.toml", help="a preset, or a config that may have a [search]")
    parser.add_argument("--out", required=True, metavar="DIR", help="the study's folder; an existing study continues")
    parser.add_argument("--trials", required=True, type=int, metavar="N", help="finished trials in all")
    parser.add_argument("--steps", type=int, metavar="N", help="each run's budget in decisions")
    parser.add_argument("--seeds", type=int, metavar="N", help="runs in each trial (default: 1)")
    parser.add_argument("--space", metavar="NAME|FILE.toml", help="what to search (default: the algorithm's space)")
    parser.add_argument("--against", metavar="POLICY", help="the other side, frozen")
    add_worker_arguments(parser)
    parser.add_argument(
        "--storage", metavar="URL|FILE.log", help="an Optuna storage or journal (default: DIR/study.db)"
    )


def run(arguments: Namespace) -> None:
    from robosoccer.tuning.search import tune

    arguments.workers = worker_count(arguments)
    options = {name: value for name, value in vars(arguments).items() if name != "game"}  # that is in `overrides`
    study = tune(**options, progress=True)
    print(f"{study}\nNext: robosoccer train {shlex.quote(str(study.best_path))}")
