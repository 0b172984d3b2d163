"""The flags that say where jobs run, shared by evaluate, league, tune and experiment."""

from argparse import ArgumentParser, Namespace


def add_worker_arguments(parser: ArgumentParser) -> None:
    default = "1; every core for a long evaluate or league on bullet; all of a cluster"
    parser.add_argument("--workers", type=int, metavar="N", help=f"jobs at a time, one core each (default: {default})")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")


def worker_count(arguments: Namespace) -> int | None:
    """Training never runs in the command's own process, so that one crashed job cannot take the others with it."""
    return 1 if arguments.workers is None and arguments.scheduler is None else arguments.workers
