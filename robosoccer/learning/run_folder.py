"""Run folders (docs/formats/run.md): claiming one, and reading one without torch."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import leftovers, user_path
from robosoccer.core.locks import LOCK
from robosoccer.core.records import read_record
from robosoccer.core.settings import Settings, read_toml
from robosoccer.games.metrics import Metric
from robosoccer.games.provenance import Provenance, first_release
from robosoccer.games.registry import side_entry
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.metrics import MetricsRow, read_csv
from robosoccer.policies.catalog import POLICY_FILE

RECORD = "run.json"
CONFIG = "config.toml"
METRICS = "metrics.csv"
CHECKPOINT = "checkpoint.safetensors"
INIT = "init.safetensors"
EVENTS = "tensorboard/events.out.tfevents.robosoccer"
FILES = (RECORD, CONFIG, METRICS, CHECKPOINT, INIT, POLICY_FILE)


class RunRecord(Settings):
    """run.json: what a run knows about itself beyond its config and metrics."""

    status: Literal["unfinished", "finished", "diverged"] = "unfinished"
    seed: int
    versions: dict[str, str]
    provenance: Provenance | None = None
    """What the run was played by. Version 1 has none; read `Run.provenance`."""
    earlier: tuple[Provenance, ...] = ()
    """What played its earlier steps, if it was resumed under something else."""
    metric: Metric | None = None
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
    def provenance(self) -> Provenance:
        """What made the run. Those from 0.1.0 have no record of it."""
        return self.record.provenance or first_release(self.config.game, self.config.train.engine, self.plugins)

    @property
    def metric(self) -> Metric | None:
        """What its scores are. None for a user's task in a run from 0.1.0, which did not say."""
        return self.record.metric or (None if "game.task" in self.plugins else side_entry(self.config.game).metric)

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
    names = {path.name for path in folder.iterdir() if path.name != LOCK and path not in leftovers(folder, FILES)}
    if names and not (RECORD in names and names <= {RECORD, INIT} and _never_ran(folder / RECORD)):
        raise RobosoccerError(f"{folder} already exists and is not empty; choose another --out")


def _never_ran(record: Path) -> bool:
    try:
        return read_record(record, "run", RunRecord).cpu_seconds == 0.0
    except RobosoccerError:
        return False
