"""Search for DQN settings on classic keepaway, and write a report. Made to be copied and edited.

Running it again continues the same study.
"""

import argparse

from robosoccer import report, tune

PRESET = "classic-keepaway/homogeneous"
SPACE = {
    "learner.rate": {"low": 1e-5, "high": 3e-3, "log": True},
    "learner.gamma": [0.9, 0.99, 1.0],
    "learner.layers": [[32], [200, 30]],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/study")
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--steps", type=int, default=100_000, help="decisions in each run")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()

    study = tune(
        PRESET,
        arguments.out,
        space=SPACE,
        trials=arguments.trials,
        steps=arguments.steps,
        overrides={"tune.finalists": 2, "tune.final_seeds": 2},
        workers=arguments.workers,
        progress=True,
    )
    print(study)
    print(f"Best config: {study.best_path}")
    print(f"Report: {report(study.folder)}")


if __name__ == "__main__":
    main()
