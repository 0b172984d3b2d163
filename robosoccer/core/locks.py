"""Keeping two commands out of one folder."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import leftovers

LOCK = ".lock"


@contextmanager
def locked(folder: Path, own_files: Iterable[str] = (), *, file: Path | None = None, wait: float = 0) -> Iterator[None]:
    """Keep other commands out of `folder`. The system frees the lock when its process ends, however it ends."""
    file = file or folder / LOCK
    lock = FileLock(file)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with warnings.catch_warnings(record=True, action="always") as heard:
            lock.acquire(timeout=wait)
    except Timeout:
        # On a disk without flock, filelock warns and takes the file's presence for the lock, which outlives a kill.
        if any("flock" in str(warning.message) for warning in heard):
            cure = f"if no robosoccer command is using {folder}, delete it"
            raise RobosoccerError(f"{file} may be stale, since this disk has no file locks (flock); {cure}") from None
        raise RobosoccerError(f"{folder} is in use by another robosoccer command") from None
    except OSError as error:
        raise RobosoccerError(f"cannot write {folder}: {error.strerror or error}") from None
    try:
        for leftover in leftovers(folder, own_files):  # any others may belong to a live command
            leftover.unlink()
        yield
    finally:
        lock.release()
