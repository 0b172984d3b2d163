"""Keeping two commands out of one folder."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import leftovers

LOCK = ".lock"


@contextmanager
def locked(folder: Path, own_files: Iterable[str] = ()) -> Iterator[None]:
    """Keep other commands out of `folder`. The system frees the lock when its process ends, however it ends."""
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise RobosoccerError(f"{folder} is in use by another robosoccer command") from None
    except OSError as error:
        raise RobosoccerError(f"cannot write {folder}: {error.strerror or error}") from None
    try:
        for leftover in leftovers(folder, own_files):  # any others may belong to a live command
            leftover.unlink()
        yield
    finally:
        lock.release()
