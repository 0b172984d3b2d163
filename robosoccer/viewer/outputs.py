"""Checks on the files that `watch` is to write, made before anything is played."""

import re
import tempfile
from pathlib import Path

from robosoccer.core.errors import RobosoccerError
from robosoccer.viewer.recording.storage import SUFFIX, load_recording

# How each kind of file begins.
VIDEOS = {".mp4": rb"....ftyp", ".gif": rb"GIF8[79]a"}
PLOTS = {".png": rb"\x89PNG", ".pdf": rb"%PDF", ".svg": rb"(<\?xml.*)?<svg"}

_OTHER_SUFFIXES = (*VIDEOS, *PLOTS, ".safetensors", ".toml", ".csv")


def check_video_path(path: Path) -> None:
    _check_picture_path(path, "video", VIDEOS)


def check_plot_path(path: Path) -> None:
    _check_picture_path(path, "plot", PLOTS)


def check_recording_path(path: Path) -> None:
    """A recording is known by its content, so any name will do that does not promise something else."""
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise RobosoccerError(f"a recording is not a {path.suffix} file; name it {path.with_suffix(SUFFIX)}")
    if _would_replace(path):
        try:
            load_recording(path)
        except RobosoccerError:
            raise RobosoccerError(f"{path} exists and is not a readable recording; choose another name") from None


def _check_picture_path(path: Path, kind: str, signatures: dict[str, bytes]) -> None:
    suffix = path.suffix.lower()
    if suffix not in signatures:
        raise RobosoccerError(f"a {kind}'s name must end in {' or '.join(signatures)}, got {str(path)!r}")
    if _would_replace(path):
        with path.open("rb") as file:
            if not re.match(signatures[suffix], file.read(1024), re.DOTALL):
                raise RobosoccerError(f"{path} exists and is not a {suffix} {kind}; choose another name")


def _would_replace(path: Path) -> bool:
    """Whether writing `path` loses anything. Raises if it cannot be written."""
    if path.exists() and not path.is_file():
        raise RobosoccerError(f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not an ordinary file'}")
    if not path.parent.is_dir():
        raise RobosoccerError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise RobosoccerError(f"cannot write {path}: {error.strerror}") from None
    return path.exists() and path.stat().st_size > 0
