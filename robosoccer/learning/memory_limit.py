"""Refusing a run that cannot fit in memory, by the setting that is to blame, before anything is allocated."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.config import Config
from robosoccer.policies.wiring import Wiring

_COPIES = 12  # of a network's weights: actor and critic, each with its target, gradient, two moments and transpose


def _limit() -> int:
    """Bytes that this process can still have: by the machine, its container and `ulimit -v`."""
    process = psutil.Process()
    limits = [psutil.virtual_memory().total]
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS"):
        for kind, used in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                limits.append(cap - getattr(process.memory_info(), used))
    return min(limits)


def needs(config: Config, wiring: Wiring) -> dict[str, int]:
    """Roughly the bytes that a run takes, by the settings that decide them."""
    learner, train, row = config.learner, config.train, 4 * wiring.input_size
    sizes = (wiring.input_size, *getattr(learner, "layers", ()), wiring.output_size)
    stacked = " or team.meta_state" * (wiring.team.meta_state > 1)
    horizon = getattr(learner, "horizon", 0)
    rows = train.worlds * wiring.agents * (6 + train.n_step + 4 * horizon)
    return {
        "learner.layers": 4 * _COPIES * wiring.models * sum((a + 1) * b for a, b in pairwise(sizes)),
        f"learner.memory{stacked}": 2 * row * wiring.models * getattr(learner, "memory", 0),
        f"train.worlds{', learner.horizon' * bool(horizon)}{stacked}": row * rows,
    }


def too_large(config: Config, wiring: Wiring) -> RobosoccerError:
    parts = needs(config, wiring)
    room = f"it needs about {sum(parts.values()) / 1e9:.1f} GB, and {max(_limit(), 0) / 1e9:.1f} GB are free"
    return RobosoccerError(f"lower {max(parts, key=parts.__getitem__)}: {room}")


def require_room(config: Config, wiring: Wiring) -> None:
    if sum(needs(config, wiring).values()) > _limit():
        raise too_large(config, wiring)
