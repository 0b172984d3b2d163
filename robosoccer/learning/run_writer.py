"""Keeps a run's folder in step with the run. Every file but the TensorBoard log is replaced in one move."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import is_ours, ours_or_beside, write_atomically, write_own
from robosoccer.core.records import VERSIONS, write_record
from robosoccer.learning import run_folder as runs
from robosoccer.learning.checkpoint import restore, saved
from robosoccer.learning.loop import Training
from robosoccer.learning.metrics import to_csv, to_events
from robosoccer.policies.catalog import POLICY_FILE
from robosoccer.policies.tensors import read_tensors, write_tensors

_FILE_SETTINGS = ("against", "calibration", "teacher")


class RunWriter:
    def __init__(self, folder: Path, training: Training, record: runs.RunRecord, tell: Callable[[str], None]) -> None:
        self.folder = folder
        self.training = training
        self.tell = tell  # the user
        self._record = record
        self._cpu_origin = time.process_time()
        self._row_cpu_seconds: list[float] = []
        self._saved_at = -math.inf  # a new run is saved before its first step

    def begin(self) -> None:
        """Make the folder a run. The config comes last, since `is_run` goes by it."""
        write_record(self.folder / runs.RECORD, "run", self._record)
        if self.training.init:
            self.training.init.save(self.folder / runs.INIT)
        else:
            (self.folder / runs.INIT).unlink(missing_ok=True)  # from a start that died before it had a config
        write_atomically(self.folder / runs.CONFIG, self.training.config.to_toml())
        self._write_results()

    def rewind(self, same_game: bool) -> bool:
        """Take the run and its results back to the checkpoint, or to the start if there is none yet.

        Returns whether its open episodes go on. They start again unless it is the `same_game` and they replay alike.
        """
        path = self.folder / runs.CHECKPOINT
        if path.exists():
            table, arrays = read_tensors(path, "checkpoint", VERSIONS["run"])
            try:
                self._check_config(table["config"])
                same_game = restore(self.training, table, arrays, same_game)
                self._row_cpu_seconds = table["validation_cpu_seconds"]
                self._cpu_origin = time.process_time() - table["cpu_seconds"]
                self._saved_at = time.monotonic()
            except RobosoccerError as error:
                raise RobosoccerError(f"cannot resume from {path}: {error}") from None
            except (KeyError, IndexError, TypeError, ValueError) as error:
                raise RobosoccerError(f"{path} is damaged ({type(error).__name__}: {error})") from None
        self._write_results()
        return same_game

    def _check_config(self, stored: dict[str, dict[str, Any]]) -> None:
        present = self.training.config.to_table()
        for section, settings in stored.items():
            for key, value in settings.items():
                now = present[section].get(key)
                # A file may have moved. The run's provenance has shown that it holds the same.
                moved = key in _FILE_SETTINGS and all(Path(str(name)).is_absolute() for name in (value, now))
                if now != value and not moved and key not in ("checkpoint_seconds", "threads"):
                    raise RobosoccerError(f"it was made with {section}.{key} {value}, but {runs.CONFIG} now has {now}")

    def add_row(self) -> None:
        self._row_cpu_seconds.append(self._cpu_seconds())
        self._write_results(new_row=True)

    def _write_results(self, new_row: bool = False) -> None:
        training, events = self.training, self.folder / runs.EVENTS
        if training.rows and (training.kept_index == len(training.rows) - 1 or not new_row):
            self._replace(POLICY_FILE, training.policy().to_bytes())
        self._replace(runs.METRICS, to_csv(training.rows).encode())
        self.note(
            status="unfinished",
            validation_cpu_seconds=tuple(self._row_cpu_seconds),
            policy_steps=training.rows[training.kept_index].steps if training.rows else None,
        )
        try:
            events.parent.mkdir(exist_ok=True)
            with events.open("ab" if new_row else "wb") as log:  # a running TensorBoard follows a file that grows
                log.write(to_events(training.rows[-1:] if new_row else training.rows))
        except OSError as error:
            raise RobosoccerError(f"cannot write {events}: {error.strerror or error}") from None

    def _replace(self, name: str, content: bytes) -> None:
        """Write a result. If the file there is not as the run left it, it is kept under another name."""
        path = self.folder / name
        try:
            if not is_ours(path) and path.is_file() and path.read_bytes() == content:  # copied without its manifest
                path.unlink()
            if not is_ours(path):
                aside = path.rename(ours_or_beside(path))
                self.tell(f"{path} was edited, or written by an earlier release; it is kept as {aside.name}")
        except OSError as error:
            raise RobosoccerError(f"cannot write {path}: {error.strerror or error}") from None
        write_own(path, content)

    def note(self, **changes: Any) -> None:
        """Change run.json."""
        self._record = self._record.model_copy(update={"cpu_seconds": self._cpu_seconds(), **changes})
        write_record(self.folder / runs.RECORD, "run", self._record)

    @property
    def checkpoint_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self.training.config.train.checkpoint_seconds

    def checkpoint(self) -> None:
        table, arrays = saved(self.training)
        table |= {
            "config": self.training.config.to_table(),
            "cpu_seconds": self._cpu_seconds(),
            "validation_cpu_seconds": self._row_cpu_seconds,
        }
        write_tensors(self.folder / runs.CHECKPOINT, "checkpoint", VERSIONS["run"], table, arrays)
        self._saved_at = time.monotonic()

    def _cpu_seconds(self) -> float:
        return round(time.process_time() - self._cpu_origin, 3)
