"""robosoccer report"""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", metavar="DIR", help="a run, experiment, study or league, or a folder of them"
    )
    parser.add_argument("--out", metavar="DIR", help="where to write (default: DIR/report, or ./report for several)")


def run(arguments: Namespace) -> None:
    from robosoccer.reports.page import report

    print(report(*arguments.folders, out=arguments.out))
