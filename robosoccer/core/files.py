"""Users' paths, and writing files so that a crash or a full disk never leaves half of one."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from robosoccer.core.errors import RobosoccerError

MANIFEST = ".robosoccer"  # in a folder: the checksum and name of each file that `replacing_own` has put there
_SCRATCH = re.compile(r"\.(.*)\.\d+\.partial(\.[^.]*)?")  # as `replacing` names it


def user_path(name: str | Path) -> Path:
    """`name` with a leading ~ expanded. One that names no user is an ordinary file name."""
    return Path(os.path.expanduser(name))  # noqa: PTH111, as Path.expanduser raises on those


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f".{path.stem[:50]}.{os.getpid()}.partial{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise RobosoccerError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content` in one move. Text is written as UTF-8."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def leftovers(folder: Path, names: Iterable[str]) -> list[Path]:
    """What killed processes left in `folder` of the files with these `names`. Remove them only under its lock."""
    own = {(path.stem[:50], path.suffix) for path in map(Path, names)}
    parts = {found: _SCRATCH.fullmatch(found.name) for found in folder.glob(".*.partial*")}
    return [found for found, match in parts.items() if match and match.groups("") in own]


def _entry(content: Path, name: str) -> bytes:
    with content.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} ".encode() + os.fsencode(name) + b"\n"


def is_ours(path: Path) -> bool:
    """Whether writing `path` loses nothing: it is absent, empty, or as `replacing_own` left it."""
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return True
    manifest = path.with_name(MANIFEST)
    return path.is_file() and os.access(manifest, os.R_OK) and _entry(path, path.name) in manifest.read_bytes()


def require_ours(path: Path) -> None:
    if not is_ours(path):
        raise RobosoccerError(f"{path} exists, and is not as robosoccer wrote it; remove it or choose another name")


def ours_or_beside(path: Path) -> Path:
    """`path`, or `NAME-2.SUFFIX` and so on if a user's file is there. For names that the user did not choose."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return path if is_ours(path) else next(filter(is_ours, others))


@contextmanager
def replacing_own(path: Path) -> Iterator[Path]:
    """`replacing`, for a file that users may keep or edit. It refuses unless the file `is_ours`."""
    require_ours(path)
    with replacing(path) as scratch:
        yield scratch
        require_ours(path)  # a video takes minutes
        # Appended, since commands may share a folder. If the list is another user's, the file just counts as not ours.
        with suppress(PermissionError), path.with_name(MANIFEST).open("ab") as manifest:
            manifest.write(_entry(scratch, path.name))


def write_own(path: Path, content: bytes | str) -> None:
    """`write_atomically` through `replacing_own`."""
    with replacing_own(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
