"""robosoccer calibrate"""

import os
import shlex
from argparse import ArgumentParser, Namespace

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import ours_or_beside, require_ours, user_path, write_own

_FIRST_SEED = 2_000_000  # clear of the seeds that `evaluate` reports on


def add_arguments(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--out", metavar="FILE", help="where to write the fit (default: calibration.json, here)")
    choice.add_argument("--report-only", action="store_true", help="fit nothing, and only compare the engines")
    parser.add_argument("--calibration", metavar="FILE", help="the fit to report on (default: the installed one)")
    parser.add_argument(
        "--policy", default="free-kick/scripted", help="whose episodes to compare them on (default: %(default)s)"
    )
    parser.add_argument("--episodes", type=int, default=50, metavar="N", help="how many (default: %(default)s)")
    parser.add_argument(
        "--trials", type=int, default=0, metavar="N", help="also compare them on N drills of each motion"
    )


def run(arguments: Namespace) -> None:
    from robosoccer.core.progress import progress_bar
    from robosoccer.engines.fitting.comparison import DRILLS, compare_drills
    from robosoccer.engines.fitting.fingerprint import differences, fingerprint
    from robosoccer.engines.fitting.fit import TRIALS, fit_planar
    from robosoccer.engines.planar.calibration import stored_calibration
    from robosoccer.evaluation.disagreement import compare_engines, gaps_table
    from robosoccer.games.registry import engine_for
    from robosoccer.jobs.runner import check_count
    from robosoccer.policies.catalog import load_policy

    check_count("episodes", arguments.episodes, 1, 1000)
    check_count("trials", arguments.trials, 0, 10_000)
    if arguments.calibration and not arguments.report_only:
        raise RobosoccerError("--calibration names a fit to report on: add --report-only, or write a fit with --out")
    policy = load_policy(arguments.policy)
    engine_for(policy.game, "planar")
    if arguments.report_only:
        file = str(user_path(arguments.calibration)) if arguments.calibration else ""
    else:
        out = user_path(arguments.out) if arguments.out else ours_or_beside(user_path("calibration.json"))
        require_ours(out)
        if not os.access(out.parent, os.W_OK):
            raise RobosoccerError(f"cannot write {out}: its folder is missing or read-only")
        with progress_bar("trials", sum(TRIALS.values()), True) as advance:
            write_own(out, fit_planar(on_trial=advance).as_text())
        print(f"Wrote {out}. A run uses it with --game.calibration {shlex.quote(str(out))}\n")
        file = str(out)
    fit, seeds = stored_calibration(file), range(_FIRST_SEED, _FIRST_SEED + arguments.episodes)
    if stale := differences(fit.physics, fingerprint()):
        print(f"The fit is stale: bullet has changed since, in its {', '.join(stale)}\n")
    with progress_bar("episodes", arguments.episodes, True) as advance:
        report = compare_engines(policy, policy.game.model_copy(update={"calibration": file}), seeds, advance)
    print(report)
    if arguments.trials:
        with progress_bar("trials", arguments.trials * len(DRILLS), True) as advance:
            gaps = compare_drills(fit, arguments.trials, advance)
        print(f"\n{gaps_table('Gaps at the end of a drill', gaps)}")
