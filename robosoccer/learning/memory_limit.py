"""Refusing a run that cannot fit in memory, by the setting that is to blame, before anything is allocated."""

import math
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.config import Config
from robosoccer.learning.learners.settings import LearnerSettings, PPOSettings
from robosoccer.policies.wiring import Wiring

_SAVING = 2  # further copies of what a checkpoint holds, while it is written
# Of a network's weights. Actor and critic each have a target, two moments, a gradient and a transpose, and a checkpoint
# holds four of those six.
_COPIES = 2 * (6 + 4 * _SAVING)
_WORLD_BYTES = {"bullet": 30_000_000}


def _limit() -> int:
    """Bytes that this process can still have: by the machine, its container and `ulimit -v`."""
    process = psutil.Process()
    limits = [psutil.virtual_memory().total]  # not what is free now, which would make a refusal a matter of luck
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS"):
        for kind, used in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                limits.append(cap - getattr(process.memory_info(), used))
    return min(limits)


def needs(config: Config, wiring: Wiring) -> dict[tuple[str, ...], int]:
    """Roughly the bytes that a run takes, by the settings that decide them."""
    learner, train, row = config.learner, config.train, 4 * wiring.input_size
    stacked = ("team.meta_state",) * (wiring.team.meta_state > 1)
    horizon = learner.horizon if isinstance(learner, PPOSettings) else 0
    world = row * wiring.agents * (6 + train.n_step + 4 * horizon) + _WORLD_BYTES.get(train.engine, 4000)
    parts = {("train.worlds", *("learner.horizon",) * bool(horizon), *stacked): train.worlds * world}
    if isinstance(learner, LearnerSettings):
        filled = min(learner.memory * wiring.models, train.steps * wiring.agents or math.inf)
        parts["learner.memory", *stacked] = 2 * row * int(learner.memory * wiring.models + _SAVING * filled)
    if isinstance(learner, LearnerSettings | PPOSettings):
        for key in {"layers", "encoder"} & type(learner).model_fields.keys():
            sizes = (wiring.input_size, *getattr(learner, key), wiring.output_size)
            network = 4 * wiring.models * sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
            parts[f"learner.{key}",] = _COPIES * network
            parts["pool.past_versions", f"learner.{key}"] = (1 + _SAVING) * config.pool.past_versions * network
            if horizon or not getattr(learner, "compiled", False):  # the compiled step takes a batch in small blocks
                parts["learner.batch", f"learner.{key}"] = 4 * 6 * learner.batch * sum(sizes)
    return parts


def too_large(config: Config, wiring: Wiring) -> RobosoccerError:
    parts = needs(config, wiring)
    large = [keys for keys in sorted(parts, key=lambda keys: -parts[keys]) if parts[keys] >= max(parts.values()) / 4]
    blamed = " or ".join(dict.fromkeys(key for keys in large for key in keys))
    room = f"about {sum(parts.values()) / 1e9:,.1f} GB of memory, and {max(_limit(), 0) / 1e9:.1f} GB is the limit"
    return RobosoccerError(f"lower {blamed}: the run needs {room}")


def require_room(config: Config, wiring: Wiring) -> None:
    if sum(needs(config, wiring).values()) > _limit():
        raise too_large(config, wiring)
