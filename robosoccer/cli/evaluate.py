"""robosoccer evaluate"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from robosoccer.cli.workers import add_worker_arguments

SECTIONS = ("game",)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("policy", metavar="POLICY", help="a run folder, a policy file or a built-in name")
    parser.add_argument("--against", metavar="POLICY", help="the other side (default: the one it trained against)")
    parser.add_argument("--engine", metavar="bullet|planar", help="for the NAO games (default: bullet)")
    parser.add_argument("--episodes", type=int, default=100, metavar="N", help="how many to play (default: 100)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the first episode's seed (default: 0)")
    add_worker_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every episode")


def run(arguments: Namespace) -> None:
    from robosoccer.evaluation.evaluate import evaluate

    with redirect_stdout(sys.stderr):  # a user's plugin may print
        evaluation = evaluate(
            arguments.policy,
            against=arguments.against,
            engine=arguments.engine,
            episodes=arguments.episodes,
            seed=arguments.seed,
            game=arguments.game,
            workers=arguments.workers,
            scheduler=arguments.scheduler,
            progress=True,
        )
    print(evaluation.to_json() if arguments.json else evaluation)
