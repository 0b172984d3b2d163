"""Timing several ways of doing the same work against each other."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.checkouts import ROUNDS, piece

Work = Iterator[float]  # each `next` does a little, and says how much in the race's unit


class Rival(NamedTuple):
    name: str
    work: Work | None  # None if it is not installed


class Race(NamedTuple):
    title: str
    unit: str
    ours: Work
    rivals: list[Rival]
    wall_time: bool = False  # in place of CPU time, for work on several threads


def run(race: Race, seconds: float) -> list[float | None]:
    """Units per second of ours and of each rival, from about `seconds` of each."""
    clock = time.perf_counter if race.wall_time else time.process_time
    works = [race.ours, *(rival.work for rival in race.rivals)]
    present = [work for work in works if work]
    for work in present:
        next(work)  # imports, compiles and warms the caches
    done, spent = dict.fromkeys(present, 0.0), dict.fromkeys(present, 0.0)
    for turn in range(1, ROUNDS + 1):
        for work in present:
            while spent[work] < seconds * turn / ROUNDS:
                more, taken = piece(work, clock)
                done[work], spent[work] = done[work] + more, spent[work] + taken
    return [done[work] / spent[work] if work else None for work in works]


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def report(race: Race, rates: list[float | None]) -> str:
    ours = rates[0]
    assert ours is not None
    lines = [f"{race.title}; {race.unit} per {'wall' if race.wall_time else 'CPU'} second"]
    lines.append(f"  {'ours':<44}{figure(ours):>10}")
    for rival, rate in zip(race.rivals, rates[1:], strict=True):
        if rate is None:
            lines.append(f"  {rival.name:<44}not installed")
        else:
            ratio = f"ours is {figure(ours / rate)} times"
            lines.append(f"  {rival.name:<44}{figure(rate):>10}  {ratio}")
    return "\n".join(lines)
