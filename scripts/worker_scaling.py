"""How much faster an experiment finishes on several workers than on one. Run it on an idle machine.

It takes about three minutes. Each time is the wall time of the whole `robosoccer experiment` command.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXPERIMENT = """
preset = "classic-keepaway/homogeneous"
train.validation_episodes = 50
variants = [{ name = "homogeneous" }]
"""


def seconds(folder: Path, name: str, seeds: int, steps: int, workers: int) -> float:
    command = [sys.executable, "-m", "robosoccer", "experiment", folder / "scaling.toml", "--out", folder / name]
    command += ["--seeds", str(seeds), "--steps", str(steps), "--workers", str(workers)]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--steps", type=int, default=500_000, help="decisions in each run")
    arguments = parser.parse_args()
    seeds = 2 * arguments.workers

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "scaling.toml").write_text(EXPERIMENT)
        seconds(folder, "compile", 1, 2000, 1)
        start = seconds(folder, "start", 1, 1, 1)
        one = seconds(folder, "one", seeds, arguments.steps, 1)
        many = seconds(folder, "many", seeds, arguments.steps, arguments.workers)
    print(f"{seeds} runs of {arguments.steps:,} steps: {one:.1f} s on 1 worker, {many:.1f} s on {arguments.workers}")
    print(f"{one / many:.2f} times as fast")
    print(f"{(one - start) / (many - start):.2f} times without the {start:.1f} s that a command takes to start")


if __name__ == "__main__":
    main()
