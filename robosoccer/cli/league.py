"""robosoccer league"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from robosoccer.cli.workers import add_worker_arguments

SECTIONS = ("game",)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("entrants", nargs="+", metavar="POLICY", help="run folders, policy files or built-in names")
    parser.add_argument("--out", required=True, metavar="DIR", help="its folder; an existing league continues")
    parser.add_argument(
        "--episodes", type=int, default=50, metavar="N", help="a pair's matches with each at home (default: 50)"
    )
    parser.add_argument("--engine", metavar="bullet|planar", help="(default: bullet)")
    add_worker_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every match")


def run(arguments: Namespace) -> None:
    from robosoccer.leagues.league import league

    with redirect_stdout(sys.stderr):  # a user's plugin may print
        played = league(
            arguments.entrants,
            arguments.out,
            episodes=arguments.episodes,
            engine=arguments.engine,
            game=arguments.game,
            workers=arguments.workers,
            scheduler=arguments.scheduler,
            progress=True,
        )
    print(played.to_json() if arguments.json else f"{played}\n\nReport: {played.folder / 'report' / 'report.html'}")
