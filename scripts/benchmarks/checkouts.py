"""Our rates in this checkout beside those in another.

Each checkout has a process that runs this file on that checkout's own package and benchmarks, so their layouts may
differ, and this file imports nothing from its own. The two take turns, and each counts its own CPU time.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from numba.core.event import install_recorder

ROUNDS = 8


def piece(work: Iterator[float], clock: Callable[[], float]) -> tuple[float, float]:
    """How much the next piece of `work` did, and in what time. One in which a kernel was compiled does not count."""
    with install_recorder("numba:compile") as compiled:
        start, done, end = clock(), next(work), clock()
    return (0.0, 0.0) if compiled.buffer else (done, end - start)


def compare(checkouts: Sequence[Path], sections: Sequence[str], seconds: float) -> Iterator[tuple[str, list[float]]]:
    """The title of each race that all `checkouts` have, and its units per CPU second in each."""
    with ExitStack() as stack:
        processes = [stack.enter_context(_start(checkout.resolve(), sections)) for checkout in checkouts]
        first, *others = (_ask(process) for process in processes)
        for title in (title for title in first if all(title in titles for titles in others)):
            for turn in range(1, ROUNDS + 1):
                rates = [_ask(process, title, seconds * turn / ROUNDS) for process in processes]
            yield title, rates


def _start(checkout: Path, sections: Sequence[str]) -> "subprocess.Popen[str]":
    settings = {"PYTHONPATH": os.pathsep.join([str(checkout), str(checkout / "scripts")])}
    settings |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    command, pipe = [sys.executable, "-P", __file__, *sections], subprocess.PIPE
    return subprocess.Popen(command, cwd=checkout, env=os.environ | settings, stdin=pipe, stdout=pipe, text=True)


def _ask(process: Any, *request: Any) -> Any:
    if request:
        print(json.dumps(request), file=process.stdin, flush=True)
    if not (answer := process.stdout.readline()):
        raise SystemExit("a checkout's benchmark failed")
    return json.loads(answer)


def _serve(sections: Sequence[str]) -> None:
    """Give the races' titles. Then, for each title and time, work until that time is spent and give the rate so far."""
    answers, sys.stdout = os.fdopen(os.dup(1), "w"), sys.stderr
    os.dup2(2, 1)
    from benchmark import SECTIONS

    races = (race for name in sections if name in SECTIONS for race in SECTIONS[name]())
    works = {race.title: race.ours for race in races if not getattr(race, "wall_time", False)}
    print(json.dumps(list(works)), file=answers, flush=True)
    totals: dict[str, tuple[float, float]] = {}
    for title, seconds in map(json.loads, sys.stdin):
        if title not in totals:
            next(works[title])  # imports, compiles and warms the caches
        done, spent = totals.get(title, (0.0, 0.0))
        while spent < seconds:
            more, taken = piece(works[title], time.process_time)
            done, spent = done + more, spent + taken
        totals[title] = done, spent
        print(done / spent, file=answers, flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1:])
