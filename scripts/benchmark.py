"""Measure our engines, updates and training beside other ways of doing the same, on one thread.

Rivals take turns in short slices and are timed in CPU seconds, so the ratios hold on a busy machine.
docs/speed.md describes each section. `pip install vmas dm_control` adds those two peers.
"""

import argparse
import importlib.metadata
from pathlib import Path

import torch
from benchmarks import games, learning
from benchmarks.checkouts import compare
from benchmarks.race import figure, report, run
from threadpoolctl import threadpool_limits

SECTIONS = {
    "updates": learning.updates,
    "bullet": games.bullet,
    "planar": games.planar,
    "classic": games.classic,
    "training": learning.training,
}
VERSIONS = ("robosoccer", "torch", "stable-baselines3", "numba", "pybullet", "vmas", "dm-control")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--seconds", type=float, default=4.0, help="least CPU time for each contestant (default 4)")
    parser.add_argument("--beside", type=Path, metavar="DIR", help="race another checkout of robosoccer instead")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    if not 0.0 < arguments.seconds <= 3600.0:
        parser.error("--seconds must be above 0 and at most 3600")
    if arguments.beside and not (arguments.beside / "scripts" / "benchmark.py").is_file():
        parser.error(f"{arguments.beside} is not a checkout of robosoccer: it has no scripts/benchmark.py")
    sections = arguments.sections or list(SECTIONS)

    installed = (found for name in VERSIONS for found in list(importlib.metadata.distributions(name=name))[:1])
    print(", ".join(f"{package.name} {package.version}" for package in installed))
    if arguments.beside:
        print(f"\n{'Rates per CPU second':<68}{'here':>10}{'there':>10}{'ratio':>8}")
        checkouts = [Path(__file__).parents[1], arguments.beside]
        for title, (here, there) in compare(checkouts, sections, arguments.seconds):
            print(f"{title:<68}{figure(here):>10}{figure(there):>10}{here / there:>8.2f}", flush=True)
        return
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in sections:
            for race in SECTIONS[name]():
                print(f"\n{report(race, run(race, arguments.seconds))}", flush=True)


if __name__ == "__main__":
    main()
