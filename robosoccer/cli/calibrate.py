"""robosoccer calibrate"""

import os
from argparse import ArgumentParser, Namespace

from robosoccer.core.errors import RobosoccerError

_FIRST_SEED = 2_000_000  # clear of the seeds that `evaluate` reports on


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--report-only", action="store_true", help="keep the stored fit, and only compare the engines")
    parser.add_argument(
        "--policy", default="free-kick/scripted", help="whose episodes to compare them on (default: %(default)s)"
    )
    parser.add_argument("--episodes", type=int, default=50, metavar="N", help="how many (default: %(default)s)")


def run(arguments: Namespace) -> None:
    from robosoccer.core.files import write_atomically
    from robosoccer.core.progress import progress_bar
    from robosoccer.engines.fitting.fit import TRIALS, fit_planar
    from robosoccer.engines.planar.calibration import CALIBRATION_FILE
    from robosoccer.evaluation.disagreement import compare_engines
    from robosoccer.games.registry import engine_for
    from robosoccer.jobs.runner import check_count
    from robosoccer.policies.catalog import load_policy

    check_count("episodes", arguments.episodes, 1, 1000)
    policy = load_policy(arguments.policy)
    engine_for(policy.game, "planar")
    if not arguments.report_only:
        if not os.access(CALIBRATION_FILE.parent, os.W_OK):
            raise RobosoccerError(f"{CALIBRATION_FILE} is read-only; refit in a checkout, or pass --report-only")
        with progress_bar("trials", sum(TRIALS.values()), True) as advance:
            fit = fit_planar(on_trial=advance)
        write_atomically(CALIBRATION_FILE, fit.model_dump_json(indent=1) + "\n")
        print(f"Stored the fit in {CALIBRATION_FILE}\n")
    with progress_bar("episodes", arguments.episodes, True) as advance:
        print(compare_engines(policy, policy.game, range(_FIRST_SEED, _FIRST_SEED + arguments.episodes), advance))
