"""Commands from start to answer, each in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

FIRST_USE = "evaluate free-kick/joint --episodes 1"
_TRAIN = "train soccer/self-play --out run --steps 1000000 --train.validate_every 1000000 --train.threads 1"
COMMANDS = {
    "--help": "--help",
    "list": "list",
    "evaluate, 1 free kick on bullet": FIRST_USE,
    "evaluate, 1,000 free kicks on planar": "evaluate free-kick/joint --episodes 1000 --engine planar",
    "watch, 1 free kick to a video": "watch free-kick/joint --episodes 1 --video kick.mp4",
    "league, 2 teams on planar": "league soccer/roles soccer/chasers --out league --episodes 20 --engine planar",
    "train, 1,000,000 steps of self-play": _TRAIN,
    "the same at 5 v 5": f"{_TRAIN} --game.home 5 --game.away 5 --game.pitch_length 9 --game.pitch_width 6",
}


class Cost(NamedTuple):
    cpu: float  # s, its child processes included
    wall: float  # s
    memory: float  # MB, the most that its main process held

    def __str__(self) -> str:
        return f"{self.cpu:>10.2f}{self.wall:>8.2f}{self.memory:>8,.0f}"


def cost(checkout: Path, line: str, empty_cache: bool = False) -> Cost | None:
    """Of `robosoccer LINE` in an empty folder. None if it is refused, as by a checkout that lacks the command."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"PYTHONPATH": str(checkout.resolve())} | ({"NUMBA_CACHE_DIR": folder} if empty_cache else {})
        command, quiet = [sys.executable, "-m", "robosoccer", *line.split()], subprocess.DEVNULL
        before, start, memory = os.times(), time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder, env=os.environ | settings, stdout=quiet, stderr=quiet)
        watched = psutil.Process(process.pid)
        while process.poll() is None:  # the system's own peak would start from this process's size
            with suppress(psutil.NoSuchProcess):
                memory = max(memory, watched.memory_info().rss)
            time.sleep(0.01)
        wall, after = time.perf_counter() - start, os.times()
    if process.returncode not in (0, 2):
        raise SystemExit(f"robosoccer {line} crashed in {checkout}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return None if process.returncode else Cost(cpu, wall, memory / 1e6)


def table(checkouts: Sequence[Path]) -> Iterator[str]:
    """A line for each command, with its cost in each checkout. It is timed the second time that it runs."""
    yield f"\n{'Commands':<46}" + f"{'CPU s':>10}{'wall s':>8}{'MB':>8}" * len(checkouts)
    for title, line in COMMANDS.items():
        yield _row(title, [cost(checkout, line) and cost(checkout, line) for checkout in checkouts])
    yield _row("evaluate, 1 free kick, with an empty cache", [cost(one, FIRST_USE, True) for one in checkouts])


def _row(title: str, costs: Sequence[Cost | None]) -> str:
    return f"  {title:<44}" + "".join(f"{one or 'refused'!s:>26}" for one in costs)
