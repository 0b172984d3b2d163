"""Run folders (docs/formats/run.md): claiming one, and reading one without torch."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock, Timeout

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.records import read_record
from robosoccer.core.settings import Settings, read_toml
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.metrics import MetricsRow, read_csv
from robosoccer.policies.catalog import POLICY_FILE

RECORD = "run.json"
CONFIG = "config.toml"
METRICS = "metrics.csv"
CHECKPOINT = "checkpoint.safetensors"
INIT = "init.safetensors"
EVENTS = "tensorboard/events.out.tfevents.robosoccer"
_LOCK = ".lock"
_PARTIAL = ".*.partial.*"  # what `replacing` leaves behind when its process is killed


class RunRecord(Settings):
    """run.json: what a run knows about itself beyond its config and metrics."""

    status: Literal["unfinished", "finished", "diverged"] = "unfinished"
    seed: int
    versions: dict[str, str]
    cpu_seconds: float = 0.0
    """Spent on the work that the run has kept, validation included."""
    validation_cpu_seconds: tuple[float, ...] = ()
    """The same at each row of metrics.csv, which leaves it out so that a seed always gives the same file."""
    policy_steps: int | None = None
    """When the weights in policy.safetensors were taken."""
    test_score: float | None = None
    """Their score over `train.test_episodes` fresh episodes."""


class Run(NamedTuple):
    """A run folder as it was when read."""

    folder: Path
    config: Config  # without plugins, so it is safe to build its game
    plugins: dict[str, str]  # the names that were taken out, as overrides; never import them unless the user says so
    rows: list[MetricsRow]
    record: RunRecord

    @property
    def finished(self) -> bool:
        return self.record.status == "finished"

    @property
    def diverged(self) -> bool:
        return self.record.status == "diverged"

    @property
    def cpu_seconds(self) -> float:
        return self.record.cpu_seconds

    @property
    def policy_path(self) -> Path:
        return self.folder / POLICY_FILE


def is_run(folder: Path) -> bool:
    """Whether a run has begun in `folder`, so that it is for `resume` and not for `train`."""
    return (folder / RECORD).is_file() and (folder / CONFIG).is_file()


def read_run(folder: str | Path) -> Run:
    folder = user_path(folder)
    if not is_run(folder):
        cause = f"it needs {RECORD} and {CONFIG}" if folder.is_dir() else "there is no such folder"
        raise RobosoccerError(f"{folder} is not a run folder: {cause}")
    record = read_record(folder / RECORD, "run", RunRecord)
    table = read_toml(folder / CONFIG)
    try:
        stored = load_config(table)
    except RobosoccerError as error:
        raise RobosoccerError(f"{folder / CONFIG}: {error}") from None
    rows = read_csv(folder / METRICS) if (folder / METRICS).exists() else []
    return Run(folder, load_config(stored, dict.fromkeys(stored.plugins, "")), stored.plugins, rows, record)


def versions() -> dict[str, str]:
    """Those of everything that can change a result."""
    libraries = ("numpy", "numba", "scipy", "torch", "stable-baselines3", "pybullet")
    return {"robosoccer": __version__, "python": platform.python_version()} | {
        name: version(name) for name in libraries
    }


def refuse_if_used(folder: Path) -> None:
    """Nothing is ever overwritten. An empty folder is free, and so is one whose run died before it had a config."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise RobosoccerError(f"{folder} already exists and is not a folder; choose another --out")
    if is_run(folder):
        raise RobosoccerError(f"{folder} already exists and holds a run; continue it with --resume, or change --out")
    names = {path.name for path in folder.iterdir() if path.name != _LOCK and not path.match(_PARTIAL)}
    if names and not (RECORD in names and names <= {RECORD, INIT} and _never_ran(folder / RECORD)):
        raise RobosoccerError(f"{folder} already exists and is not empty; choose another --out")


def _never_ran(record: Path) -> bool:
    try:
        return read_record(record, "run", RunRecord).cpu_seconds == 0.0
    except RobosoccerError:
        return False


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out of `folder`. The system frees the lock when its process ends, however it ends."""
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise RobosoccerError(f"{folder} is in use by another robosoccer command") from None
    except OSError as error:
        raise RobosoccerError(f"cannot write {folder}: {error.strerror or error}") from None
    try:
        for leftover in list(folder.glob(_PARTIAL)):  # those in deeper folders may belong to a live command
            leftover.unlink()
        yield
    finally:
        lock.release()
