"""Measure our engines, interfaces, training and commands beside other ways of doing the same.

Rivals take turns in short slices and are timed in CPU seconds, so the ratios hold on a busy machine.
docs/speed.md describes each section, and names the optional peers.
"""

import argparse
import importlib.metadata
from pathlib import Path

import torch
from benchmarks import commands, games, interfaces, learning, self_play
from benchmarks.checkouts import compare
from benchmarks.race import figure, report, run
from threadpoolctl import threadpool_limits

SECTIONS = {
    "updates": learning.updates,
    "bullet": games.bullet,
    "planar": games.planar,
    "senses": games.senses,
    "classic": games.classic,
    "training": learning.training,
    "self-play": self_play.self_play,
    "threads": self_play.threads,
    "interfaces": interfaces.interfaces,
}
NAMES = [*SECTIONS, "commands"]
PEERS = ("vmas", "benchmarl", "dm-control", "envpool")
VERSIONS = ("robosoccer", "torch", "stable-baselines3", "numba", "pybullet", *PEERS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(NAMES)}; default all")
    parser.add_argument("--seconds", type=float, default=4.0, help="least CPU time for each contestant (default 4)")
    parser.add_argument("--beside", type=Path, metavar="DIR", help="race another checkout of robosoccer instead")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in NAMES]:
        parser.error(f"unknown section {unknown[0]!r}; choose from {', '.join(NAMES)}")
    if not 0.0 < arguments.seconds <= 3600.0:
        parser.error("--seconds must be above 0 and at most 3600")
    if arguments.beside and not (arguments.beside / "scripts" / "benchmark.py").is_file():
        parser.error(f"{arguments.beside} is not a checkout of robosoccer: it has no scripts/benchmark.py")
    chosen = arguments.sections or NAMES
    sections, checkouts = [name for name in chosen if name in SECTIONS], [Path(__file__).parents[1]]

    installed = (found for name in VERSIONS for found in list(importlib.metadata.distributions(name=name))[:1])
    print(", ".join(f"{package.name} {package.version}" for package in installed))
    if arguments.beside:
        checkouts.append(arguments.beside)
        if sections:
            _race_checkouts(checkouts, sections, arguments.seconds)
    else:
        _race_rivals(sections, arguments.seconds)
    if "commands" in chosen:
        for line in commands.table(checkouts):
            print(line, flush=True)


def _race_checkouts(checkouts: list[Path], sections: list[str], seconds: float) -> None:
    print(f"\n{'Rates per CPU second':<68}{'here':>10}{'there':>10}{'ratio':>8}")
    for title, (here, there) in compare(checkouts, sections, seconds):
        print(f"{title:<68}{figure(here):>10}{figure(there):>10}{here / there:>8.2f}", flush=True)


def _race_rivals(sections: list[str], seconds: float) -> None:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in sections:
            for race in SECTIONS[name]():
                print(f"\n{report(race, run(race, seconds))}", flush=True)


if __name__ == "__main__":
    main()
